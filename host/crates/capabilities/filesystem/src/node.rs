//! The types that all parts of the virtual filesystem share. They are those of WASI where it has one.

use std::path::PathBuf;
use std::time::Duration;

pub use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorType, DirectoryEntry, ErrorCode};

use crate::host::{HostEntry, HostEntryKind};

pub type FileResult<T> = Result<T, ErrorCode>;

/// Identifies a file, a directory or a link in `/tmp`. It is never reused.
pub type InodeId = u64;

/// Each path is an absolute guest path without symbolic links in its parents.
#[derive(Debug, Clone)]
pub enum Node {
    /// A parent of a mount point, such as `/` or `/dev`.
    Virtual(PathBuf),
    Host(PathBuf, HostEntry),
    Temporary(InodeId),
    NullDevice,
}

impl Node {
    pub fn create_root() -> Self {
        Self::Virtual("/".into())
    }

    /// Only `/tmp` is writable.
    pub fn get_writable_inode(&self) -> FileResult<InodeId> {
        match self {
            Self::Temporary(id) => Ok(*id),
            Self::Virtual(_) | Self::Host(..) | Self::NullDevice => Err(ErrorCode::ReadOnly),
        }
    }
}

/// The times are durations since the Unix epoch.
#[derive(Debug, Clone, Copy)]
pub struct Metadata {
    pub size: u64,
    pub link_count: u64,
    pub access_time: Duration,
    pub modification_time: Duration,
    pub change_time: Duration,
}

impl Metadata {
    pub fn new(size: u64, time: Duration) -> Self {
        Self { size, link_count: 1, access_time: time, modification_time: time, change_time: time }
    }
}

pub fn get_host_entry_type(kind: &HostEntryKind) -> DescriptorType {
    match kind {
        HostEntryKind::Directory => DescriptorType::Directory,
        HostEntryKind::File => DescriptorType::RegularFile,
        HostEntryKind::Link(_) => DescriptorType::SymbolicLink,
        HostEntryKind::Special => DescriptorType::Unknown,
    }
}
