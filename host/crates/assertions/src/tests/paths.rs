//! JSONPath, and property tests on generated documents.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::support::{get_message, to_json};
use crate::equality::{check_equal, check_same_items};
use crate::path::{check_json_path, select_json_path};

#[test]
fn a_path_selects_one_node_or_an_array() {
    let document = r#"{"a":[{"id":9007199254740992,"n":[1]},{"id":9007199254740993,"n":[1,2]}]}"#;
    assert_eq!(check_json_path(document, "$.a[-1].n", "[1,2]"), Ok(()));
    assert_eq!(check_json_path(document, "$.a[?@.id == 9007199254740993].n", "[[1,2]]"), Ok(()));
    assert_eq!(check_json_path(document, "$.a[?@.n[-1] == 2].id", "[9007199254740993]"), Ok(()));
    assert_eq!(check_json_path(document, "$.a[?@.x <= @.y].n[0]", "[1,1]"), Ok(()));
    assert_eq!(check_json_path(document, "$..missing", "[]"), Ok(()));
    for expected in ["null", "[]"] {
        assert!(get_message(check_json_path(document, "$.missing", expected)).contains("selects nothing"));
    }
    assert!(check_json_path(r#"["a"]"#, "$[?match(@, '(')]", "[]").is_err());
}

#[test]
fn a_path_that_can_never_select_a_node_is_rejected() {
    assert!(
        get_message(check_json_path(&to_json(r#"{"errors":[1]}"#), "$.errors[*]", "[]")).contains("parse it first")
    );
    assert!(
        get_message(check_json_path(r#"[{"tags":[1]}]"#, "$[?(@.tags.length > 0)]", "[]")).contains("length(@.name)")
    );
    assert_eq!(check_json_path(r#"[{"length":2},[]]"#, "$[?@.length > 1].length", "[2]"), Ok(()));
    assert_eq!(check_json_path(r#"[[],"a"]"#, "$..length", "[]").and(check_json_path(r#""a""#, "$", r#""a""#)), Ok(()));
}

#[test]
fn malformed_paths_are_rejected() {
    let nested = format!("$[?{}@{}]", "(".repeat(5_000), ")".repeat(5_000));
    let paths = "a|@.a|$.|$..|$...a|$. a|$.1|$.a-b|$ |$[|$[]|$[01]|$[-0]|$[1,]|$['a]|$['\\x']|$[9007199254740992]|$[?1]\
        |$[?@.*==1]|$[?@.a=1]|$[?!@.a==1]|$[?length(@)]|$[?length(@.*)==1]|$[?count(1)==1]|$[?match(@)]|$[?@==01]|$é";
    for path in paths.split('|').chain([nested.as_str()]) {
        assert!(select_json_path("{}", path).unwrap_err().message.contains("not a valid JSONPath"), "{path}");
    }
}

#[test]
fn exponential_paths_are_aborted() {
    let deeply_nested = format!("{}1{}", "[".repeat(120), "]".repeat(120));
    let filters = format!("${}{}", "..[?$".repeat(30), "]".repeat(30));
    let backwards = format!("${}{}", "..[?@==1&&$".repeat(30), "]".repeat(30));
    for path in [format!("${}", "[*,*,*,*,*,*,*,*]".repeat(40)), format!("${}", "..*".repeat(30)), filters, backwards] {
        let message = select_json_path(&deeply_nested, &path).unwrap_err().message;
        assert!(message.contains("too many nodes") || message.contains("stopped at its limit"), "{message}");
    }
}

fn generate_document() -> impl Strategy<Value = Value> {
    let leaf =
        prop::sample::select(vec![json!(0), json!(1), json!(2.5), json!("a"), json!("ab"), json!(true), json!(null)]);
    leaf.prop_recursive(4, 40, 5, |inner| {
        let members = prop::collection::vec(("[abc]", inner.clone()), 0..4).prop_map(Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..6).prop_map(Value::from), members]
    })
}

fn generate_path() -> impl Strategy<Value = String> {
    let index = "(0|-?[1-6])";
    let query = r"[@$](\.[ab]|\[[01]\]){0,2}";
    let test = format!(
        r#"(!?{query}(\.\*)?|({query}|length\({query}\)|count\(@\.\*\)|value\(@\.\.a\)) ?(==|!=|<) ?(1|2\.5|'a'|"ab")|@ (>|>=|<=) 1|(match|search)\({query}, 'a\.?'\))"#
    );
    let selector = format!(r#"(\*|'[ab]'|"c"|{index}|{index}?:{index}?(:{index}?)?|\?{test}( (&&|\|\|) \({test}\))?)"#);
    prop::string::string_regex(&format!(r"\$(\.\.?[ab*]|(\.\.)?\[{selector}(, ?{selector})?\]){{0,3}}")).unwrap()
}

proptest! {
    #![proptest_config(Config { cases: 3_000, max_global_rejects: 3_000, rng_seed: RngSeed::Fixed(9535), failure_persistence: None, ..Config::default() })]

    #[test]
    fn selections_match_the_reference_implementation(document in generate_document(), path in generate_path()) {
        prop_assume!(!document.is_string());
        let reference_nodes = serde_json_path::JsonPath::parse(&path).unwrap().query(&document).all();
        prop_assert_eq!(select_json_path(&document.to_string(), &path).unwrap(), serde_json::to_string(&reference_nodes).unwrap());
    }

    #[test]
    fn unequal_containers_always_have_a_diff(a in generate_document(), b in generate_document()) {
        let result = check_equal(&to_json([a.clone()]), &to_json([b.clone()]));
        prop_assert_eq!(result.is_ok(), a == b);
        prop_assert_eq!(check_same_items(&to_json([a.clone(), b.clone()]), &to_json([b.clone(), b.clone()])).is_ok(), a == b);
        prop_assert!(result.err().is_none_or(|failure| failure.diff.is_some()));
    }
}
