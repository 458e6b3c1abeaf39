//! Finds the modules that a source might import.
//!
//! The result may have false positives, such as an import in a docstring, so it needs no parser. The
//! engine later reports the actual imports. A module that is missed here fails to import, so no code
//! runs that the loader has not read.

/// `module` keeps the leading dots of a relative import.
#[derive(Debug, PartialEq, Eq)]
pub struct CandidateImport {
    pub module: String,
    /// The names after `from module import`, each of which can be a submodule.
    pub names: Vec<String>,
}

const DYNAMIC_IMPORT_CALLS: [&str; 2] = ["import_module(", "__import__("];

pub fn has_dynamic_import(source: &str) -> bool {
    DYNAMIC_IMPORT_CALLS.iter().any(|call| source.contains(call))
}

pub fn scan_imports(source: &str) -> Vec<CandidateImport> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ").replace('\t', " ");
    let import_module = |module: &str| CandidateImport { module: module.into(), names: Vec::new() };
    let mut imports = Vec::new();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        for statement in line.split([';', ':']).map(|statement| strip_comment(statement).trim()) {
            if let Some(list) = statement.strip_prefix("import ") {
                imports.extend(parse_name_list(list).map(import_module));
            } else if let Some((module, list)) = split_from_import(statement) {
                let mut names: Vec<String> = parse_name_list(list).map(Into::into).collect();
                if list.contains('(') && !list.contains(')') {
                    let rest = lines.clone().map(strip_comment).take_while(|line| is_name_list_continuation(line));
                    names.extend(rest.flat_map(parse_name_list).map(String::from));
                }
                imports.push(CandidateImport { module: module.replace(' ', ""), names });
            }
        }
    }
    let arguments = DYNAMIC_IMPORT_CALLS.iter().flat_map(|call| source.split(call).skip(1));
    imports.extend(
        arguments
            .filter_map(|rest| rest.trim_start().strip_prefix(['"', '\''])?.split(['"', '\'']).next())
            .map(import_module),
    );
    imports.extend(source.split("pytest_plugins").skip(1).flat_map(parse_plugin_list).map(import_module));
    imports
}

/// Returns the strings in the value of an assignment, of which `rest` is the part after the variable's name.
fn parse_plugin_list(rest: &str) -> impl Iterator<Item = &str> {
    let value = rest.split_once('=').map_or("", |(_, value)| value.trim_start());
    let terminators: &[char] = if value.starts_with(['[', '(']) { &[']', ')'] } else { &['\n'] };
    value.split(terminators).next().unwrap_or_default().split(['"', '\'']).skip(1).step_by(2)
}

fn split_from_import(statement: &str) -> Option<(&str, &str)> {
    let rest = statement.strip_prefix("from").filter(|rest| rest.starts_with([' ', '.']))?;
    let (offset, keyword) = rest.match_indices("import").find(|&(offset, keyword)| {
        rest[..offset].ends_with([' ', '.']) && rest[offset + keyword.len()..].starts_with([' ', '(', '*'])
    })?;
    Some((&rest[..offset], &rest[offset + keyword.len()..]))
}

fn strip_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(code, _)| code)
}

fn is_name_list_continuation(line: &str) -> bool {
    line.chars().all(|character| character.is_alphanumeric() || " _,)".contains(character))
}

/// Returns the names in `a.b as c, d`, without their aliases.
fn parse_name_list(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '(', ')']).filter_map(|item| item.split_whitespace().next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_import_syntax() {
        for (source, expected) in [
            ("import a.b as c, d  # e, f", "a.b[] d[]"),
            ("if x: import a; from b import c", "a[] b[c]"),
            ("from . import a\r\nfrom ..b import *", ".[a] ..b[*]"),
            ("from.a import(b)", ".a[b]"),
            ("from a import (  # why (not)\n    b as c,  # d\n\n    e,\n)\nx = 1", "a[b,e]"),
            ("from importer \\\n\timport a", "importer[a]"),
            ("m = import_module(\n'a.b'); __import__(name)", "a.b[]"),
            ("pytest_plugins = [\n    'a.b',\n    \"c\",\n]\nx = 'd'", "a.b[] c[]"),
            ("important = 1\nraise A from b\n# import c", ""),
        ] {
            let actual: Vec<_> = scan_imports(source)
                .iter()
                .map(|import| format!("{}[{}]", import.module, import.names.join(",")))
                .collect();
            assert_eq!(actual.join(" "), expected, "{source}");
        }
    }
}
