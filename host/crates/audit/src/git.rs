//! Reads a revision with git's plumbing commands, which run no checkout, hook, filter or fetch.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

const DIRECTORY_MODE: &str = "040000";
const SYMLINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Spawn(io::Error),
    #[error("{stderr}")]
    Failed { stderr: String },
    #[error("git knows no such commit; in a shallow clone, fetch it first")]
    UnknownCommit,
    #[error("cannot resolve the work tree: {0}")]
    WorkTree(io::Error),
}

#[derive(PartialEq)]
struct TreeEntry {
    mode: String,
    object_id: String,
}

/// Entries by absolute path.
type TreeEntries = HashMap<PathBuf, TreeEntry>;

/// A running `git cat-file --batch`.
struct ObjectReader {
    process: Child,
    stdout: BufReader<ChildStdout>,
}

pub struct Revision {
    work_tree: PathBuf,
    revision_entries: TreeEntries,
    index_entries: TreeEntries,
    object_reader: RefCell<ObjectReader>,
}

/// The state of a path at a revision.
pub enum PathState<'a> {
    File(Blob<'a>),
    Symlink(Blob<'a>),
    /// Under a submodule that was at this commit, and is not at it in the index.
    InSubmodule(&'a str),
    /// A directory, or a path that is in the index and not in the revision.
    Absent,
    /// In the work tree, but in neither the revision nor the index.
    Untracked,
    /// Outside the work tree, or in a submodule whose commit is unchanged.
    External,
}

pub struct Blob<'a> {
    revision: &'a Revision,
    object_id: &'a str,
}

impl Revision {
    /// Opens the commit `name` of the repository that contains `directory`.
    pub fn open_commit(directory: &Path, name: &str) -> Result<Self, GitError> {
        let output = run_git(directory, &["rev-parse", "--show-toplevel"])?;
        let work_tree = Path::new(OsStr::from_bytes(output.strip_suffix(b"\n").unwrap_or(&output)));
        let work_tree = work_tree.canonicalize().map_err(GitError::WorkTree)?;
        let commit = run_git(&work_tree, &["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")])
            .map_err(|_| GitError::UnknownCommit)?;
        let commit = String::from_utf8_lossy(&commit);
        let tree_listing = run_git(&work_tree, &["ls-tree", "-r", "-t", "-z", "--full-tree", commit.trim()])?;
        let index_listing = run_git(&work_tree, &["ls-files", "--stage", "-z"])?;

        let mut command = build_git_command(&work_tree, &["cat-file", "--batch"]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(GitError::Spawn)?;
        let stdout = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Ok(Self {
            revision_entries: parse_listing(&work_tree, &tree_listing, 2),
            index_entries: parse_listing(&work_tree, &index_listing, 1),
            object_reader: RefCell::new(ObjectReader { process, stdout }),
            work_tree,
        })
    }

    /// Returns the paths under `old_directory` in the revision and under `new_directory` in the index, relative to
    /// those directories.
    pub fn list_tracked_paths(&self, old_directory: &Path, new_directory: &Path) -> BTreeSet<&Path> {
        [(&self.revision_entries, old_directory), (&self.index_entries, new_directory)]
            .into_iter()
            .flat_map(|(entries, directory)| entries.keys().filter_map(move |path| path.strip_prefix(directory).ok()))
            .collect()
    }

    /// Returns whether a submodule at the absolute `path` was added, removed or set to another commit.
    pub fn is_submodule_changed(&self, path: &Path) -> bool {
        let is_submodule = |entry: &&TreeEntry| entry.mode == SUBMODULE_MODE;
        self.revision_entries.get(path).filter(is_submodule) != self.index_entries.get(path).filter(is_submodule)
    }

    /// `path` is absolute, and only its last component may be a symbolic link.
    pub fn get_path_state(&self, path: &Path) -> PathState<'_> {
        if !path.starts_with(&self.work_tree) {
            return PathState::External;
        }
        let nearest = path.ancestors().find_map(|ancestor| Some((ancestor, self.revision_entries.get(ancestor)?)));
        match nearest.filter(|(ancestor, entry)| *ancestor == path || entry.mode != DIRECTORY_MODE) {
            Some((ancestor, entry)) if entry.mode == SUBMODULE_MODE => {
                let is_unchanged = self.index_entries.get(ancestor) == Some(entry);
                if is_unchanged { PathState::External } else { PathState::InSubmodule(&entry.object_id) }
            }
            Some((ancestor, entry)) if ancestor == path && entry.mode != DIRECTORY_MODE => {
                let blob = Blob { revision: self, object_id: &entry.object_id };
                if entry.mode == SYMLINK_MODE { PathState::Symlink(blob) } else { PathState::File(blob) }
            }
            None if !path.ancestors().any(|ancestor| self.index_entries.contains_key(ancestor)) => PathState::Untracked,
            _ => PathState::Absent,
        }
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        // `wait` closes stdin, which makes the process exit.
        let _ = self.object_reader.get_mut().process.wait();
    }
}

impl Blob<'_> {
    /// Passes the content to `consume`, which need not read all of it.
    pub fn read_content<T>(&self, consume: impl FnOnce(&mut dyn BufRead) -> io::Result<T>) -> io::Result<T> {
        let ObjectReader { process, stdout } = &mut *self.revision.object_reader.borrow_mut();
        process.stdin.as_ref().expect("stdin is piped").write_all(format!("{}\n", self.object_id).as_bytes())?;
        let mut header = String::new();
        stdout.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse().ok());
        let mut content = stdout.take(size.ok_or_else(|| io::Error::other("the object is missing from this clone"))?);
        let result = consume(&mut content);
        io::copy(&mut content, &mut io::sink())?;
        stdout.read_exact(&mut [0])?;
        result
    }
}

/// Parses NUL-terminated records of space-separated fields, a tab and a path. The first field is the mode.
fn parse_listing(work_tree: &Path, listing: &[u8], id_field_index: usize) -> TreeEntries {
    let parse_record = |record: &[u8]| {
        let tab_offset = record.iter().position(|byte| *byte == b'\t')?;
        let fields: Vec<&str> = str::from_utf8(&record[..tab_offset]).ok()?.split(' ').collect();
        let entry = TreeEntry { mode: fields[0].into(), object_id: (*fields.get(id_field_index)?).into() };
        Some((work_tree.join(OsStr::from_bytes(&record[tab_offset + 1..])), entry))
    };
    listing.split(|byte| *byte == 0).filter_map(parse_record).collect()
}

fn build_git_command(directory: &Path, arguments: &[&str]) -> Command {
    // A commit can contain a bare repository, whose configuration names programs for git to run.
    let settings = ["safe.bareRepository=explicit", "core.fsmonitor=false", "protocol.allow=never"];
    let mut command = Command::new("git");
    command.arg("-C").arg(directory).arg("--no-replace-objects");
    command.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments).env("GIT_NO_LAZY_FETCH", "1");
    command
}

/// Returns the standard output.
fn run_git(directory: &Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    let output = build_git_command(directory, arguments).output().map_err(GitError::Spawn)?;
    if !output.status.success() {
        return Err(GitError::Failed { stderr: String::from_utf8_lossy(&output.stderr).trim().into() });
    }
    Ok(output.stdout)
}
