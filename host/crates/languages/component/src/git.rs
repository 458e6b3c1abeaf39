//! Read-only queries of the git repository around a directory.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A checkout can contain a bare repository, whose configuration could name programs for git to run.
const SAFETY_SETTINGS: [&str; 3] = ["safe.bareRepository=explicit", "core.fsmonitor=false", "protocol.allow=never"];
/// Git sets these for its hooks, relative to another working directory than the query's.
const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The commit that is checked out. `None` without git, outside a repository, or before the first commit.
pub fn read_head_commit(directory: &Path) -> Option<String> {
    let output = run_git(directory, &["rev-parse", "--verify", "HEAD"])?;
    Some(str::from_utf8(&output).ok()?.trim().to_owned())
}

/// The tracked and the unignored untracked paths under `directory`. A submodule or a nested
/// repository is one path. `None` without git or outside a repository.
pub(crate) fn list_unignored_paths(directory: &Path) -> Option<Vec<PathBuf>> {
    let output = run_git(directory, &["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let names = output.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    let paths = names.map(|name| directory.join(OsStr::from_bytes(name)).components().collect::<PathBuf>());
    // In an uninitialized submodule, git lists the directory itself.
    Some(paths.filter(|path| path != directory).collect())
}

fn run_git(directory: &Path, arguments: &[&str]) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    git.args(SAFETY_SETTINGS.into_iter().flat_map(|setting| ["-c", setting])).args(arguments);
    for variable in HOOK_VARIABLES {
        git.env_remove(variable);
    }
    let output = git.current_dir(directory).stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}
