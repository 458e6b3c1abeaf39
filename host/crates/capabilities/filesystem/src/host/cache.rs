//! The redacted contents of files, which the instances of one run share.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::limits::MAX_CACHED_BYTES;

/// Identifies a file's contents. Any write changes the status change time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileVersion {
    device: u64,
    inode: u64,
    size: u64,
    change_time: (i64, i64),
}

impl From<&Metadata> for FileVersion {
    fn from(metadata: &Metadata) -> Self {
        let change_time = (metadata.ctime(), metadata.ctime_nsec());
        Self { device: metadata.dev(), inode: metadata.ino(), size: metadata.len(), change_time }
    }
}

#[derive(Default)]
pub struct ContentCache(Mutex<CacheState>);

#[derive(Default)]
struct CacheState {
    contents: HashMap<FileVersion, Bytes>,
    byte_count: usize,
}

impl ContentCache {
    pub fn get_contents(&self, version: FileVersion) -> Option<Bytes> {
        self.0.lock().contents.get(&version).cloned()
    }

    /// A full cache is emptied.
    pub fn insert_contents(&self, version: FileVersion, contents: Bytes) {
        let byte_count = contents.len() + size_of::<(FileVersion, Bytes)>();
        if byte_count > MAX_CACHED_BYTES {
            return;
        }
        let mut state = self.0.lock();
        if state.byte_count + byte_count > MAX_CACHED_BYTES {
            *state = CacheState::default();
        }
        state.byte_count += byte_count;
        state.contents.insert(version, contents);
    }
}
