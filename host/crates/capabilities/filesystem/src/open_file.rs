//! An open file or directory.

use std::sync::Arc;

use bytes::Bytes;
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, OpenFlags};

use crate::filesystem::Filesystem;
use crate::host::{FileContents, HostEntry, HostEntryKind, ReadFile};
use crate::node::{DescriptorType, ErrorCode, FileResult, Metadata, Node};
use crate::resolution::FinalLink;
use crate::temporary::Content;

/// It keeps a file in `/tmp` alive after the file's last link is removed.
pub struct OpenFile {
    pub filesystem: Arc<Filesystem>,
    pub node: Node,
    pub flags: DescriptorFlags,
    /// A host file is read and redacted as a whole when it is opened, so no secret can span two reads.
    host_contents: Option<FileContents>,
}

impl OpenFile {
    pub fn open_root(filesystem: Arc<Filesystem>) -> Self {
        let flags = DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY;
        Self { filesystem, node: Node::create_root(), flags, host_contents: None }
    }

    /// Opens `path` relative to this directory.
    pub async fn open_path(
        &self,
        path: &str,
        final_link: FinalLink,
        open_flags: OpenFlags,
        flags: DescriptorFlags,
    ) -> FileResult<Self> {
        let filesystem = &self.filesystem;
        let is_exclusive = open_flags.contains(OpenFlags::CREATE | OpenFlags::EXCLUSIVE);
        let can_create = open_flags.contains(OpenFlags::CREATE) && !open_flags.contains(OpenFlags::DIRECTORY);
        let truncates = open_flags.contains(OpenFlags::TRUNCATE);
        let writes = truncates || flags.contains(DescriptorFlags::WRITE);

        let final_link = if is_exclusive { FinalLink::Keep } else { final_link };
        let resolved_path = filesystem.resolve_path(&self.node, path, final_link).await?;
        let node = match &resolved_path.node {
            Some(_) if is_exclusive => return Err(ErrorCode::Exist),
            Some(node) => node.clone(),
            None if !can_create => return Err(ErrorCode::NoEntry),
            None if path.ends_with('/') => return Err(ErrorCode::IsDirectory),
            None => filesystem.create_entry(&resolved_path, Content::File(Vec::new()))?,
        };
        match filesystem.get_type(&node) {
            DescriptorType::SymbolicLink => return Err(ErrorCode::Loop),
            DescriptorType::Directory if writes || can_create => return Err(ErrorCode::IsDirectory),
            DescriptorType::Directory => {}
            _ if open_flags.contains(OpenFlags::DIRECTORY) => return Err(ErrorCode::NotDirectory),
            DescriptorType::Unknown => return Err(ErrorCode::Access),
            _ => {}
        }

        let mut host_contents = None;
        match &node {
            Node::Host(..) if writes => return Err(ErrorCode::ReadOnly),
            Node::Host(path, HostEntry { kind: HostEntryKind::File, .. }) => {
                host_contents = Some(filesystem.execute_host_operation(ReadFile(path)).await?);
            }
            Node::Temporary(id) => {
                let mut temporary = filesystem.temporary.lock();
                if truncates {
                    temporary.resize_file(*id, 0)?;
                }
                temporary.open_inode(*id);
            }
            Node::Virtual(_) | Node::Host(..) | Node::NullDevice => {}
        }
        Ok(Self { filesystem: filesystem.clone(), node, flags, host_contents })
    }

    pub async fn get_metadata(&self) -> FileResult<Metadata> {
        match (&self.node, &self.host_contents) {
            (Node::Host(_, entry), Some(contents)) => {
                Ok(Metadata::new(contents.bytes.len() as u64, entry.modification_time))
            }
            (node, _) => self.filesystem.get_metadata(node).await,
        }
    }

    /// Verifies that this is a file that was opened with `access`.
    pub fn check_access(&self, access: DescriptorFlags) -> FileResult<()> {
        if self.filesystem.is_directory(&self.node) {
            Err(ErrorCode::IsDirectory)
        } else if self.flags.contains(access) {
            Ok(())
        } else {
            Err(ErrorCode::BadDescriptor)
        }
    }

    /// Returns fewer than `max_length` bytes only at the end of the file.
    pub fn read_bytes(&self, offset: u64, max_length: u64) -> FileResult<Bytes> {
        self.check_access(DescriptorFlags::READ)?;
        let clamp_range = |size: usize| {
            let clamp_offset = |offset: u64| offset.min(size as u64) as usize;
            clamp_offset(offset)..clamp_offset(offset.saturating_add(max_length))
        };
        match (&self.node, &self.host_contents) {
            (_, Some(contents)) => Ok(contents.bytes.slice(clamp_range(contents.bytes.len()))),
            (Node::Temporary(id), None) => {
                let temporary = self.filesystem.temporary.lock();
                let contents = temporary.get_file_contents(*id)?;
                Ok(Bytes::copy_from_slice(&contents[clamp_range(contents.len())]))
            }
            (_, None) => Ok(Bytes::new()),
        }
    }

    /// Appends if `offset` is `None`.
    pub fn write_bytes(&self, offset: Option<u64>, bytes: &[u8]) -> FileResult<()> {
        self.check_access(DescriptorFlags::WRITE)?;
        match &self.node {
            Node::NullDevice => Ok(()),
            node => self.filesystem.temporary.lock().write_file(node.get_writable_inode()?, offset, bytes),
        }
    }

    pub fn set_size(&self, size: u64) -> FileResult<()> {
        self.check_access(DescriptorFlags::WRITE)?;
        match &self.node {
            Node::NullDevice => Ok(()),
            node => self.filesystem.temporary.lock().resize_file(node.get_writable_inode()?, size).map(drop),
        }
    }
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        if let Node::Temporary(id) = self.node {
            self.filesystem.temporary.lock().close_inode(id);
        }
    }
}
