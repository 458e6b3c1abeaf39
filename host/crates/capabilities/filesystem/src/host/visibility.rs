//! Decides from its text whether a guest may see a host path.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use tapgate_capability::FileAccess;
use tapgate_config::Suite;

/// Version control metadata holds credentials and deleted files, and `.tapgate` holds the reports of other rows.
const HIDDEN_NAMES: [&str; 5] = [".git", ".hg", ".jj", ".svn", ".tapgate"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Hidden,
    /// A parent of a visible path. It lists only its visible entries.
    Ancestor,
    /// A root or a configuration file.
    Declared,
    UnderRoot,
}

pub struct VisibilityRules {
    access: FileAccess,
    /// The canonical paths of secrets and client keys. They stay hidden even if a row's `config` names one.
    secret_files: Vec<PathBuf>,
}

impl VisibilityRules {
    pub fn new(mut access: FileAccess, suite: &Suite) -> Self {
        // A configuration file can be a symbolic link, which must not expose a file in a hidden directory.
        let has_visible_path =
            |file: &PathBuf| access.roots.to_guest_path(file).is_some_and(|path| !path.iter().any(is_hidden_name));
        access.config_files.retain(has_visible_path);
        let paths = suite.registry.iterate_secret_files().map(|path| suite.resolve_path(path));
        Self { access, secret_files: paths.flat_map(|path| path.canonicalize()).collect() }
    }

    /// `path` is absolute and normalized.
    pub fn get_visibility(&self, path: &Path) -> Visibility {
        let roots = self.access.roots.directories();
        let iterate_declared_paths = || roots.iter().chain(&self.access.config_files);
        let is_under_root = |root: &PathBuf| path.strip_prefix(root).is_ok_and(|rest| !rest.iter().any(is_hidden_name));
        if self.secret_files.iter().any(|file| file == path) {
            Visibility::Hidden
        } else if iterate_declared_paths().any(|declared_path| declared_path == path) {
            Visibility::Declared
        } else if roots.iter().any(is_under_root) {
            Visibility::UnderRoot
        } else if path == self.access.roots.registry_directory()
            || iterate_declared_paths().any(|declared_path| declared_path.starts_with(path))
        {
            Visibility::Ancestor
        } else {
            Visibility::Hidden
        }
    }
}

/// It ignores case, since the host's filesystem may.
fn is_hidden_name(name: &OsStr) -> bool {
    HIDDEN_NAMES.iter().any(|hidden_name| name.eq_ignore_ascii_case(hidden_name))
}
