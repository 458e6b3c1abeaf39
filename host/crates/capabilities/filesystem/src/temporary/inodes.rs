//! The inode table of `/tmp`, with its reference counts and its limits.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use tapgate_capability::CaseContext;
use tapgate_config::Size;
use tapgate_config::limits::{MAX_TEMPORARY_BYTES, MAX_TEMPORARY_ENTRIES};

use crate::node::{DescriptorType, ErrorCode, FileResult, InodeId, Metadata};

pub const ROOT_INODE: InodeId = 0;

pub enum Content {
    File(Vec<u8>),
    Directory(BTreeMap<String, InodeId>),
    Link(String),
}

impl Content {
    pub(super) fn get_size(&self) -> u64 {
        match self {
            Self::File(bytes) => bytes.len() as u64,
            Self::Directory(_) => 0,
            Self::Link(target) => target.len() as u64,
        }
    }
}

pub(super) struct Inode {
    pub content: Content,
    /// The directory that last received a link to this inode. A directory has only one link.
    pub parent: InodeId,
    pub link_count: u64,
    open_count: usize,
    access_time: Duration,
    modification_time: Duration,
    change_time: Duration,
}

/// Every `InodeId` argument is linked or open.
pub struct TemporaryDirectory {
    case: Arc<CaseContext>,
    inodes: HashMap<InodeId, Inode>,
    next_id: InodeId,
    pub(super) byte_count: u64,
    pub(super) entry_count: usize,
}

impl TemporaryDirectory {
    pub fn new(case: Arc<CaseContext>) -> Self {
        let mut directory = Self { case, inodes: HashMap::new(), next_id: ROOT_INODE, byte_count: 0, entry_count: 0 };
        let root = directory.insert_inode(Content::Directory(BTreeMap::new()));
        directory.get_inode_mut(root).link_count = 1;
        directory
    }

    pub fn get_type(&self, id: InodeId) -> DescriptorType {
        match self.get_inode(id).content {
            Content::File(_) => DescriptorType::RegularFile,
            Content::Directory(_) => DescriptorType::Directory,
            Content::Link(_) => DescriptorType::SymbolicLink,
        }
    }

    pub fn get_metadata(&self, id: InodeId) -> Metadata {
        let Inode { ref content, link_count, access_time, modification_time, change_time, .. } = *self.get_inode(id);
        Metadata { size: content.get_size(), link_count, access_time, modification_time, change_time }
    }

    pub fn get_link_target(&self, id: InodeId) -> Option<String> {
        if let Content::Link(target) = &self.get_inode(id).content { Some(target.clone()) } else { None }
    }

    /// A time that is `None` stays as it is.
    pub fn set_times(&mut self, id: InodeId, access_time: Option<Duration>, modification_time: Option<Duration>) {
        let current_time = self.get_current_time();
        let inode = self.get_inode_mut(id);
        inode.access_time = access_time.unwrap_or(inode.access_time);
        inode.modification_time = modification_time.unwrap_or(inode.modification_time);
        inode.change_time = current_time;
    }

    pub fn get_current_time(&self) -> Duration {
        self.case.clock.get_wall_time().duration_since(UNIX_EPOCH).unwrap_or_default()
    }

    pub fn open_inode(&mut self, id: InodeId) {
        self.get_inode_mut(id).open_count += 1;
    }

    pub fn close_inode(&mut self, id: InodeId) {
        self.get_inode_mut(id).open_count -= 1;
        self.free_if_unreferenced(id);
    }

    pub(super) fn get_inode(&self, id: InodeId) -> &Inode {
        &self.inodes[&id]
    }

    pub(super) fn get_inode_mut(&mut self, id: InodeId) -> &mut Inode {
        self.inodes.get_mut(&id).expect("the inode is linked or open")
    }

    /// The caller must link the new inode.
    pub(super) fn insert_inode(&mut self, content: Content) -> InodeId {
        let id = self.next_id;
        let time = self.get_current_time();
        self.next_id += 1;
        self.byte_count += content.get_size();
        let inode = Inode {
            content,
            parent: ROOT_INODE,
            link_count: 0,
            open_count: 0,
            access_time: time,
            modification_time: time,
            change_time: time,
        };
        self.inodes.insert(id, inode);
        id
    }

    pub(super) fn mark_modified(&mut self, id: InodeId) {
        self.set_times(id, None, Some(self.get_current_time()));
    }

    pub(super) fn free_if_unreferenced(&mut self, id: InodeId) {
        let inode = self.get_inode(id);
        if inode.link_count == 0 && inode.open_count == 0 {
            self.byte_count -= inode.content.get_size();
            self.inodes.remove(&id);
        }
    }

    /// Exceeding a limit fails the case, even if the guest handles the error.
    pub(super) fn check_capacity(&self, added_byte_count: u64, added_entry_count: usize) -> FileResult<()> {
        let limit = if self.byte_count.saturating_add(added_byte_count) > MAX_TEMPORARY_BYTES {
            Size(MAX_TEMPORARY_BYTES).to_string()
        } else if self.entry_count + added_entry_count > MAX_TEMPORARY_ENTRIES {
            format!("{MAX_TEMPORARY_ENTRIES} entries")
        } else {
            return Ok(());
        };
        self.case.recorder.record_limit_error(format_args!("the temporary directory exceeded its limit of {limit}"));
        Err(ErrorCode::InsufficientSpace)
    }
}
