//! A `source` that is a glob, and the walk over the files that a suite's authors wrote.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use tapgate_config::{ScenarioConfig, Suite, normalize_path};
use tapgate_diagnostics::Diagnostic;
use walkdir::{DirEntry, WalkDir};

use crate::error_codes::SOURCE_GLOB;

pub const GLOB_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];
const PACKAGE_DIRECTORIES: [&str; 4] = ["node_modules", "site-packages", "dist-packages", "__pycache__"];
/// These mark a virtual environment, a cache such as cargo's, a report directory and a copy of an SDK.
const GENERATED_DIRECTORY_MARKERS: [&str; 4] = ["pyvenv.cfg", "CACHEDIR.TAG", ".tapgate-run", ".tapgate-sdk"];
const SUPPORT_FILE_NAMES: [&str; 2] = ["conftest.py", "__init__.py"];
/// What precedes the extension of type declarations and of configuration files.
const SUPPORT_FILE_SUFFIXES: [&str; 2] = [".d", ".config"];

pub struct SourceGlob<'a> {
    /// The longest literal directory, relative to the registry's directory.
    pub base: &'a Path,
    pattern: &'a str,
    text: &'a str,
}

impl<'a> SourceGlob<'a> {
    /// Returns `None` if the row's `source` has no glob syntax, exists as written, or is the output of `build`.
    pub fn from_row(row: &'a ScenarioConfig, suite_directory: &Path) -> Option<Self> {
        let text = row.source.as_ref()?.to_str()?;
        let exists = |path: &str| suite_directory.join(path).symlink_metadata().is_ok();
        if !text.contains(GLOB_CHARACTERS) || row.build.is_some() || exists(text) {
            return None;
        }
        // A directory such as `app/[id]/` is literal if it exists.
        let directories = text.match_indices('/').map(|(offset, _)| &text[..=offset]);
        let literal_directories = directories.take_while(|path| !path.contains(GLOB_CHARACTERS) || exists(path));
        let base = literal_directories.last().unwrap_or_default();
        Some(Self { base: Path::new(base), pattern: &text[base.len()..], text })
    }

    /// Returns the matching files for which `is_source` holds, sorted and relative to the registry's directory.
    pub fn list_files(&self, suite: &Suite, is_source: fn(&Path) -> bool) -> Result<Vec<PathBuf>, Diagnostic> {
        let glob = GlobBuilder::new(self.pattern).literal_separator(true).build();
        let matcher = glob.map_err(|error| Diagnostic::new(SOURCE_GLOB, error))?.compile_matcher();
        let directory = normalize_path(&suite.resolve_path(self.base));
        let explained_paths = suite.registry.unregistered.keys().map(|path| normalize_path(&suite.resolve_path(path)));
        let explained_paths: Vec<PathBuf> = explained_paths.collect();
        let is_explained =
            |entry: &DirEntry| entry.depth() > 0 && explained_paths.iter().any(|path| path == entry.path());
        let max_depth = if self.pattern.contains("**") { usize::MAX } else { self.pattern.split('/').count() };

        let mut files = Vec::new();
        let walk = WalkDir::new(&directory).follow_links(true).max_depth(max_depth).into_iter();
        for result in walk.filter_entry(|entry| is_authored(entry) && !is_explained(entry)) {
            let path = match result {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry.into_path(),
                Err(_) if !directory.exists() => break,
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                    // If the glob matches a dangling link, loading it reports the error.
                    Some(path) => path.to_owned(),
                    None => {
                        return Err(Diagnostic::new(SOURCE_GLOB, format!("cannot expand `{}`: {error}", self.text)));
                    }
                },
            };
            let relative_path = path.strip_prefix(&directory).expect("a walk stays below its root");
            if matcher.is_match(relative_path) && !is_support_file(&path) && is_source(&path) {
                let base = self.base.strip_prefix(".").unwrap_or(self.base);
                files.push(base.join(relative_path));
            }
        }
        if files.is_empty() {
            let message = format!("`{}` matches no test or scenario file", self.text);
            let help =
                "a glob is relative to the registry's directory; `*` stays within one directory, and `**` does not";
            return Err(Diagnostic::new(SOURCE_GLOB, message).with_help(help));
        }
        files.sort_unstable();
        Ok(files)
    }
}

pub fn is_package_directory(name: &OsStr) -> bool {
    PACKAGE_DIRECTORIES.iter().any(|package_directory| name == *package_directory)
}

/// Returns false for a hidden entry, installed packages and a generated directory, unless the walk starts there.
pub fn is_authored(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let has_marker = || GENERATED_DIRECTORY_MARKERS.iter().any(|marker| entry.path().join(marker).exists());
    let is_generated = || entry.file_type().is_dir() && (is_package_directory(name) || has_marker());
    entry.depth() == 0 || !(name.as_encoded_bytes().starts_with(b".") || is_generated())
}

fn is_support_file(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    SUPPORT_FILE_NAMES.iter().any(|name| path.ends_with(name))
        || SUPPORT_FILE_SUFFIXES.iter().any(|suffix| stem.ends_with(suffix))
}
