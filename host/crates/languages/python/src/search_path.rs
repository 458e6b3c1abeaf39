//! The directories from which a test file imports.

use std::fs;
use std::path::{Path, PathBuf};

use tapgate_config::{Roots, normalize_path};

use crate::loader::SITE_PACKAGES;
use crate::pytest_config::{list_visible_ancestors, read_text};

const ENVIRONMENT_MARKER: &str = "pyvenv.cfg";
/// The usual names of a virtual environment inside a root.
const ENVIRONMENT_NAMES: [&str; 2] = [".venv", "venv"];

/// Returns host paths in the order of `sys.path`. pytest puts `pythonpath` and each test's directory before them.
pub fn list_import_directories(roots: &Roots, root_directory: &Path, test_files: &[PathBuf]) -> Vec<PathBuf> {
    let ancestors: Vec<&Path> = test_files.iter().flat_map(|file| list_visible_ancestors(roots, file)).collect();
    let local_directories = ancestors.iter().map(|directory| directory.join(SITE_PACKAGES));
    let nested_environments = ENVIRONMENT_NAMES.map(|name| root_directory.join(name));
    let environments = roots.directories().iter().chain(&nested_environments);
    let package_directories: Vec<PathBuf> = local_directories
        .chain(environments.flat_map(|directory| list_package_directories(directory)))
        .filter_map(|directory| roots.resolve(&directory).ok())
        .collect();
    let editable_directories = package_directories.iter().flat_map(|directory| list_editable_directories(directory));
    let project_directories = [root_directory, roots.registry_directory()];

    let mut directories = Vec::new();
    for directory in [root_directory.to_owned()]
        .into_iter()
        .chain(package_directories.iter().cloned())
        .chain(editable_directories)
        .chain(project_directories.into_iter().flat_map(|directory| [directory.join("src"), directory.to_owned()]))
    {
        let is_visible =
            roots.contains(&directory) || roots.directories().iter().any(|root| root.starts_with(&directory));
        if is_visible && !directories.contains(&directory) && directory.is_dir() {
            directories.push(directory);
        }
    }
    directories
}

pub fn is_installed_path(path: &Path) -> bool {
    path.iter().any(|part| part == SITE_PACKAGES || part == "dist-packages")
}

/// `directory` can be a virtual environment, or a directory of installed packages itself.
fn list_package_directories(directory: &Path) -> Vec<PathBuf> {
    if directory.file_name().is_some_and(|name| is_installed_path(Path::new(name))) {
        return vec![directory.to_owned()];
    }
    if !directory.join(ENVIRONMENT_MARKER).is_file() {
        return Vec::new();
    }
    list_entries(&directory.join("lib")).iter().map(|version_directory| version_directory.join(SITE_PACKAGES)).collect()
}

/// Reads the paths in `.pth` files and in setuptools' editable finders. No line of either is executed.
fn list_editable_directories(package_directory: &Path) -> Vec<PathBuf> {
    let mut directories = Vec::new();
    for file in list_entries(package_directory) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_finder = name.starts_with("__editable__") && name.ends_with("_finder.py");
        if !(is_finder || name.ends_with(".pth")) || !file.is_file() {
            continue;
        }
        let contents = read_text(&file).unwrap_or_default();
        if is_finder {
            let mapping = contents.lines().find(|line| line.starts_with("MAPPING")).unwrap_or_default();
            let package_paths = mapping.split('\'').filter(|text| text.starts_with('/'));
            directories.extend(package_paths.filter_map(|path| Path::new(path).parent()).map(Path::to_owned));
        } else {
            let lines = contents.lines().filter(|line| !line.starts_with(['#']) && !line.starts_with("import "));
            directories.extend(lines.map(|line| normalize_path(&package_directory.join(line.trim()))));
        }
    }
    directories.iter().filter_map(|directory| directory.canonicalize().ok()).collect()
}

fn list_entries(directory: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}
