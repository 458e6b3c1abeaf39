//! What `init` learns about the tests of a project.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::globs::{SourceGlob, derive_globs};
use super::project_files::{ProjectFiles, get_top_level_entry};
use super::variables::Variables;
use super::{javascript, python};

/// A source file whose path has one of these words supports the tests.
const TEST_WORDS: [&str; 9] = ["test", "tests", "conftest", "spec", "specs", "e2e", "integration", "jest", "vitest"];
/// In these top-level directories, a file beside a test is the application's.
const APPLICATION_DIRECTORIES: [&str; 4] = ["src", "lib", "app", "packages"];

pub struct ExistingSuite {
    pub test_files: Vec<PathBuf>,
    /// The directories of the tests come first.
    pub roots: Vec<PathBuf>,
    pub rows: Vec<TestRow>,
    pub variables: Variables,
}

pub struct TestRow {
    pub source: SourceGlob,
    pub is_serial: bool,
    pub disables_coverage: bool,
}

impl ExistingSuite {
    /// Returns `None` if `directory` has no test file.
    pub fn from_directory(directory: &Path) -> Option<Self> {
        let project = ProjectFiles::scan_directory(directory);
        let python_files = python::find_test_files(&project);
        let script_files = javascript::find_test_files(&project);

        let mut roots = BTreeSet::new();
        let mut rows = Vec::new();
        if !python_files.is_empty() {
            roots.extend(python::find_roots(&project, &python_files));
            let disables_coverage = python::has_coverage_option(&project);
            rows.extend(derive_globs(&python_files).into_iter().map(|source| TestRow {
                is_serial: python::has_session_fixtures(&project, &source.base_path),
                source,
                disables_coverage,
            }));
        }
        if !script_files.is_empty() {
            roots.extend(javascript::find_roots(&project, &script_files));
            let globs = derive_globs(&script_files).into_iter();
            rows.extend(globs.map(|source| TestRow { source, is_serial: false, disables_coverage: false }));
        }

        let test_files = [python_files, script_files].concat();
        let test_roots: BTreeSet<PathBuf> = test_files.iter().map(|file| get_top_level_entry(file)).collect();
        let roots: Vec<PathBuf> = test_roots.iter().chain(roots.difference(&test_roots)).cloned().collect();
        let variables = collect_variables(&project, &test_files, &roots);
        (!rows.is_empty()).then_some(Self { test_files, roots, rows, variables })
    }
}

/// It searches the tests and their helpers, and not the application, whose variables have another meaning.
fn collect_variables(project: &ProjectFiles, test_files: &[PathBuf], roots: &[PathBuf]) -> Variables {
    let is_application_file = |file: &Path| APPLICATION_DIRECTORIES.iter().any(|name| file.starts_with(name));
    let test_directories: BTreeSet<&Path> =
        test_files.iter().filter(|file| !is_application_file(file)).filter_map(|file| file.parent()).collect();
    let is_helper = |file: &&PathBuf| {
        let path = file.to_string_lossy();
        let has_test_word = path.split(['/', '.', '-', '_']).any(|word| TEST_WORDS.contains(&word));
        let is_beside_test = file.parent().is_some_and(|parent| test_directories.contains(parent));
        (has_test_word || is_beside_test) && (python::is_python_file(file) || javascript::is_script_file(file))
    };
    let helper_files = roots.iter().flat_map(|root| project.iterate_under(root)).filter(is_helper);
    let files: BTreeSet<&PathBuf> = test_files.iter().chain(helper_files).collect();
    let mut variables = Variables::default();
    for file in files {
        variables.scan_source(&project.read_text(file));
    }
    variables
}
