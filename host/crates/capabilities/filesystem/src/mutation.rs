//! The calls that change a directory. Each fails outside `/tmp`.

use crate::filesystem::Filesystem;
use crate::node::{ErrorCode, FileResult, Node};
use crate::resolution::{FinalLink, ResolvedPath};
use crate::temporary::Content;

impl Filesystem {
    pub fn create_entry(&self, path: &ResolvedPath, content: Content) -> FileResult<Node> {
        let (directory, name) = path.get_vacant_entry()?;
        self.temporary.lock().create_entry(directory, name, content).map(Node::Temporary)
    }

    pub fn create_hard_link(&self, source: &Node, target: &ResolvedPath) -> FileResult<()> {
        let (directory, name) = target.get_vacant_entry()?;
        let id = source.get_writable_inode().map_err(|_| ErrorCode::CrossDevice)?;
        self.temporary.lock().create_hard_link(directory, name, id)
    }

    /// Removes an empty directory if `expects_directory`, and otherwise a file or a link.
    pub async fn remove_entry(&self, start: &Node, path: &str, expects_directory: bool) -> FileResult<()> {
        let path = self.resolve_path(start, path, FinalLink::Keep).await?;
        path.get_node()?;
        let (directory, name) = path.get_writable_entry()?;
        self.temporary.lock().remove_entry(directory, name, expects_directory)
    }

    pub fn rename_entry(&self, source: &ResolvedPath, target: &ResolvedPath) -> FileResult<()> {
        source.get_node()?;
        self.temporary.lock().rename_entry(source.get_writable_entry()?, target.get_writable_entry()?)
    }
}
