//! Reads and writes the files in `/tmp`.

use super::inodes::{Content, TemporaryDirectory};
use crate::node::{ErrorCode, FileResult, InodeId};

impl TemporaryDirectory {
    pub fn get_file_contents(&self, id: InodeId) -> FileResult<&[u8]> {
        match &self.get_inode(id).content {
            Content::File(bytes) => Ok(bytes),
            Content::Directory(_) | Content::Link(_) => Err(ErrorCode::IsDirectory),
        }
    }

    /// Appends if `offset` is `None`. A gap before `offset` is filled with zeros.
    pub fn write_file(&mut self, id: InodeId, offset: Option<u64>, bytes: &[u8]) -> FileResult<()> {
        let size = self.get_file_contents(id)?.len() as u64;
        if bytes.is_empty() {
            return Ok(());
        }
        let offset = offset.unwrap_or(size);
        let contents = self.resize_file(id, size.max(offset.saturating_add(bytes.len() as u64)))?;
        contents[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    /// Returns the resized contents.
    pub fn resize_file(&mut self, id: InodeId, size: u64) -> FileResult<&mut [u8]> {
        let old_size = self.get_file_contents(id)?.len() as u64;
        self.check_capacity(size.saturating_sub(old_size), 0)?;
        self.byte_count = self.byte_count - old_size + size;
        self.mark_modified(id);
        let Content::File(bytes) = &mut self.get_inode_mut(id).content else { return Err(ErrorCode::IsDirectory) };
        bytes.resize(size as usize, 0);
        // The limit counts lengths, so a truncated file must release its capacity.
        if size < old_size {
            bytes.shrink_to_fit();
        }
        Ok(bytes)
    }
}
