//! Atomic file writes: a full disk or a crash leaves the destination as it was.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Contents in a temporary file beside their destination. Dropping it discards them.
pub struct StagedFile {
    file: NamedTempFile,
    destination: PathBuf,
}

impl StagedFile {
    /// Creates missing parent directories. An existing `path` keeps its permissions, and a symbolic
    /// link keeps pointing to its target.
    pub fn new(path: &Path, contents: &[u8]) -> io::Result<Self> {
        let destination = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let directory = destination.parent().unwrap_or(&destination);
        fs::create_dir_all(directory)?;
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(directory)?;
        if let Ok(metadata) = destination.metadata() {
            // Only root can change the owner, and only root is likely to be another user.
            let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file_mut().write_all(contents)?;
        Ok(Self { file, destination })
    }

    pub fn replace_destination(self) -> io::Result<()> {
        if self.destination.exists() {
            // Some file systems report a full disk only here.
            self.file.as_file().sync_data()?;
        }
        self.file.persist(self.destination)?;
        Ok(())
    }

    /// Fails if the destination exists.
    pub fn create_destination(self) -> io::Result<()> {
        self.file.persist_noclobber(self.destination)?;
        Ok(())
    }
}
