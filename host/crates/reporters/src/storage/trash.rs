//! Deletes old reports without blocking a run. On a file system that issues TRIM for each freed block,
//! deleting a thousand cases takes many times as long as running them.

use std::fs;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use rustix::process::{Pid, setpriority_process};
use tapgate_config::text;

/// Only the entries of a trash directory that have this prefix are deleted.
const ENTRY_PREFIX: &str = ".tapgate-discarded-";
const LOWEST_PRIORITY: i32 = 19;

/// Renames `path` into `trash_directory`. Both must be on the same file system.
pub fn move_to_trash(path: &Path, trash_directory: &Path) -> io::Result<()> {
    fs::create_dir_all(trash_directory)?;
    fs::rename(path, trash_directory.join(format!("{ENTRY_PREFIX}{}", text::generate_random_hex::<8>())))
}

/// Deletes the entries in a child process, which may outlive this one. A later call deletes any that remain.
pub fn empty_trash_in_background(trash_directory: &Path) {
    let entries = list_trash_entries(trash_directory);
    if entries.is_empty() {
        return;
    }
    let mut command = Command::new("/bin/rm");
    command.args(["-rf", "--"]).args(entries).process_group(0);
    match command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
        Ok(mut child) => {
            // At normal priority the child would compete with the cases for CPU time.
            let _ = setpriority_process(Some(Pid::from_child(&child)), LOWEST_PRIORITY);
            // The child is reaped so that a long `--watch` session accumulates no zombies.
            drop(thread::Builder::new().spawn(move || child.wait()));
        }
        Err(_) => empty_trash(trash_directory),
    }
}

pub fn empty_trash(trash_directory: &Path) {
    list_trash_entries(trash_directory).into_iter().for_each(|path| drop(fs::remove_dir_all(path)));
}

fn list_trash_entries(trash_directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(trash_directory).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(ENTRY_PREFIX))
        .map(|entry| entry.path())
        .collect()
}
