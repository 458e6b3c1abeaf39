//! The table of docs/errors.md is generated from each crate's `error_codes.rs`.

use std::collections::BTreeMap;
use std::fs;

use regex::Regex;

use crate::support::{get_repository_root, list_host_crates};

const TABLE_HEADER: &str = "| Code | Meaning |\n|---|---|\n";

fn collect_descriptions() -> BTreeMap<String, String> {
    let declaration =
        Regex::new(r#"((?:///.*\n)+)pub\S* const \w+: ErrorCode =\s+ErrorCode::new\("([a-z0-9-]+)"\)"#).unwrap();
    let mut descriptions = BTreeMap::new();
    for directory in list_host_crates() {
        let source = fs::read_to_string(directory.join("src/error_codes.rs")).unwrap_or_default();
        assert_eq!(
            declaration.find_iter(&source).count(),
            source.matches("ErrorCode::new").count(),
            "{}",
            directory.display()
        );
        for captures in declaration.captures_iter(&source) {
            let lines: Vec<_> = captures[1].lines().map(|line| line.trim_start_matches("/// ")).collect();
            let duplicate = descriptions.insert(captures[2].to_owned(), lines.join(" "));
            assert_eq!(duplicate, None, "the code {} is declared twice", &captures[2]);
        }
    }
    descriptions
}

#[test]
fn every_error_code_is_documented() {
    let path = get_repository_root().join("docs/errors.md");
    let actual = fs::read_to_string(&path).unwrap();
    let (introduction, _) = actual.split_once(TABLE_HEADER).unwrap();
    let rows: String =
        collect_descriptions().iter().map(|(code, meaning)| format!("| `{code}` | {meaning} |\n")).collect();
    let expected = format!("{introduction}{TABLE_HEADER}{rows}");
    if std::env::var_os("TAPGATE_UPDATE_GENERATED").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert_eq!(actual, expected, "run this test with TAPGATE_UPDATE_GENERATED=1 to update docs/errors.md");
}
