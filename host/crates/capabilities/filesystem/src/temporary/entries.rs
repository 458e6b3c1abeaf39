//! Reads and changes the directories in `/tmp`.

use std::collections::BTreeMap;

use super::inodes::{Content, ROOT_INODE, TemporaryDirectory};
use crate::node::{DescriptorType, DirectoryEntry, ErrorCode, FileResult, InodeId};

impl TemporaryDirectory {
    pub fn find_entry(&self, directory: InodeId, name: &str) -> FileResult<Option<InodeId>> {
        Ok(self.get_entries(directory)?.get(name).copied())
    }

    pub fn list_entries(&self, directory: InodeId) -> FileResult<Vec<DirectoryEntry>> {
        let entries = self.get_entries(directory)?.iter();
        Ok(entries.map(|(name, id)| DirectoryEntry { type_: self.get_type(*id), name: name.clone() }).collect())
    }

    /// Returns `None` for `/tmp` itself.
    pub fn get_parent(&self, directory: InodeId) -> FileResult<Option<InodeId>> {
        self.get_entries(directory)?;
        Ok((directory != ROOT_INODE).then(|| self.get_inode(directory).parent))
    }

    /// `directory` has no entry `name`.
    pub fn create_entry(&mut self, directory: InodeId, name: &str, content: Content) -> FileResult<InodeId> {
        self.check_capacity(content.get_size(), 1)?;
        let id = self.insert_inode(content);
        self.attach_entry(directory, name, id);
        Ok(id)
    }

    /// `directory` has no entry `name`.
    pub fn create_hard_link(&mut self, directory: InodeId, name: &str, id: InodeId) -> FileResult<()> {
        if self.get_type(id) == DescriptorType::Directory {
            return Err(ErrorCode::NotPermitted);
        }
        self.check_capacity(0, 1)?;
        self.attach_entry(directory, name, id);
        Ok(())
    }

    /// Removes an empty directory if `expects_directory`, and otherwise a file or a link.
    pub fn remove_entry(&mut self, directory: InodeId, name: &str, expects_directory: bool) -> FileResult<()> {
        let id = self.find_entry(directory, name)?.ok_or(ErrorCode::NoEntry)?;
        match &self.get_inode(id).content {
            Content::Directory(_) if !expects_directory => return Err(ErrorCode::IsDirectory),
            Content::Directory(entries) if !entries.is_empty() => return Err(ErrorCode::NotEmpty),
            Content::File(_) | Content::Link(_) if expects_directory => return Err(ErrorCode::NotDirectory),
            _ => {}
        }
        self.detach_entry(directory, name, id);
        self.free_if_unreferenced(id);
        Ok(())
    }

    /// Each argument is a directory and a name. An entry at `target` is replaced.
    pub fn rename_entry(&mut self, source: (InodeId, &str), target: (InodeId, &str)) -> FileResult<()> {
        let id = self.find_entry(source.0, source.1)?.ok_or(ErrorCode::NoEntry)?;
        let replaced_id = self.find_entry(target.0, target.1)?;
        if replaced_id == Some(id) {
            return Ok(());
        }
        let is_directory = self.get_type(id) == DescriptorType::Directory;
        let mut ancestors = std::iter::successors(Some(target.0), |id| self.get_parent(*id).ok()?);
        if is_directory && ancestors.any(|ancestor| ancestor == id) {
            return Err(ErrorCode::Invalid);
        }
        if replaced_id.is_some() {
            self.remove_entry(target.0, target.1, is_directory)?;
        }
        self.detach_entry(source.0, source.1, id);
        self.attach_entry(target.0, target.1, id);
        Ok(())
    }

    /// A directory that was removed while it was open accepts no further operation.
    fn get_entries(&self, directory: InodeId) -> FileResult<&BTreeMap<String, InodeId>> {
        let inode = self.get_inode(directory);
        match &inode.content {
            Content::Directory(_) if inode.link_count == 0 => Err(ErrorCode::NoEntry),
            Content::Directory(entries) => Ok(entries),
            Content::File(_) | Content::Link(_) => Err(ErrorCode::NotDirectory),
        }
    }

    fn attach_entry(&mut self, directory: InodeId, name: &str, id: InodeId) {
        if let Content::Directory(entries) = &mut self.get_inode_mut(directory).content {
            entries.insert(name.into(), id);
        }
        self.entry_count += 1;
        self.mark_modified(directory);
        let inode = self.get_inode_mut(id);
        inode.link_count += 1;
        inode.parent = directory;
    }

    fn detach_entry(&mut self, directory: InodeId, name: &str, id: InodeId) {
        if let Content::Directory(entries) = &mut self.get_inode_mut(directory).content {
            entries.remove(name);
        }
        self.entry_count -= 1;
        self.mark_modified(directory);
        self.get_inode_mut(id).link_count -= 1;
    }
}
