//! Relative paths, which keep a stamp valid in a copy of the checkout.

use std::path::{Component, Path, PathBuf};

/// Returns `path` relative to `base_directory`. Both must be absolute.
pub fn make_relative(base_directory: &Path, path: &Path) -> PathBuf {
    let common_count =
        base_directory.components().zip(path.components()).take_while(|(left, right)| left == right).count();
    let parents = base_directory.components().skip(common_count).map(|_| Component::ParentDir);
    parents.chain(path.components().skip(common_count)).collect()
}

/// Resolves only leading `..` components: `base_directory` is canonical, but `path` can contain symbolic links.
pub(crate) fn make_absolute(base_directory: &Path, path: &Path) -> PathBuf {
    let parent_count = path.components().take_while(|component| *component == Component::ParentDir).count();
    let ancestor = base_directory.ancestors().nth(parent_count).unwrap_or(Path::new("/"));
    ancestor.components().chain(path.components().skip(parent_count)).collect()
}
