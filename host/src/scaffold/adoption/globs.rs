//! Chooses the `source` of each row, so that a test that is added later is matched too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::project_files::get_top_level_entry;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceGlob {
    /// The directory that it searches, or the file that it names.
    pub base_path: PathBuf,
    pub pattern: PathBuf,
}

/// The results match all `test_files`, and can match other files too.
pub fn derive_globs(test_files: &[PathBuf]) -> BTreeSet<SourceGlob> {
    let marked_files = test_files.iter().filter(|file| find_name_pattern(file).is_some());
    let marked_directories: BTreeSet<&Path> = marked_files.filter_map(|file| file.parent()).collect();
    let derive_glob = |file: &PathBuf| {
        let directory = file.parent().unwrap_or(file);
        let is_top_level = directory.as_os_str().is_empty();
        let (base_path, pattern) = match find_name_pattern(file) {
            Some(name_pattern) if is_top_level => (PathBuf::new(), name_pattern),
            Some(name_pattern) => (get_top_level_entry(file), format!("**/{name_pattern}")),
            // A wildcard would match the application's files, or the files of another row.
            None if is_top_level || marked_directories.contains(directory) => {
                return SourceGlob { base_path: file.clone(), pattern: file.clone() };
            }
            None => (directory.into(), format!("*.{}", file.extension().unwrap_or_default().display())),
        };
        SourceGlob { pattern: base_path.join(pattern), base_path }
    };
    test_files.iter().map(derive_glob).collect()
}

/// Returns a pattern such as `test_*.py` or `*.spec.ts`, if the name of `file` marks it as a test.
fn find_name_pattern(file: &Path) -> Option<String> {
    let stem = file.file_stem()?.to_str()?;
    let extension = file.extension()?.display();
    let prefix = ["test_", "test-"].into_iter().find(|prefix| stem.starts_with(prefix));
    let suffix = [".test", ".spec", "_test", "-test"].into_iter().find(|suffix| stem.ends_with(suffix));
    let suffix_pattern = suffix.map(|suffix| format!("*{suffix}.{extension}"));
    suffix_pattern.or(prefix.map(|prefix| format!("{prefix}*.{extension}")))
}
