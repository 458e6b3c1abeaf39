//! One run's lease: a record in a file that its owner keeps locked, so that the kernel reports
//! whether the owner is alive.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::keys::LockKeys;

pub const LEASE_DURATION: Duration = Duration::from_hours(2);
pub const LEASE_EXTENSION: &str = "claim";

/// Every version of tapgate on a machine reads this format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Lease {
    #[serde(rename = "run")]
    pub run_id: String,
    pub pid: u32,
    #[serde(rename = "suite")]
    pub suite_directory: String,
    /// This is wall-clock time, which keeps advancing while the machine is suspended.
    #[serde(rename = "since")]
    pub acquired_at: Timestamp,
    pub token: String,
    pub keys: LockKeys,
}

impl Lease {
    pub fn get_age(&self) -> Duration {
        Timestamp::now().duration_since(self.acquired_at).try_into().unwrap_or_default()
    }
}

/// The state of a lease's file when it was read.
pub struct LeaseFile {
    pub file: File,
    pub is_owner_alive: bool,
    /// `None` if the file cannot be parsed.
    pub lease: Option<Lease>,
}

/// Returns `None` if the lease has been released.
pub fn read_lease_file(path: &Path) -> io::Result<Option<LeaseFile>> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        result => result?,
    };
    let is_owner_alive = !is_lock_acquired(file.try_lock_shared())?;
    let mut contents = Vec::new();
    file.read_to_end(&mut contents)?;
    Ok(Some(LeaseFile { file, is_owner_alive, lease: serde_json::from_slice(&contents).ok() }))
}

/// Returns the path of the file that the run's supervisors keep locked while any of its commands runs.
pub fn get_liveness_path(lease_path: &Path) -> PathBuf {
    lease_path.with_extension("commands")
}

/// Returns the liveness file if a command of the lease's run is still running.
pub fn open_locked_liveness_file(lease_path: &Path) -> Option<File> {
    let file = File::open(get_liveness_path(lease_path)).ok()?;
    matches!(is_lock_acquired(file.try_lock()), Ok(false)).then_some(file)
}

pub fn remove_lease_files(lease_path: &Path) {
    // A lease that cannot be removed is still invalid once its file is unlocked.
    let _ = fs::remove_file(lease_path);
    let _ = fs::remove_file(get_liveness_path(lease_path));
}

pub fn is_lock_acquired(attempt: Result<(), TryLockError>) -> io::Result<bool> {
    match attempt {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Calls the blocking `lock_file` on a plain thread, because the runtime would wait for a thread of its own at exit.
pub async fn wait_for_file_lock(
    file: File,
    lock_file: fn(&File) -> io::Result<()>,
    timeout: Duration,
) -> io::Result<File> {
    let (sender, receiver) = oneshot::channel();
    thread::Builder::new().name("lock".into()).spawn(move || sender.send(lock_file(&file).map(|()| file)))?;
    tokio::time::timeout(timeout, receiver).await?.map_err(io::Error::other)?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_field_names_are_stable() {
        let json = r#"{"run":"ab","pid":7,"suite":"/shop","since":"2027-01-01T00:00:00Z","token":"t","keys":["k"]}"#;
        assert_eq!(serde_json::to_string(&serde_json::from_str::<Lease>(json).unwrap()).unwrap(), json);
    }
}
