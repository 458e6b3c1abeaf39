//! A RegExp keeps JavaScript's meaning when the host matches it. The engine's own `RegExp` is the oracle.

use std::collections::HashSet;

use super::create_ungranted_project;

/// Names each check after the engine's verdict. `fileMatches` has no fallback to the engine.
const SCENARIO: &str = r#"
    const patterns = [
      /^\w+$/, /^\W$/, /^\d+$/, /^[^\d]$/, /caf\b/, /a\B/, /^\s$/, /^[\S]$/, /^.$/, /^.$/s, /^.$/u, /^.+$/, /^..$/,
      /a$/, /a$/m, /^b/m, /b/y, /a|b/y, /b/gd, /^k$/i, /^k$/iu, /^[a-z]+$/i, /^[^a-z]$/i, /CAFÉ/i, /^σ$/i,
      /^\p{L}+$/u, /^\p{L}$/, /^[\p{Lu}x]$/v, /^\Aa/, /^[[a]$/, /^[a&&b]$/, /^[\d-x]$/, /^a{,2}$/, /^[^]$/, /^a[]?$/,
      /^(?<word>a)\x62\u0062?$/, /^😀$/, /^\u{1f600}$/u, /^\ud83d\ude00$/, /^\cI$/, /^a\/\<$/,
    ];
    const texts = [
      "a", "b", "ab", "café", "é", "K", "\u212a", "ſ", "ς", "٣", "12", "\u0085", "\ufeff", "\u2028", "\t", "\r", "\n",
      "a\n", "a\r\nb", "😀", "p{L}", "Aa", "[", "&", "-", "a{,2}", "a/<",
    ];
    const pattern = patterns[context.param("index")];
    for (const [index, text] of texts.entries()) {
      const name = `${text.search(pattern) >= 0} ${pattern} ${index}`;
      check.matches(text, pattern, name);
      const isOneLine = !/[\r\n\ufeff]/.test(text);
      if (!isOneLine || (text === "😀" && pattern.source === "^..$")) continue;
      context.writeOut("line.txt", text);
      check.fileMatches("line.txt", pattern, name);
    }"#;
const PATTERN_COUNT: usize = 41;

#[test]
fn a_regexp_matches_as_in_javascript() {
    let project = create_ungranted_project();
    for index in 0..PATTERN_COUNT {
        project
            .add_scenario(&format!("pattern-{index}"), "runtime", SCENARIO)
            .append_to_registry(&format!("params.index = {index}"));
    }
    let output = project.run_suite(&[]).assert_exit_code(1).assert_output_excludes("not a valid pattern");
    let get_names = |kind: &str| -> Vec<String> {
        output.read_events(kind).iter().map(|event| event["name"].as_str().unwrap().to_owned()).collect()
    };
    let passed = get_names("check");
    let failed = get_names("failure");
    let false_matches = passed.iter().filter(|name| !name.starts_with("true "));
    let missed_matches = failed.iter().filter(|name| !name.starts_with("false "));
    assert_eq!(false_matches.chain(missed_matches).collect::<Vec<_>>(), [] as [&String; 0]);
    let matching_patterns: HashSet<_> = passed.iter().map(|name| name.split(' ').nth(1)).collect();
    assert_eq!(matching_patterns.len(), PATTERN_COUNT);
}
