//! The paths under which a test file sees the host's files. They are the same in every copy of the checkout.

use std::path::{Path, PathBuf};

use crate::source::{Roots, normalize_path};

/// The registry's directory, which is the guest's working directory.
pub const GUEST_PROJECT_DIRECTORY: &str = "/project";
pub const GUEST_TEMPORARY_DIRECTORY: &str = "/tmp";
/// A root outside the registry's directory is at `/external/INDEX/NAME`, where `INDEX` is its index in `roots`.
const GUEST_EXTERNAL_DIRECTORY: &str = "/external";

impl Roots {
    /// Returns each pair of a host directory and its guest directory.
    pub fn list_mounts(&self) -> impl Iterator<Item = (&Path, PathBuf)> {
        let roots = self.directories().iter().enumerate();
        let external_roots = roots.filter(|(_, root)| !root.starts_with(self.registry_directory()));
        let external_mounts = external_roots.map(|(index, root)| {
            let parent = Path::new(GUEST_EXTERNAL_DIRECTORY).join(index.to_string());
            (root.as_path(), parent.join(root.file_name().unwrap_or_default()))
        });
        [(self.registry_directory(), GUEST_PROJECT_DIRECTORY.into())].into_iter().chain(external_mounts)
    }

    /// Returns `None` if `canonical_path` is under neither the registry's directory nor a root.
    pub fn to_guest_path(&self, canonical_path: &Path) -> Option<PathBuf> {
        self.list_mounts().find_map(|(host, guest)| replace_prefix(canonical_path, host, &guest))
    }

    /// The inverse of `to_guest_path`. It does not verify that the guest may read the result.
    pub fn to_host_path(&self, guest_path: &Path) -> Option<PathBuf> {
        let path = normalize_path(&Path::new(GUEST_PROJECT_DIRECTORY).join(guest_path));
        self.list_mounts().find_map(|(host, guest)| replace_prefix(&path, &guest, host))
    }
}

fn replace_prefix(path: &Path, old_prefix: &Path, new_prefix: &Path) -> Option<PathBuf> {
    Some(new_prefix.components().chain(path.strip_prefix(old_prefix).ok()?.components()).collect())
}
