//! The read-only part of the virtual filesystem, which the host's files back.

mod cache;
mod entry;
mod no_follow;
mod operations;
mod tree;
mod visibility;

pub use cache::ContentCache;
pub use entry::{HostEntry, HostEntryKind};
pub use operations::{FileContents, GetFileSize, ListDirectory, LookUpEntry, ReadFile};
pub use tree::HostTree;
