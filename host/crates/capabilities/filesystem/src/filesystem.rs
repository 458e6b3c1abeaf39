//! The directory tree that one instance sees, and the queries on its nodes.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_capability::{CaseContext, Operation, OperationError};
use tapgate_config::GUEST_TEMPORARY_DIRECTORY;
use tapgate_diagnostics::HostErrorCode;

use crate::host::{GetFileSize, HostEntry, HostEntryKind, HostTree, ListDirectory, LookUpEntry};
use crate::limits::MAX_CACHED_DIRECTORIES;
use crate::node::{DescriptorType, DirectoryEntry, ErrorCode, FileResult, Metadata, Node, get_host_entry_type};
use crate::temporary::{ROOT_INODE, TemporaryDirectory};

const NULL_DEVICE_PATH: &str = "/dev/null";

pub struct Filesystem {
    case: Arc<CaseContext>,
    host: HostTree,
    mount_points: Vec<PathBuf>,
    /// Every path passes through the same few directories. Files are not cached, so a change to one is seen.
    host_directories: Mutex<HashMap<OsString, HostEntry>>,
    pub temporary: Mutex<TemporaryDirectory>,
}

impl Filesystem {
    pub fn new(case: Arc<CaseContext>, host: HostTree) -> Self {
        let mut mount_points = host.list_mount_points();
        mount_points.extend([GUEST_TEMPORARY_DIRECTORY.into(), NULL_DEVICE_PATH.into()]);
        let temporary = Mutex::new(TemporaryDirectory::new(case.clone()));
        Self { case, host, mount_points, host_directories: Mutex::default(), temporary }
    }

    pub async fn find_child(&self, directory: &Node, name: &str) -> FileResult<Option<Node>> {
        match directory {
            Node::Virtual(path) => self.find_node(path.join(name)).await,
            Node::Host(path, _) => self.find_host_node(path.join(name)).await,
            Node::Temporary(id) => Ok(self.temporary.lock().find_entry(*id, name)?.map(Node::Temporary)),
            Node::NullDevice => Err(ErrorCode::NotDirectory),
        }
    }

    pub async fn find_parent(&self, directory: &Node) -> FileResult<Option<Node>> {
        match directory {
            Node::Virtual(path) | Node::Host(path, _) => self.find_node(path.parent().unwrap_or(path).into()).await,
            Node::Temporary(id) => {
                let parent = self.temporary.lock().get_parent(*id)?;
                Ok(Some(parent.map_or_else(Node::create_root, Node::Temporary)))
            }
            Node::NullDevice => Err(ErrorCode::NotDirectory),
        }
    }

    pub fn get_type(&self, node: &Node) -> DescriptorType {
        match node {
            Node::Virtual(_) => DescriptorType::Directory,
            Node::Host(_, entry) => get_host_entry_type(&entry.kind),
            Node::Temporary(id) => self.temporary.lock().get_type(*id),
            Node::NullDevice => DescriptorType::CharacterDevice,
        }
    }

    pub fn get_link_target(&self, node: &Node) -> Option<String> {
        match node {
            Node::Host(_, HostEntry { kind: HostEntryKind::Link(target), .. }) => Some(target.clone()),
            Node::Temporary(id) => self.temporary.lock().get_link_target(*id),
            Node::Virtual(_) | Node::Host(..) | Node::NullDevice => None,
        }
    }

    pub async fn get_metadata(&self, node: &Node) -> FileResult<Metadata> {
        match node {
            Node::Host(path, entry) => {
                let size = match &entry.kind {
                    HostEntryKind::File => self.execute_host_operation(GetFileSize(path)).await?,
                    HostEntryKind::Link(target) => target.len() as u64,
                    HostEntryKind::Directory | HostEntryKind::Special => 0,
                };
                Ok(Metadata::new(size, entry.modification_time))
            }
            Node::Temporary(id) => Ok(self.temporary.lock().get_metadata(*id)),
            Node::Virtual(_) | Node::NullDevice => Ok(Metadata::new(0, Duration::ZERO)),
        }
    }

