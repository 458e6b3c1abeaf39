//! Tells a scenario from a test file by its text, so that a file that does not load is classified too.

use std::path::Path;

/// A file with no sign of a test counts as a scenario, so that a missing or misspelt `run` is reported as such.
pub fn is_test_file(path: &Path, source: &str, has_custom_test_names: impl FnOnce() -> bool) -> bool {
    if has_run_function(source) {
        return has_pytest_import(source) && has_test_definition(source);
    }
    if has_test_definition(source) || has_pytest_import(source) {
        return true;
    }
    let is_name_character = |character: char| character.is_alphanumeric() || character == '_' || character == '.';
    let mentions_run = source.split(|character| !is_name_character(character)).any(|name| name == "run");
    !mentions_run && (has_test_name(path) || source.contains("TestCase") || has_custom_test_names())
}

/// Whether the module defines a top-level `run` without parameters.
pub fn has_run_function(source: &str) -> bool {
    source.match_indices("def run(").any(|(offset, definition)| {
        let preceding = source[..offset].trim_end_matches("async ");
        (preceding.is_empty() || preceding.ends_with(['\n', '\r', '\u{feff}']))
            && source[offset + definition.len()..].trim_start().starts_with(')')
    })
}

/// No scenario can import pytest, so in such a file `run` is a helper or a fixture.
pub fn has_pytest_import(source: &str) -> bool {
    let mut modules = list_lines(source).filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
    modules.any(|module| module.split([' ', ',']).next() == Some("pytest"))
}

pub fn has_test_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.starts_with("test_") || stem.ends_with("_test")
}

/// A class can inherit its tests, and a module can import them.
pub fn can_contain_tests(source: &str) -> bool {
    let has_class = list_lines(source).any(|line| line.starts_with("class "));
    has_class || ["def test", "import *", "import test_", "import Test"].iter().any(|text| source.contains(text))
}

fn has_test_definition(source: &str) -> bool {
    let mut lines = list_lines(source).map(|line| line.trim_start().trim_start_matches("async "));
    lines.any(|line| line.starts_with("def test") || line.starts_with("class Test"))
}

fn list_lines(source: &str) -> impl Iterator<Item = &str> {
    source.trim_start_matches('\u{feff}').split(['\n', '\r'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinguishes_scenarios_from_test_files() {
        for (name, source, expected) in [
            ("a.py", "def test_a(): pass", true),
            ("a.py", "\u{feff}async def test_a(): pass\r\n", true),
            ("a.py", "from subprocess import run\ndef test_a(): pass", true),
            ("a.py", "import pytest\n@pytest.fixture\ndef run(): pass\ndef test_a(run): pass", true),
            ("test_a.py", "from shared import *", true),
            ("test_a.py", "from shared import run", false),
            ("test_a.py", "def run(): pass\ndef test_a(): pass", false),
            ("a.py", "import pytest\ndef run(): pass", false),
            ("a.py", "def run(context): pass", false),
            ("a.py", "def main(): pass", false),
        ] {
            assert_eq!(is_test_file(Path::new(name), source, || false), expected, "{source}");
        }
    }
}
