//! Reads files of a suite, in which any path can be a FIFO or a symbolic link to a device.

use std::path::{Path, PathBuf};
use std::{fs, io};

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};

use crate::nesting;

/// Compiling a file takes about sixty times its size in memory.
pub const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_MANIFEST_DEPTH: usize = 100;
/// The estimate of the depth counts the words of a comment, and a tsconfig.json can have long comments.
const MAX_TSCONFIG_DEPTH: usize = 1_000;

pub fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it must be a regular file of at most {} MiB", MAX_FILE_BYTES >> 20)));
    }
    fs::read(path)
}

/// The resolver reads only package.json and tsconfig.json files through this, and ignores one that cannot be read.
pub struct ManifestFileSystem;

impl FileSystem for ManifestFileSystem {
    fn new() -> Self {
        Self
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = read_regular_file(path)?;
        let max_depth = if path.ends_with("package.json") { MAX_MANIFEST_DEPTH } else { MAX_TSCONFIG_DEPTH };
        match nesting::find_excess_depth(&bytes, max_depth) {
            Some(_) => Err(io::Error::other(format!("it nests more than {max_depth} levels deep"))),
            None => Ok(bytes),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        FileSystemOs::validate_string(self.read(path)?)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystemOs::metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystemOs::symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }
}