    /// Returns the entries sorted by name.
    pub async fn list_directory(&self, directory: &Node) -> FileResult<Vec<DirectoryEntry>> {
        match directory {
            Node::Virtual(path) => self.list_virtual_directory(path).await,
            Node::Host(path, HostEntry { kind: HostEntryKind::Directory, .. }) => {
                let entries = self.execute_host_operation(ListDirectory(path)).await?.0.into_iter();
                Ok(entries.map(|(name, kind)| DirectoryEntry { type_: get_host_entry_type(&kind), name }).collect())
            }
            Node::Temporary(id) => self.temporary.lock().list_entries(*id),
            Node::Host(..) | Node::NullDevice => Err(ErrorCode::NotDirectory),
        }
    }

    pub async fn execute_host_operation<O: Operation<Driver = HostTree>>(&self, operation: O) -> FileResult<O::Output> {
        self.case.execute_operation(&self.host, operation).await.map_err(|error| match error {
            OperationError::Call(error) if error.code == HostErrorCode::NotFound => ErrorCode::NoEntry,
            OperationError::Call(error) if error.code == HostErrorCode::Denied => ErrorCode::Access,
            OperationError::Call(error) if error.code == HostErrorCode::Limit => ErrorCode::FileTooLarge,
            OperationError::Call(_) | OperationError::MissingPrerequisite(_) => ErrorCode::Io,
        })
    }

    async fn list_virtual_directory(&self, path: &Path) -> FileResult<Vec<DirectoryEntry>> {
        let mut names = BTreeSet::new();
        for mount_point in &self.mount_points {
            names.extend(mount_point.strip_prefix(path).ok().and_then(|rest| rest.iter().next()?.to_str()));
        }
        let mut entries = Vec::new();
        for name in names {
            if let Some(node) = self.find_node(path.join(name)).await? {
                entries.push(DirectoryEntry { type_: self.get_type(&node), name: name.into() });
            }
        }
        Ok(entries)
    }

    /// `path` is not inside `/tmp`.
    async fn find_node(&self, path: PathBuf) -> FileResult<Option<Node>> {
        if path == Path::new(GUEST_TEMPORARY_DIRECTORY) {
            Ok(Some(Node::Temporary(ROOT_INODE)))
        } else if path == Path::new(NULL_DEVICE_PATH) {
            Ok(Some(Node::NullDevice))
        } else if self.mount_points.iter().any(|mount_point| *mount_point != path && mount_point.starts_with(&path)) {
            Ok(Some(Node::Virtual(path)))
        } else {
            self.find_host_node(path).await
        }
    }

    async fn find_host_node(&self, path: PathBuf) -> FileResult<Option<Node>> {
        let cached_entry = self.host_directories.lock().get(path.as_os_str()).cloned();
        if let Some(entry) = cached_entry {
            return Ok(Some(Node::Host(path, entry)));
        }
        let Some(entry) = self.execute_host_operation(LookUpEntry(&path)).await? else { return Ok(None) };
        let mut directories = self.host_directories.lock();
        if entry.kind == HostEntryKind::Directory && directories.len() < MAX_CACHED_DIRECTORIES {
            directories.insert(path.clone().into(), entry.clone());
        }
        Ok(Some(Node::Host(path, entry)))
    }
}

/// Returns the number that a guest's libc reports as the inode. It reveals nothing about the host.
pub fn compute_identity(node: &Node) -> u64 {
    let mut hasher = DefaultHasher::new();
    match node {
        Node::Virtual(path) | Node::Host(path, _) => path.as_os_str().hash(&mut hasher),
        Node::Temporary(id) => id.hash(&mut hasher),
        Node::NullDevice => NULL_DEVICE_PATH.hash(&mut hasher),
    }
    hasher.finish()
}
