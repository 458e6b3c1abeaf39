//! Finds a project's pytest files, and what they need to run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use tapgate_runner::languages::detect_file_kind;
use tapgate_sandbox::FileKind;

use super::project_files::{ProjectFiles, get_top_level_entry, is_virtual_environment};

const CONFIG_FILE_NAMES: [&str; 5] = ["pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+(.+)|pytest_plugins[ \t]*=\s*([\[(][^\])]*|.*))";
    Regex::new(pattern).expect("the pattern is valid")
});
static SHARED_SCOPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\bscope\s*=\s*["'](session|package)["']"#).expect("the pattern is valid"));

pub fn is_python_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "py")
}

/// It searches only pytest's `testpaths`, if they contain a test.
pub fn find_test_files(project: &ProjectFiles) -> Vec<PathBuf> {
    let is_test_file = |path: &&PathBuf| {
        is_python_file(path) && detect_file_kind(&project.directory.join(path)) == Some(FileKind::Test)
    };
    let all_files = project.iterate_under(Path::new("")).filter(is_test_file);
    let test_paths = read_path_option(project, "testpaths");
    let (configured_files, other_files): (Vec<PathBuf>, Vec<PathBuf>) =
        all_files.cloned().partition(|file| test_paths.iter().any(|path| file.starts_with(path)));
    if configured_files.is_empty() { other_files } else { configured_files }
}

/// Returns the tests, their `conftest.py` files, the first-party modules that they import, and the virtual environment.
pub fn find_roots(project: &ProjectFiles, test_files: &[PathBuf]) -> BTreeSet<PathBuf> {
    let mut roots: BTreeSet<PathBuf> = test_files.iter().map(|file| get_top_level_entry(file)).collect();
    roots.extend(Some(PathBuf::from("conftest.py")).filter(|path| project.contains_file(path)));
    let mut search_paths = read_path_option(project, "pythonpath");
    search_paths.extend([PathBuf::new(), "src".into()]);
    project.add_transitive_roots(&mut roots, |file| {
        let names = list_imported_names(project, file);
        let candidates = search_paths.iter().flat_map(|path| names.iter().map(|name| path.join(name)));
        let candidates = candidates.flat_map(|path| [path.with_extension("py"), path]);
        candidates.filter(|path| project.iterate_under(path).any(|file| is_python_file(file))).collect()
    });
    roots.extend(find_virtual_environment(project, test_files));
    roots
}

/// Returns whether the tests under `path` can use a fixture that outlives one file.
pub fn has_session_fixtures(project: &ProjectFiles, path: &Path) -> bool {
    let root_files = project.iterate_under(&get_top_level_entry(path)).filter(|file| {
        // At the top level, the tests are single files and the subdirectories are other suites.
        !path.as_os_str().is_empty() || file.parent() == Some(path)
    });
    let mut files = root_files.chain(project.iterate_under(Path::new("conftest.py")));
    files.any(|file| is_python_file(file) && SHARED_SCOPE.is_match(&project.read_text(file)))
}

/// Coverage needs a compiled extension, and measures nothing about an application under test.
pub fn has_coverage_option(project: &ProjectFiles) -> bool {
    read_option(project, "addopts").iter().any(|word| word == "--cov" || word.starts_with("--cov="))
}

/// Returns the top-level package of each absolute import, and of each entry of `pytest_plugins`.
fn list_imported_names(project: &ProjectFiles, file: &Path) -> BTreeSet<String> {
    let source = if is_python_file(file) { project.read_text(file) } else { String::new() };
    let lists = IMPORT.captures_iter(&source).map(|captures| captures.extract::<1>().1[0]);
    let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
    let get_first_word = |item: &str| item.split(is_separator).find(|word| !word.is_empty()).map(String::from);
    lists.flat_map(|list| list.split(',')).filter_map(get_first_word).collect()
}

/// It prefers one inside the project to the active one, whose path differs between machines.
fn find_virtual_environment(project: &ProjectFiles, test_files: &[PathBuf]) -> Option<PathBuf> {
    let parents: BTreeSet<&Path> = test_files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
    let entries = parents.into_iter().flat_map(|parent| project.directory.join(parent).read_dir()).flatten().flatten();
    let local_environment = entries.map(|entry| entry.path()).filter(|path| is_virtual_environment(path)).min();
    let Some(path) = local_environment else {
        let is_active = std::env::var_os("VIRTUAL_ENV").is_some_and(|path| is_virtual_environment(path.as_ref()));
        return is_active.then(|| "${VIRTUAL_ENV}".into());
    };
    Some(project.resolve_root(&path))
}

fn read_path_option(project: &ProjectFiles, name: &str) -> Vec<PathBuf> {
    read_option(project, name).iter().filter_map(|path| project.normalize_relative_path(path.as_ref())).collect()
}

/// Returns the words of an option of pytest's configuration, in INI or TOML syntax.
fn read_option(project: &ProjectFiles, name: &str) -> Vec<String> {
    let option = Regex::new(&format!(r"(?m)^{name}[ \t]*=[ \t]*(\[[^\]]*|.*(?:\n[ \t]+.*)*)")).expect("it is valid");
    let config_files = CONFIG_FILE_NAMES.iter().map(Path::new).filter(|path| project.contains_file(path));
    let mut values = config_files.filter_map(|path| Some(option.captures(&project.read_text(path))?[1].to_owned()));
    let value = values.next().unwrap_or_default();
    let words = value.split(|character: char| character.is_whitespace() || "[],\"'".contains(character));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}
