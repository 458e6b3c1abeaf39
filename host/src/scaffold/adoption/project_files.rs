//! The files that a project's authors wrote. Every path is relative to the project's directory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use tapgate_config::{normalize_path, text};
use tapgate_runner::is_package_directory;
use tapgate_sandbox::read_for_detection;

pub struct ProjectFiles {
    pub directory: PathBuf,
    paths: BTreeSet<PathBuf>,
}

impl ProjectFiles {
    /// It skips hidden files, ignored files, installed packages and symbolic links.
    pub fn scan_directory(directory: &Path) -> Self {
        let walk = WalkBuilder::new(directory).require_git(false).filter_entry(|entry| !is_installed(entry)).build();
        let entries = walk.flatten().filter(|entry| entry.file_type().is_some_and(|file_type| file_type.is_file()));
        let paths = entries.filter_map(|entry| Some(entry.path().strip_prefix(directory).ok()?.to_owned()));
        // The registry cannot name a path that is not UTF-8.
        Self { directory: directory.into(), paths: paths.filter(|path| path.to_str().is_some()).collect() }
    }

    /// Yields `path` itself if it is a file.
    pub fn iterate_under(&self, path: &Path) -> impl Iterator<Item = &PathBuf> + use<'_> {
        let path = path.to_owned();
        self.paths.range(path.clone()..).take_while(move |file| file.starts_with(&path))
    }

    pub fn contains_file(&self, path: &Path) -> bool {
        self.paths.contains(path)
    }

    /// Resolves `.` and `..`. Returns `None` if `path` leaves the project.
    pub fn normalize_relative_path(&self, path: &Path) -> Option<PathBuf> {
        Some(normalize_path(&self.directory.join(path)).strip_prefix(&self.directory).ok()?.into())
    }

    /// Returns the entry of `roots` for `path`. A root is never a symbolic link, so this follows links.
    pub fn resolve_root(&self, path: &Path) -> PathBuf {
        let path = self.directory.join(path);
        let target = path.canonicalize().unwrap_or(path);
        target.strip_prefix(&self.directory).unwrap_or(&target).into()
    }

    /// An unreadable file is empty.
    pub fn read_text(&self, path: &Path) -> String {
        text::normalize_text(&text::decode_lossy(&read_for_detection(&self.directory.join(path)).unwrap_or_default()))
    }

    /// Adds to `roots` whatever `find_dependencies` returns for a file under one of them, until nothing is new.
    pub fn add_transitive_roots(
        &self,
        roots: &mut BTreeSet<PathBuf>,
        find_dependencies: impl Fn(&Path) -> Vec<PathBuf>,
    ) {
        let mut pending_roots: Vec<PathBuf> = roots.iter().cloned().collect();
        while let Some(root) = pending_roots.pop() {
            for dependency in self.iterate_under(&root).flat_map(|file| find_dependencies(file)) {
                if !dependency.ancestors().any(|ancestor| roots.contains(ancestor)) {
                    roots.insert(dependency.clone());
                    pending_roots.push(dependency);
                }
            }
        }
    }
}

/// Returns the first component of `path`.
pub fn get_top_level_entry(path: &Path) -> PathBuf {
    path.iter().take(1).collect()
}

pub fn is_virtual_environment(directory: &Path) -> bool {
    directory.join("pyvenv.cfg").is_file()
}

fn is_installed(entry: &DirEntry) -> bool {
    let is_directory = entry.file_type().is_some_and(|file_type| file_type.is_dir());
    is_directory && (is_package_directory(entry.file_name()) || is_virtual_environment(entry.path()))
}
