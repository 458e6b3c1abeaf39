//! The lock that prevents two runs from writing to one run directory.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use tapgate_config::text;
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes;
use crate::sink::{self, FileIdentity, create_write_error};
use crate::storage::layout::LOCK_FILE;

pub struct DirectoryLock {
    file: File,
    identity: FileIdentity,
}

impl DirectoryLock {
    pub fn try_acquire(directory: &Path, run_id: &str) -> Result<Self, CommandError> {
        let path = directory.join(LOCK_FILE);
        let to_write_error = |error: io::Error| create_write_error(directory.display(), &error);
        let mut file = sink::create_write_options().create(true).append(true).open(&path).map_err(to_write_error)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Err(create_locked_error(directory)),
            // Some shared volumes do not support locks, and reports must still be written to them.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        let owner = format!("run {run_id} (pid {})\n", std::process::id());
        file.set_len(0).and_then(|()| file.write_all(owner.as_bytes())).map_err(to_write_error)?;
        Ok(Self { file, identity: FileIdentity::from_path(&path).map_err(to_write_error)? })
    }

    /// Returns false if the lock file has been deleted or replaced.
    pub fn is_valid(&self) -> bool {
        self.identity.is_current()
    }
}

impl Drop for DirectoryLock {
    fn drop(&mut self) {
        // A child process shares the lock between fork and exec, so closing the file might not release it.
        let _ = self.file.unlock();
    }
}

/// Returns whether a run is writing to `directory`.
pub fn is_locked(directory: &Path) -> bool {
    File::open(directory.join(LOCK_FILE))
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn create_locked_error(directory: &Path) -> CommandError {
    let path = directory.join(LOCK_FILE);
    let contents = text::decode_lossy(&fs::read(&path).unwrap_or_default());
    let owner = contents.lines().next().unwrap_or("another run");
    let modified_at = fs::metadata(&path).and_then(|metadata| metadata.modified()).ok();
    let age_seconds = modified_at.and_then(|time| time.elapsed().ok()).unwrap_or_default().as_secs();
    let message = format!("{} is in use by {owner}, which started {age_seconds}s ago", directory.display());
    let diagnostic = Diagnostic::new(error_codes::DIRECTORY_LOCKED, message);
    CommandError::locked(diagnostic.with_help("wait for that run, or give this one another --report-dir"))
}
