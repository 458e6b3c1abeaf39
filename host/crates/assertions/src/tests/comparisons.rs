//! Equality, containment and ordering checks, and their diffs.

use super::support::{get_diff, get_message, to_json};
use crate::containment::{check_contains, check_lacks};
use crate::equality::{check_equal, check_not_equal, check_same_items, check_subset};
use crate::order::{ComparisonOperator, check_comparison, check_sorted};
use crate::path::{check_json_path, select_json_path};
use crate::pattern::{check_matches, check_matches_line};
use crate::schema::check_schema;
use crate::{json, limits};

#[test]
fn numbers_compare_by_exact_value() {
    let ascending: &[&[&str]] = &[
        &["-1e999999999999999999999"],
        &["-100", "-1e2", "-100.00"],
        &["-29"],
        &["-0.001", "-1E-3"],
        &["0", "-0", "0.0", "0e99", "-0.0e-5"],
        &["1e-999999999999"],
        &["0.1", "1e-1"],
        &["0.10000000000000000001"],
        &["1", "1.0", "1e0", "10e-1", "0.01e+2", "1e00000000000000000000000000000000000000000000"],
        &["29"],
        &["100", "1e2"],
        &["9007199254740992"],
        &["9007199254740993", "9007199254740993.0"],
        &["9223372036854775807", "9223372036854775807.0"],
        &["9223372036854775808", "9223372036854775808.0"],
        &["18446744073709551616"],
        &["18446744073709551617"],
        &["1e999999999999", "10e999999999998"],
    ];
    let list_numbers = || {
        ascending.iter().enumerate().flat_map(|(rank, spellings)| spellings.iter().map(move |number| (rank, *number)))
    };
    for ((i, a), (j, b)) in list_numbers().flat_map(|a| list_numbers().map(move |b| (a, b))) {
        assert_eq!(check_equal(a, b).is_ok(), i == j, "{a} {b}");
        assert_eq!(check_not_equal(a, b).is_ok(), i != j, "{a} {b}");
        assert_eq!(check_same_items(&format!("[{a}]"), &format!("[{b}]")).is_ok(), i == j, "{a} {b}");
        let operators = [
            ComparisonOperator::Less,
            ComparisonOperator::AtMost,
            ComparisonOperator::AtLeast,
            ComparisonOperator::Greater,
        ];
        assert_eq!(
            operators.map(|operator| check_comparison(a, operator, b).is_ok()),
            [i < j, i <= j, i >= j, i > j],
            "{a} {b}"
        );
    }
}

#[test]
fn invalid_json_fails_every_check() {
    let deeply_nested = "[".repeat(100_000);
    let exponent = format!("[1e{}]", "9".repeat(40));
    for invalid in ["", "nope", "1 2", "01", "{\"a\":1,\"a\":2}", " {\"a\":1,\"\\u0061\":1}", &deeply_nested, &exponent]
    {
        for check in
            [check_equal, check_not_equal, check_subset, check_same_items, check_contains, check_lacks, check_schema]
        {
            assert!(get_message(check(invalid, invalid)).contains("cannot be read as JSON"), "{invalid:.20}");
        }
        assert!(
            check_not_equal("1", invalid).is_err()
                && check_lacks("[]", invalid).is_err()
                && check_schema("1", invalid).is_err()
        );
        assert!(check_sorted(invalid, false).is_err() && select_json_path(invalid, "$").is_err());
    }
}

