//! Resolves a guest's path one component at a time, so that `..` and links cannot leave the virtual filesystem.

use crate::filesystem::Filesystem;
use crate::limits::{MAX_FOLLOWED_LINKS, MAX_NAME_BYTES, MAX_PATH_BYTES};
use crate::node::{DescriptorType, ErrorCode, FileResult, InodeId, Node};

/// What to do if the last component of a path is a symbolic link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FinalLink {
    Follow,
    Keep,
}

pub struct ResolvedPath {
    directory: Node,
    /// The last component, which can be `.` or `..`.
    name: String,
    pub node: Option<Node>,
}

impl ResolvedPath {
    /// Returns the directory and the name of the entry, which must be in `/tmp`.
    pub fn get_writable_entry(&self) -> FileResult<(InodeId, &str)> {
        let directory = self.directory.get_writable_inode()?;
        if matches!(&*self.name, "." | "..") { Err(ErrorCode::Invalid) } else { Ok((directory, &self.name)) }
    }

    /// Like `get_writable_entry`, for an entry that must not exist.
    pub fn get_vacant_entry(&self) -> FileResult<(InodeId, &str)> {
        if self.node.is_some() { Err(ErrorCode::Exist) } else { self.get_writable_entry() }
    }

    pub fn get_node(&self) -> FileResult<&Node> {
        self.node.as_ref().ok_or(ErrorCode::NoEntry)
    }
}

impl Filesystem {
    /// Only the last component of `path` may be absent.
    pub async fn resolve_path(&self, start: &Node, path: &str, final_link: FinalLink) -> FileResult<ResolvedPath> {
        validate_path(path)?;
        let requires_directory = path.ends_with('/');
        let follows_final_link = final_link == FinalLink::Follow || requires_directory;
        let mut directory = start.clone();
        // The next component is last.
        let mut pending_names = Vec::new();
        let mut link_count = 0;
        push_components(path, &mut directory, &mut pending_names);
        while let Some(name) = pending_names.pop() {
            let node = self.resolve_component(&directory, &name).await?;
            let is_last = pending_names.is_empty();
            let target = node.as_ref().and_then(|node| self.get_link_target(node));
            if let Some(target) = target.filter(|_| !is_last || follows_final_link) {
                link_count += 1;
                if link_count > MAX_FOLLOWED_LINKS {
                    return Err(ErrorCode::Loop);
                }
                push_components(&target, &mut directory, &mut pending_names);
            } else if !is_last {
                directory = node.ok_or(ErrorCode::NoEntry)?;
            } else if requires_directory && node.as_ref().is_some_and(|node| !self.is_directory(node)) {
                return Err(ErrorCode::NotDirectory);
            } else {
                return Ok(ResolvedPath { directory, name, node });
            }
        }
        Err(ErrorCode::NoEntry)
    }

    pub async fn resolve_node(&self, start: &Node, path: &str, final_link: FinalLink) -> FileResult<Node> {
        self.resolve_path(start, path, final_link).await?.node.ok_or(ErrorCode::NoEntry)
    }

    pub fn is_directory(&self, node: &Node) -> bool {
        self.get_type(node) == DescriptorType::Directory
    }

    async fn resolve_component(&self, directory: &Node, name: &str) -> FileResult<Option<Node>> {
        match name {
            _ if !self.is_directory(directory) => Err(ErrorCode::NotDirectory),
            _ if name.len() > MAX_NAME_BYTES => Err(ErrorCode::NameTooLong),
            "." => Ok(Some(directory.clone())),
            ".." => self.find_parent(directory).await,
            _ => self.find_child(directory, name).await,
        }
    }
}

pub fn validate_path(path: &str) -> FileResult<()> {
    match path.len() {
        0 => Err(ErrorCode::NoEntry),
        MAX_PATH_BYTES.. => Err(ErrorCode::NameTooLong),
        _ if path.contains('\0') => Err(ErrorCode::Invalid),
        _ => Ok(()),
    }
}

fn push_components(path: &str, directory: &mut Node, pending_names: &mut Vec<String>) {
    pending_names.extend(path.rsplit('/').filter(|name| !name.is_empty()).map(String::from));
    if path.starts_with('/') {
        *directory = Node::create_root();
        // The path `/` has no other component.
        pending_names.push(".".into());
    }
}
