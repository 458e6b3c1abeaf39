//! File access that is confined to one directory, for untrusted paths.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path};

use cap_std::fs::{Dir, File, OpenOptions, OpenOptionsExt};
use rustix::fs::OFlags;

use crate::units::Size;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it leads out of the directory")]
    Escapes,
    #[error("there is no such file")]
    Missing,
    #[error("it is over {0}")]
    TooLarge(Size),
    #[error(transparent)]
    Other(io::Error),
}

impl From<io::Error> for FileError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Self::Missing,
            // The error that cap-std creates for a path outside the directory has no OS error code.
            ErrorKind::PermissionDenied if error.raw_os_error().is_none() => Self::Escapes,
            _ => Self::Other(error),
        }
    }
}

pub fn read_file(root: &Path, path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let file = open_regular_file(&open_root(root, path)?, path, OpenOptions::new().read(true))?;
    let check_size =
        |size: u64| if size > max_bytes { Err(FileError::TooLarge(Size(max_bytes))) } else { Ok(size as usize) };
    let mut bytes = Vec::with_capacity(check_size(file.metadata()?.len())? + 1);
    // The file may have grown since its metadata was read.
    check_size(file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes)? as u64)?;
    Ok(bytes)
}

/// Creates `root` and the file's parent directories if they do not exist.
pub fn write_file(root: &Path, path: &Path, contents: &[u8]) -> Result<(), FileError> {
    std::fs::create_dir_all(root)?;
    let directory = open_root(root, path)?;
    directory.create_dir_all(path.parent().unwrap_or(path))?;
    Ok(open_regular_file(&directory, path, OpenOptions::new().write(true).create(true).truncate(true))?
        .write_all(contents)?)
}

/// Returns whether a directory entry exists at `path`. A dangling symbolic link counts.
pub fn has_entry(root: &Path, path: &Path) -> Result<bool, FileError> {
    match open_root(root, path).and_then(|directory| Ok(directory.symlink_metadata(path)?)) {
        Err(FileError::Missing) => Ok(false),
        result => result.map(|_| true),
    }
}

/// Checks `path` lexically first, so that the error for an escaping path does not reveal which files exist.
fn open_root(root: &Path, path: &Path) -> Result<Dir, FileError> {
    let update_depth = |depth: usize, component| match component {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::RootDir | Component::Prefix(_) => None,
    };
    path.components().try_fold(0, update_depth).ok_or(FileError::Escapes)?;
    Ok(Dir::open_ambient_dir(root, cap_std::ambient_authority())?)
}

/// Opens with `O_NONBLOCK`, because opening a FIFO would otherwise block the host.
fn open_regular_file(directory: &Dir, path: &Path, options: &mut OpenOptions) -> Result<File, FileError> {
    let file = directory.open_with(path, options.custom_flags(OFlags::NONBLOCK.bits() as i32))?;
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        Err(FileError::Other(io::Error::other("it is not a regular file")))
    }
}
