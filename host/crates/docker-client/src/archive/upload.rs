//! An archive for a container, built in memory.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bollard::query_parameters::UploadToContainerOptions;
use tapgate_config::{Size, limits};
use tar::{EntryType, Header};
use walkdir::WalkDir;

use crate::container::EngineContainer;
use crate::error::{EngineError, EngineErrorKind};

const MAX_UPLOAD_BYTES: u64 = limits::MAX_OUTPUT_DIRECTORY_BYTES;

/// The default is root.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct FileOwner {
    pub uid: u64,
    pub gid: u64,
}

/// Files to copy into a container. Their paths are absolute paths in the container.
pub struct Upload {
    tar: tar::Builder<Vec<u8>>,
    mtime: u64,
    /// The owner of the entries that are added next.
    pub owner: FileOwner,
}

impl EngineContainer {
    pub async fn upload_archive(&self, upload: Upload) -> Result<(), EngineError> {
        if upload.tar.get_ref().is_empty() {
            return Ok(());
        }
        let options = UploadToContainerOptions {
            path: "/".into(),
            no_overwrite_dir_non_dir: Some("true".into()),
            copy_uidgid: None,
        };
        let body = bollard::body_full(upload.into_bytes()?.into());
        self.send_request("copy files into", self.engine.api.upload_to_container(&self.id, Some(options), body)).await
    }
}

impl Upload {
    /// `mtime` is the modification time of every entry, in seconds since the Unix epoch.
    pub fn new(mtime: u64) -> Self {
        Self { tar: tar::Builder::new(Vec::new()), mtime, owner: FileOwner::default() }
    }

    pub fn add_file(&mut self, path: impl AsRef<Path>, mode: u32, contents: &[u8]) -> Result<(), EngineError> {
        self.add_entry(path.as_ref(), EntryType::Regular, mode, contents)
    }

    pub fn add_directory(&mut self, path: impl AsRef<Path>, mode: u32) -> Result<(), EngineError> {
        self.add_entry(path.as_ref(), EntryType::Directory, mode, &[])
    }

    /// Adds a writable copy of the file or directory `source`. Symbolic links inside it are copied as links,
    /// so they expose nothing of the host. Sockets and devices are skipped.
    pub fn add_tree<E: From<EngineError>>(
        &mut self,
        target: &str,
        source: &Path,
        read_file: impl Fn(&Path) -> Result<Vec<u8>, E>,
    ) -> Result<(), E> {
        let convert_error = |error: io::Error| {
            EngineErrorKind::Failed.with_message(error).with_action(format_args!("copy to {target}"))
        };
        self.add_tree_entry(target.as_ref(), source, source.metadata().map_err(convert_error)?, &read_file)?;
        for entry in WalkDir::new(source).min_depth(1) {
            let entry = entry.map_err(|error| convert_error(error.into()))?;
            let relative_path = entry.path().strip_prefix(source).expect("a walk stays below its root");
            let metadata = entry.path().symlink_metadata().map_err(convert_error)?;
            self.add_tree_entry(&Path::new(target).join(relative_path), entry.path(), metadata, &read_file)?;
        }
        Ok(())
    }

    pub(crate) fn into_bytes(self) -> Result<Vec<u8>, EngineError> {
        self.tar.into_inner().map_err(|error| EngineErrorKind::Failed.with_message(error))
    }

    fn add_tree_entry<E: From<EngineError>>(
        &mut self,
        path: &Path,
        source: &Path,
        metadata: Metadata,
        read_file: &impl Fn(&Path) -> Result<Vec<u8>, E>,
    ) -> Result<(), E> {
        let mode = metadata.mode() & 0o777;
        if metadata.is_dir() {
            self.add_directory(path, mode | 0o700)?;
        } else if metadata.is_file() {
            self.check_capacity(metadata.len())?;
            self.add_file(path, mode | 0o600, &read_file(source)?)?;
        } else if metadata.is_symlink() {
            let mut header = self.create_header(EntryType::Symlink, 0o777, 0);
            source
                .read_link()
                .and_then(|link_target| self.tar.append_link(&mut header, strip_root(path), link_target))
                .map_err(|error| create_path_error(path, error))?;
        }
        Ok(())
    }

    fn add_entry(&mut self, path: &Path, kind: EntryType, mode: u32, contents: &[u8]) -> Result<(), EngineError> {
        self.check_capacity(contents.len() as u64)?;
        let mut header = self.create_header(kind, mode, contents.len());
        self.tar.append_data(&mut header, strip_root(path), contents).map_err(|error| create_path_error(path, error))
    }

    fn check_capacity(&self, byte_count: u64) -> Result<(), EngineError> {
        if self.tar.get_ref().len() as u64 + byte_count > MAX_UPLOAD_BYTES {
            let message = format!("at most {} is copied into a container; mount it read-only", Size(MAX_UPLOAD_BYTES));
            return Err(EngineErrorKind::Failed.with_message(message));
        }
        Ok(())
    }

    fn create_header(&self, kind: EntryType, mode: u32, size: usize) -> Header {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_mode(mode & 0o777);
        header.set_size(size as u64);
        header.set_mtime(self.mtime);
        header.set_uid(self.owner.uid);
        header.set_gid(self.owner.gid);
        header
    }
}

fn strip_root(path: &Path) -> &Path {
    path.strip_prefix("/").unwrap_or(path)
}

fn create_path_error(path: &Path, error: io::Error) -> EngineError {
    EngineErrorKind::Invalid.with_message(error).with_action(format_args!("copy to {}", path.display()))
}