#[test]
fn private_keys_of_the_json_library_are_ordinary_keys() {
    for key in ["$serde_json::private::Number", "\\u0024serde_json::private::Number", "$serde_json::private::RawValue"]
    {
        let object = format!(r#"{{"{key}":"1.5"}}"#);
        assert_eq!(get_message(check_equal(&object, "1.5")), "expected a number, got an object");
        assert_eq!(check_json_path(&object, "$.*", r#"["1.5"]"#), Ok(()));
    }
    assert_eq!(check_equal(r#"{"":1.5}"#, "\u{feff}{\"\": 1.50}"), Ok(()));
}

#[test]
fn indexed_objects_find_keys_and_reject_duplicates() {
    let format_object = |keys: &mut dyn Iterator<Item = usize>| {
        format!("{{{}}}", keys.map(|key| format!(r#""k{key}":[{key}]"#)).collect::<Vec<_>>().join(","))
    };
    for width in [1, 15, 16, 17, 18, 1_000] {
        let ascending = format_object(&mut (0..width));
        let descending = format_object(&mut (0..width).rev());
        assert_eq!(
            check_equal(&format!("[{ascending},{{}},{descending}]"), &format!("[{descending},{{}},{ascending}]")),
            Ok(())
        );
        assert_eq!(check_same_items(&format!("[{ascending},1]"), &format!("[1,{descending}]")), Ok(()));
        assert_eq!(check_json_path(&descending.replace("k0", "\\u006b0"), "$.k0[0]", "0"), Ok(()));
        let expected_diff = format!("$.k{width}: missing, expected [{width}]\n$.k0: unexpected, got [0]");
        assert_eq!(get_diff(check_equal(&ascending, &format_object(&mut (1..=width)))), expected_diff);
        for repeated in [0, width - 1] {
            let message = get_message(check_equal(&format_object(&mut (0..width).chain([repeated])), &ascending));
            assert!(message.contains(&format!(r#"the key "k{repeated}" twice"#)), "{message}");
        }
    }
}

#[test]
fn a_value_or_a_key_takes_twelve_bytes() {
    assert_eq!(size_of::<json::Node>(), 12);
}

#[test]
fn a_truncated_value_includes_the_lookahead_of_the_redactor() {
    let stored_bytes = tapgate_config::limits::MAX_EVENT_TEXT_BYTES;
    let secret = "s3cret-at-the-cut";
    let mut redactor = tapgate_redaction::Redactor::default();
    redactor.add_secret("key", secret, "placeholder".into()).unwrap();
    for padding in ["", "x"] {
        let large_value =
            to_json(["x".repeat(stored_bytes - 55), secret.into(), padding.to_owned() + &"é".repeat(150_000)]);
        for result in [
            check_equal(&large_value, "[]"),
            check_equal(&large_value[..large_value.len() - 1], "[]"),
            check_schema(&large_value, "false"),
        ] {
            let mut actual = result.unwrap_err().actual.unwrap();
            assert!(actual.starts_with(r#"(the first 272 KiB of a longer value) ["xx"#));
            assert!((limits::MAX_FAILURE_VALUE_BYTES..limits::MAX_FAILURE_VALUE_BYTES + 100).contains(&actual.len()));
            assert!(actual[..stored_bytes].contains("s3cret"));
            redactor.truncate_text(&mut actual, stored_bytes);
            assert!(!actual.contains("s3cret"));
        }
    }
}

#[test]
fn a_diff_names_each_path() {
    let actual = r#"{"id":1,"user":{"name":"bob","a-b":true},"tags":["new","x","y"]}"#;
    let expected = r#"{"tags":["x","y"],"user":{"name":"ann","age":3},"id":1.0}"#;
    let lines = [
        "$.tags: expected 2 items, got 3",
        r#"$.tags[0]: unexpected, got "new""#,
        r#"$.user.name: expected "ann", got "bob""#,
        "$.user.age: missing, expected 3",
        r#"$.user["a-b"]: unexpected, got true"#,
    ];
    assert_eq!(get_diff(check_equal(actual, expected)), lines.join("\n"));
    assert_eq!(get_diff(check_subset(actual, expected)), lines[..4].join("\n"));
    assert_eq!(check_subset(r#"[{"a":{"b":1,"c":2}}]"#, r#"[{"a":{"b":1}}]"#), Ok(()));
    assert!(check_subset("{}", r#"{"a":null}"#).is_err());
}

#[test]
fn texts_differ_by_line() {
    let diff = get_diff(check_equal(&to_json("a\nb\r\nc"), &to_json("a\nb\nc")));
    assert_eq!(diff, "--- expected\n+++ actual\n@@ -1 +1 @@\n a\n-b\n+b␍\n c");
    assert!(get_diff(check_equal(&to_json("a"), &to_json("a\n"))).ends_with("+a\n\\ no newline at the end"));
}

#[test]
fn large_diffs_are_bounded_and_never_truncate_a_value() {
    let format_lines = |step: usize| to_json((0..100_000).map(|n| format!("line {}\n", n * step)).collect::<String>());
    assert!(get_diff(check_equal(&format_lines(1), &format_lines(7))).len() < 8_000);
    let format_items = |step: usize| to_json((0..100_000).map(|n| n * step).collect::<Vec<_>>());
    assert_eq!(get_diff(check_equal(&format_items(1), &format_items(7))).lines().count(), limits::MAX_DIFFERENCES + 1);
    assert_eq!(
        get_diff(check_same_items(&format_items(1), &format_items(7))).lines().count(),
        limits::MAX_DIFFERENCES + 1
    );

    let format_long_string = |end: &str| to_json(format!("{}{end}", "token-".repeat(500)));
    let failure = check_equal(&format_long_string("a"), &format_long_string("b")).unwrap_err();
    assert_eq!(failure.actual, Some(format_long_string("a")));
    assert!(failure.diff.is_some_and(|diff| diff.ends_with("from character 3001") && !diff.contains("token")));
}

#[test]
fn same_items_counts_duplicates_and_reports_an_extra_nested_key() {
    assert_eq!(check_same_items(r#"[1,{"a":1,"b":2},1]"#, r#"[{"b":2,"a":1.0},1,1]"#), Ok(()));
    assert_eq!(get_diff(check_same_items("[1,1,2]", "[1,2,2]")), "$: missing, expected 2\n$[1]: unexpected, got 1");
    let actual = r#"[{"id":2,"m":{"x":1,"extra":0}},{"id":1}]"#;
    assert_eq!(
        get_diff(check_same_items(actual, r#"[{"id":1},{"id":2,"m":{"x":1}}]"#)),
        "$[0].m.extra: unexpected, got 0"
    );
    assert!(check_same_items("[[1,2]]", "[[2,1]]").is_err() && check_same_items(r#"["1"]"#, "[1]").is_err());
    assert!(check_same_items("{}", "{}").is_err());
    assert_eq!(
        get_diff(check_same_items("[7,8,7,8,7]", "[8,7]")).replace(": unexpected, got", ""),
        "$[2] 7\n$[3] 8\n$[4] 7"
    );
}

#[test]
fn lacks_negates_contains_only_for_valid_operand_types() {
    let items = r#"[{"id":1,"n":"a"},{"id":2,"n":"b"}]"#;
    let cases = [(items, r#"{"id":2}"#, true), (items, r#"{"id":3}"#, false), ("\"tea\"", "\"ea\"", true)];
    for (actual, expected, is_contained) in cases {
        assert_eq!(
            [check_contains(actual, expected).is_ok(), check_lacks(actual, expected).is_ok()],
            [is_contained, !is_contained]
        );
    }
    for (actual, expected) in [("null", "1"), ("{}", "\"a\""), ("\"12\"", "3")] {
        assert!(check_contains(actual, expected).is_err() && check_lacks(actual, expected).is_err());
    }
    assert_eq!(get_diff(check_contains(items, r#"{"id":2,"n":"c"}"#)), r#"$[1].n: expected "c", got "b""#);
}

#[test]
fn lacks_fails_when_every_item_has_a_type_conflict() {
    let conflicting = [
        ("[1,2]", r#""1""#),
        (r#"[["a","b"]]"#, r#""a""#),
        (r#"[{"role":"admin"}]"#, r#""admin""#),
        (r#"["a"]"#, r#"["a"]"#),
        (r#"[{"id":1},{"id":2},3]"#, r#"{"id":"1"}"#),
        (r#"[["a",1]]"#, r#"["a","1"]"#),
    ];
    for (actual, unexpected) in conflicting {
        assert!(get_message(check_lacks(actual, unexpected)).contains("no item has the same type"), "{actual}");
    }
    let comparable = [
        ("[]", "1"),
        ("[1,2]", "null"),
        ("[1,null]", r#""1""#),
        (r#"[1,"2"]"#, r#""1""#),
        (r#"[{"id":1}]"#, r#"{"id":null}"#),
        (r#"[{"id":1},{"id":null}]"#, r#"{"id":"1"}"#),
    ];
    for (actual, unexpected) in comparable {
        assert_eq!(check_lacks(actual, unexpected), Ok(()), "{actual}");
    }
}

#[test]
fn ordering_requires_operands_of_one_type() {
    assert!(
        check_comparison("\"100\"", ComparisonOperator::Greater, "29").is_err()
            && check_comparison("null", ComparisonOperator::AtMost, "null").is_err()
    );
    assert_eq!(
        check_sorted("[9,29,29.0,100]", false).and(check_sorted(r#"["b","a"]"#, true)).and(check_sorted("[]", true)),
        Ok(())
    );
    assert_eq!(get_message(check_sorted("[1,3,2]", false)), "$[2] is out of order: 2 follows 3");
    assert!(["[1,\"2\"]", "[null]", "{}"].iter().all(|array| check_sorted(array, false).is_err()));
}

#[test]
fn lacks_fails_on_a_key_that_no_item_has() {
    let unknown_keys = [
        (r#"[{"tenant_id":7}]"#, r#"{"tenantId":7}"#, "$[*].tenantId"),
        (r#"[{"id":1,"tenant_id":7},null]"#, r#"{"id":2,"tenantId":7}"#, "$[*].tenantId"),
        (r#"[{"owner":{"user_id":7}},{"owner":null}]"#, r#"{"owner":{"userId":7}}"#, "$[*].owner.userId"),
        (r#"[{"tags":[{"name":"a"}]}]"#, r#"{"tags":[{"label":"a"}]}"#, "$[*].tags[0].label"),
    ];
    for (actual, unexpected, path) in unknown_keys {
        assert!(
            get_message(check_lacks(actual, unexpected)).contains(&format!("no item has the key at {path},")),
            "{actual}"
        );
        assert_eq!(check_json_path(actual, path, "[]"), Ok(()));
    }
    let known_keys = [
        ("[]", r#"{"tenantId":7}"#),
        (r#"[{"id":1},{"id":2,"admin":false}]"#, r#"{"admin":true}"#),
        (r#"[{"owner":null}]"#, r#"{"owner":{"id":7}}"#),
        (r#"[{"tags":[]}]"#, r#"{"tags":[{"name":"a"}]}"#),
    ];
    for (actual, unexpected) in known_keys {
        assert_eq!(check_lacks(actual, unexpected), Ok(()), "{actual}");
    }
}

#[test]
fn a_check_that_cannot_be_false_fails() {
    for result in
        [check_subset(r#"{"a":1}"#, " { } "), check_subset("{}", "{}"), check_contains(&to_json("tea"), &to_json(""))]
    {
        assert!(get_message(result).contains("cannot be false"));
    }
    assert!(get_message(check_contains(r#"[{"a":1}]"#, "{}")).contains("any object in the array"));
    for pattern in ["", "(?:)", "(?i)", ".*", r"\d*", "^", "$", "^.*", "a|", "(a+)?$", "(?m)^ *"] {
        assert!(get_message(check_matches("tea", pattern)).contains("cannot be false"), "{pattern}");
        assert!(get_message(check_matches_line(b"tea", pattern)).contains("cannot be false"), "{pattern}");
    }
    for (value, pattern) in [("", "^$"), ("12", r"^\d*$"), ("tea", ".+"), ("tea", r"\b")] {
        assert_eq!(check_matches(value, pattern), Ok(()), "{pattern}");
    }
    assert_eq!(check_contains(r#"["a",""]"#, &to_json("")), Ok(()));
    assert_eq!(check_equal("{}", "{}"), Ok(()));
    assert_eq!(check_subset(r#"{"a":{"b":1}}"#, r#"{"a":{}}"#), Ok(()));
}
