//! Recognizes scenario and test files by their name and text.

use std::path::Path;

use tapgate_config::text;
use tapgate_sandbox::{FileKind, read_for_detection};

use crate::builtins::SDK_SPECIFIER;
use crate::framework::Framework;
use crate::module::load_module;
use crate::outline::Outline;
use crate::scaffold::{JAVASCRIPT_TEMPLATE, TYPESCRIPT_TEMPLATE};

pub fn detect_file_kind(path: &Path) -> Option<FileKind> {
    let name = path.file_name()?.to_string_lossy();
    let (stem, extension) = name.rsplit_once('.')?;
    let test_kind = has_test_name(path).then_some(FileKind::Test);
    match extension {
        "ts" | "mts" | "js" | "mjs" if !stem.ends_with(".d") && !stem.ends_with(".config") => {
            if !has_default_export(&text::decode_lossy(&read_for_detection(path)?)) {
                return test_kind;
            }
            Some(FileKind::Scenario(Some(if extension.ends_with("ts") {
                &TYPESCRIPT_TEMPLATE
            } else {
                &JAVASCRIPT_TEMPLATE
            })))
        }
        "cts" | "cjs" | "tsx" | "jsx" => test_kind,
        _ => None,
    }
}

/// Whether `path` is a test file. A file without a default export that shows no sign of tests is loaded as a
/// scenario, so that the error names the missing entry point.
pub fn is_test_file(path: &Path) -> bool {
    let Ok(module) = load_module(path, "") else {
        // Loading it reports the same error either way.
        return has_test_name(path);
    };
    let outline = &module.compiled.outline;
    !outline.exports.iter().any(|name| name == "default")
        && (has_test_name(path)
            || outline.declares_tests
            || Framework::from_imports(outline).is_some()
            || can_delegate_to_helper(outline))
}

fn has_test_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.ends_with(".test") || stem.ends_with(".spec")
}

/// Whether the file's only effect can be that a module which it imports declares tests.
fn can_delegate_to_helper(outline: &Outline) -> bool {
    outline.exports.is_empty()
        && !outline.imports.is_empty()
        && outline.imports.iter().all(|import| import.specifier != SDK_SPECIFIER)
}

/// Whether the module has a default export that could be a function.
fn has_default_export(source: &str) -> bool {
    source.match_indices("export").any(|(offset, keyword)| {
        let preceding = source[..offset].trim_end_matches([' ', '\t']);
        if !(preceding.is_empty() || preceding.ends_with(['\n', ';', '}']) || preceding.ends_with("*/")) {
            return false;
        }
        let clause = source[offset + keyword.len()..].trim_start();
        if let Some(list) = clause.strip_prefix('{') {
            let specifiers = list.split('}').next().unwrap_or_default();
            return specifiers.split(',').any(|specifier| specifier.split_whitespace().last() == Some("default"));
        }
        clause.strip_prefix("default").map(str::trim_start).is_some_and(|value| {
            let is_literal = value.starts_with(|first: char| first.is_ascii_digit() || "{[\"'`".contains(first));
            let is_declaration =
                ["class ", "abstract ", "interface ", "new "].iter().any(|keyword| value.starts_with(keyword));
            !is_literal && !is_declaration
        })
    })
}
