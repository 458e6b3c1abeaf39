//! The files that a registry refers to, either on disk or at a git revision.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::git::{PathState, Revision};

/// The number of symbolic links that Linux follows in one path.
const MAX_SYMLINKS: usize = 40;

pub struct FileTree {
    directory: PathBuf,
    /// Takes precedence over the disk. A path that git does not track is read from the disk.
    revision: Option<Revision>,
    digests: RefCell<HashMap<PathBuf, Option<String>>>,
}

impl FileTree {
    /// `directory` is canonical. Relative paths are resolved against it.
    pub fn new(directory: PathBuf, revision: Option<Revision>) -> Self {
        Self { directory, revision, digests: RefCell::default() }
    }

    /// Returns the absolute path with symbolic links resolved. It need not exist.
    pub fn resolve_path(&self, path: &Path) -> PathBuf {
        let mut remaining_symlinks = MAX_SYMLINKS;
        self.follow_symlinks(self.directory.clone(), path, &mut remaining_symlinks)
    }

    /// Returns the resolved form of `path`, if a symbolic link affects it.
    pub fn find_symlink_target(&self, path: &Path) -> Option<String> {
        let resolved = self.resolve_path(path);
        let is_direct = resolved == self.follow_symlinks(self.directory.clone(), path, &mut 0);
        (!is_direct).then(|| resolved.strip_prefix(&self.directory).unwrap_or(&resolved).display().to_string())
    }

    /// Returns `None` unless `path` is a regular file. The digest of an unreadable file is a text that says so.
    pub fn get_digest(&self, path: &Path) -> Option<String> {
        self.digests.borrow_mut().entry(path.into()).or_insert_with(|| self.compute_digest(path)).clone()
    }

    /// Returns whether `path` is in the work tree, and git has no version of it to compare with.
    pub fn is_untracked(&self, path: &Path) -> bool {
        matches!(self.get_path_state(&self.resolve_path(path)), PathState::Untracked)
    }

    /// Returns the tracked files under `directory` that differ in `current`, or `None` if git tracks none there.
    pub fn list_changed_files(&self, directory: &Path, current: &Self) -> Option<Vec<PathBuf>> {
        let revision = self.revision.as_ref()?;
        let list_tracked_paths = |directory: &Path| -> Vec<PathBuf> {
            let paths = revision.list_tracked_paths(&self.resolve_path(directory), &current.resolve_path(directory));
            paths.iter().map(|path| directory.join(path)).collect()
        };
        let mut pending = Some(list_tracked_paths(directory)).filter(|paths| !paths.is_empty())?;
        let mut changed = Vec::new();
        let mut visited_directories = HashSet::from([current.resolve_path(directory)]);
        while let Some(path) = pending.pop() {
            let resolved = current.resolve_path(&path);
            if self.resolve_path(&path) != resolved
                || revision.is_submodule_changed(&resolved)
                || self.get_digest(&path) != current.get_digest(&path)
            {
                changed.push(path);
            } else if self.directory.join(&path).is_symlink()
                && resolved.is_dir()
                && visited_directories.insert(resolved)
            {
                pending.extend(list_tracked_paths(&path));
            }
        }
        changed.sort();
        changed.dedup();
        Some(changed)
    }

    pub fn get_path_state(&self, resolved_path: &Path) -> PathState<'_> {
        self.revision.as_ref().map_or(PathState::External, |revision| revision.get_path_state(resolved_path))
    }

    fn compute_digest(&self, path: &Path) -> Option<String> {
        let resolved = self.resolve_path(path);
        match self.get_path_state(&resolved) {
            PathState::File(blob) => {
                Some(blob.read_content(hash_content).unwrap_or_else(|_| "unreadable in git".into()))
            }
            PathState::InSubmodule(commit) => Some(format!("as in the submodule at {commit:.12}")),
            PathState::Symlink(_) | PathState::Absent => None,
            PathState::Untracked | PathState::External => resolved.is_file().then(|| {
                let digest = File::open(resolved).and_then(|file| hash_content(&mut BufReader::new(file)));
                digest.unwrap_or_else(|_| "unreadable".into())
            }),
        }
    }

    /// Appends `path` to `resolved`, and follows at most `remaining_symlinks` symbolic links.
    fn follow_symlinks(&self, mut resolved: PathBuf, path: &Path, remaining_symlinks: &mut usize) -> PathBuf {
        for component in path.components() {
            match component {
                Component::ParentDir => drop(resolved.pop()),
                Component::CurDir => {}
                component => resolved.push(component),
            }
            if *remaining_symlinks > 0
                && let Some(target) = self.read_symlink(&resolved)
            {
                *remaining_symlinks -= 1;
                resolved.pop();
                resolved = self.follow_symlinks(resolved, &target, remaining_symlinks);
            }
        }
        resolved
    }

    fn read_symlink(&self, path: &Path) -> Option<PathBuf> {
        match self.get_path_state(path) {
            PathState::Symlink(blob) => blob.read_content(|target| io::read_to_string(target)).ok().map(Into::into),
            PathState::Untracked | PathState::External => path.read_link().ok(),
            PathState::File(_) | PathState::InSubmodule(_) | PathState::Absent => None,
        }
    }
}

fn hash_content(content: &mut dyn BufRead) -> io::Result<String> {
    let mut hasher = Sha256::new();
    loop {
        let chunk = content.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok(format!("sha256:{}", hex::encode(hasher.finalize())));
        }
        hasher.update(chunk);
        content.consume(length);
    }
}
