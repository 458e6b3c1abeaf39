//! Finds a project's Vitest, Jest and node:test files, and what they need to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tapgate_runner::languages::detect_file_kind;
use tapgate_sandbox::FileKind;

use super::project_files::{ProjectFiles, get_top_level_entry};

const EXTENSIONS: [&str; 8] = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx"];
const CONFIG_PREFIXES: [&str; 5] = ["jest.config.", "vitest.config.", "vite.config.", "tsconfig.", "package.json"];

static TEST_CALL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^(?<indentation>[ \t]+)?(await )?(test|it|describe|suite)(\.\w+)*\s*[(`]";
    Regex::new(pattern).expect("the pattern is valid")
});
static EXPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^(export\s|(module\.)?exports\b)").expect("the pattern is valid"));
static FRAMEWORK_IMPORT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["'](node:test|vitest|@jest/globals)["']"#).expect("the pattern is valid"));
static PATH_LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["'`](?:<rootDir>/)?([\w.@][^"'`\s]*)["'`]"#).expect("the pattern is valid"));

pub fn is_script_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
}

pub fn find_test_files(project: &ProjectFiles) -> Vec<PathBuf> {
    let is_test_file = |path: &&PathBuf| {
        let source = project.read_text(path);
        let is_in_test_directory = path.iter().any(|name| name == "__tests__");
        let has_tests = match detect_file_kind(&project.directory.join(path)) {
            Some(kind) => kind == FileKind::Test,
            None => (is_in_test_directory || FRAMEWORK_IMPORT.is_match(&source)) && declares_tests(&source),
        };
        // Vitest runs these only as benchmarks or under its type checker.
        let stem = Path::new(path.file_stem().unwrap_or_default());
        let has_other_role = stem.extension().is_some_and(|role| role == "bench" || role == "test-d");
        has_tests && !has_other_role && !source.contains("@playwright/test")
    };
    project.iterate_under(Path::new("")).filter(|path| is_script_file(path)).filter(is_test_file).cloned().collect()
}

/// Returns the tests, the top-level entries that they or the configuration refer to, and `node_modules`.
pub fn find_roots(project: &ProjectFiles, test_files: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut roots: BTreeSet<PathBuf> = test_files.iter().map(|file| get_top_level_entry(file)).collect();
    let top_level_files = project.iterate_under(Path::new("")).filter(|file| file.iter().count() == 1);
    roots.extend(top_level_files.filter(|file| is_config_file(file)).cloned());
    project.add_transitive_roots(&mut roots, |file| find_referenced_entries(project, file));
    // The link is a root too, so that a package can be found through it.
    roots.extend(["node_modules".into(), project.resolve_root("node_modules".as_ref())]);
    roots
}

/// A module that has exports, and declares tests only inside its functions, is a helper.
fn declares_tests(source: &str) -> bool {
    let has_exports = EXPORT.is_match(source);
    TEST_CALL.captures_iter(source).any(|call| !has_exports || call.name("indentation").is_none())
}

fn is_config_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    CONFIG_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Any relative path in a string counts, so data files are found as well as imports. In a configuration file, a path
/// needs no leading `./`.
fn find_referenced_entries(project: &ProjectFiles, file: &Path) -> Vec<PathBuf> {
    let is_config = is_config_file(file);
    if !is_config && !is_script_file(file) {
        return Vec::new();
    }
    let source = project.read_text(file);
    let literals = PATH_LITERAL.captures_iter(&source).map(|captures| captures.extract::<1>().1[0]);
    let paths = literals.filter(|literal| literal.starts_with('.') || (is_config && literal.contains(['/', '.'])));
    let targets: BTreeSet<PathBuf> = paths
        .filter_map(|path| project.normalize_relative_path(&file.with_file_name("").join(path)))
        .map(|target| get_top_level_entry(&target))
        .collect();
    let entries = targets.iter().filter_map(|target| resolve_entry(project, target));
    // A manifest also names documentation.
    entries.filter(|entry| !is_config || project.iterate_under(entry).any(|file| is_module_file(file))).collect()
}

fn is_module_file(path: &Path) -> bool {
    is_script_file(path) || path.extension().is_some_and(|extension| extension == "json")
}

/// An import can omit its extension, name a `.ts` file as `.js`, or name the project's directory.
fn resolve_entry(project: &ProjectFiles, entry: &Path) -> Option<PathBuf> {
    let entry = if entry.as_os_str().is_empty() { Path::new("index") } else { entry };
    let extensions = EXTENSIONS.into_iter().chain(["json"]);
    let variants =
        extensions.flat_map(|extension| [entry.with_added_extension(extension), entry.with_extension(extension)]);
    [entry.to_owned()].into_iter().chain(variants).find(|path| project.iterate_under(path).next().is_some())
}
