//! Acquires, extends and monitors a run's lease.

use std::fmt;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use humantime::format_duration;
use jiff::Timestamp;
use tapgate_capability::RunContext;
use tapgate_config::{directories, text};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_policy::SurfaceUrls;

use super::keys::{LockKeys, collect_declared_keys, collect_origin_keys};
use super::lease::{self, LEASE_DURATION, LEASE_EXTENSION, Lease, LeaseFile};
use crate::error_codes;

/// Holds the comma-separated tokens of the leases that a process inherits.
const TOKENS_VARIABLE: &str = "TAPGATE_CLAIM";
/// An owner stops this long before its lease expires, to leave time for teardown.
const EXPIRY_MARGIN: Duration = Duration::from_mins(5);
const GUARD_TIMEOUT: Duration = Duration::from_secs(10);
const LEASE_POLL_INTERVAL: Duration = Duration::from_secs(1);

pub struct StackLock {
    run: Arc<RunContext>,
    inherited_tokens: String,
    lease: Lease,
    /// The locked file of `lease`. It is `None` until the run has a key.
    lease_file: Option<(PathBuf, File)>,
    /// The leases of parent runs that cover some of this run's keys.
    parent_leases: Vec<(PathBuf, Lease)>,
    /// The lease path and the liveness file of each killed run on this stack whose commands have not yet exited.
    orphaned_runs: Vec<(PathBuf, File)>,
}

/// Another run's valid lease on a key that this run needs.
struct Conflict {
    key: String,
    lease: Lease,
    file: File,
}

impl StackLock {
    /// Waits up to `timeout` for another run's lease. Without a `timeout` it fails immediately.
    pub async fn acquire_lease(run: Arc<RunContext>, timeout: Option<Duration>) -> Result<Self, CommandError> {
        let lease = Lease {
            run_id: run.id.clone(),
            pid: std::process::id(),
            suite_directory: run.suite.directory.display().to_string(),
            acquired_at: Timestamp::now(),
            token: text::generate_random_hex::<16>(),
            keys: LockKeys::new(),
        };
        let keys = collect_declared_keys(&run.suite);
        let start_time = Instant::now();
        let mut lock = Self {
            run,
            inherited_tokens: std::env::var(TOKENS_VARIABLE).unwrap_or_default(),
            lease,
            lease_file: None,
            parent_leases: Vec::new(),
            orphaned_runs: Vec::new(),
        };
        while let Some(conflict) = lock.try_acquire_keys(&keys).await? {
            let remaining_time = timeout.unwrap_or_default().saturating_sub(start_time.elapsed());
            if remaining_time.is_zero() {
                let help = match timeout {
                    Some(timeout) => format!("`--wait-for-lock` timed out after {}", format_duration(timeout)),
                    None => "wait for it with --wait-for-lock 10m, or terminate it".into(),
                };
                return Err(CommandError::locked(Diagnostic::new(error_codes::LOCK_HELD, conflict).with_help(help)));
            }
            lock.run.events.emit_notice(format_args!("waiting for the lock: {conflict}"));
            let time_to_expiry = LEASE_DURATION.saturating_sub(conflict.lease.get_age());
            // The result is irrelevant, because the next iteration reads all leases again.
            let _ =
                lease::wait_for_file_lock(conflict.file, File::lock_shared, remaining_time.min(time_to_expiry)).await;
        }
        Ok(lock)
    }

    /// Adds the origins of `urls`, some of which were unknown when the lease was acquired.
    pub async fn add_origins(&mut self, urls: &SurfaceUrls) -> Result<(), CommandError> {
        match self.try_acquire_keys(&collect_origin_keys(urls)).await? {
            Some(conflict) => Err(CommandError::locked(Diagnostic::new(error_codes::LOCK_HELD, conflict))),
            None => Ok(()),
        }
    }

    /// Waits until a killed run's application has exited, so that this run does not attach to it.
    pub async fn wait_for_orphan_processes(&mut self, timeout: Duration) -> Result<(), CommandError> {
        for (lease_path, liveness_file) in std::mem::take(&mut self.orphaned_runs) {
            self.run.events.emit_notice("waiting for the processes of a killed run to exit");
            lease::wait_for_file_lock(liveness_file, File::lock, timeout).await.map_err(|error| {
                let message = format!("the processes of a killed run are still using this stack: {error}");
                CommandError::unverified(Diagnostic::new(error_codes::LOCK_ORPHAN_PROCESSES, message))
            })?;
            lease::remove_lease_files(&lease_path);
        }
        Ok(())
    }

    /// Returns the environment variable through which this run's commands inherit its leases.
    pub fn get_tokens_variable(&self) -> (String, String) {
        let tokens = format!("{},{}", self.lease.token, self.inherited_tokens);
        (TOKENS_VARIABLE.into(), tokens.trim_end_matches(',').into())
    }

    pub fn get_liveness_path(&self) -> Option<PathBuf> {
        self.lease_file.as_ref().map(|(path, _)| lease::get_liveness_path(path))
    }

    /// Returns the time from which another run may take the stack.
    pub fn get_expiry_time(&self) -> Timestamp {
        let parent_times = self.parent_leases.iter().map(|(_, lease)| lease.acquired_at);
        parent_times.fold(self.lease.acquired_at, Timestamp::min) + LEASE_DURATION
    }

    /// Fails if a lease that this run relies on is gone or about to expire.
    pub fn check_leases(&self) -> Result<(), CommandError> {
        let own_lease = self.lease_file.iter().map(|(path, _)| (path, &self.lease));
        for (path, expected_lease) in own_lease.chain(self.parent_leases.iter().map(|(path, lease)| (path, lease))) {
            let lease_file = lease::read_lease_file(path).map_err(|error| create_unusable_error(path, &error))?;
            let Some(lease_file) = lease_file.filter(|lease_file| lease_file.is_owner_alive) else {
                let owner = if expected_lease.run_id == self.run.id { "this run's" } else { "the parent run's" };
                let message = format!("{owner} lease on the stack is gone, so another run may have used the stack");
                return Err(CommandError::unverified(Diagnostic::new(error_codes::LOCK_LOST, message)));
            };
            if lease_file.lease.as_ref().unwrap_or(expected_lease).get_age() + EXPIRY_MARGIN >= LEASE_DURATION {
                let diagnostic =
                    Diagnostic::new(error_codes::LOCK_EXPIRING, "the lease on the stack is about to expire")
                        .with_help("a lease lasts two hours; split the suite with --shard or filters");
                return Err(CommandError::unverified(diagnostic));
            }
        }
        Ok(())
    }

    /// It polls, because timers do not advance while the machine is suspended.
    pub async fn wait_for_lease_loss(&self) -> CommandError {
        loop {
            tokio::time::sleep(LEASE_POLL_INTERVAL).await;
            if let Err(error) = self.check_leases() {
                return error;
            }
        }
    }

    /// Acquires all of `keys`, or acquires none and returns the conflict.
    async fn try_acquire_keys(&mut self, keys: &LockKeys) -> Result<Option<Conflict>, CommandError> {
        let missing_keys = keys - &self.lease.keys;
        if missing_keys.is_empty() {
            return Ok(None);
        }
        let directory = directories::create_state_directory("locks")?;
        let acquire_with_guard = async {
            let mut guard = File::options().append(true).create(true).open(directory.join("guard"))?;
            if !lease::is_lock_acquired(guard.try_lock())? {
                guard = lease::wait_for_file_lock(guard, File::lock, GUARD_TIMEOUT).await?;
            }
            let result = self.acquire_guarded_keys(&directory, missing_keys);
            guard.unlock().and(result)
        };
        acquire_with_guard.await.map_err(|error| create_unusable_error(&directory, &error))
    }

    /// The caller must hold the lock on the guard file.
    fn acquire_guarded_keys(&mut self, directory: &Path, mut keys: LockKeys) -> io::Result<Option<Conflict>> {
        let mut parent_leases: Vec<(PathBuf, Lease)> = Vec::new();
        let mut orphaned_runs = Vec::new();
        let mut expired_paths = Vec::new();
        for entry in fs::read_dir(directory)? {
            let path = entry?.path();
            if path.extension().is_none_or(|extension| extension != LEASE_EXTENSION) {
                continue;
            }
            let Some(LeaseFile { file, is_owner_alive, lease }) = lease::read_lease_file(&path)? else { continue };
            let shared_key = lease.as_ref().and_then(|lease| lease.keys.intersection(&keys).next().cloned());
            match (is_owner_alive, lease, shared_key) {
                (false, _, shared_key) => match lease::open_locked_liveness_file(&path) {
                    Some(liveness_file) => orphaned_runs.extend(shared_key.map(|_| (path, liveness_file))),
                    None => lease::remove_lease_files(&path),
                },
                (true, None, _) => {
                    return Err(io::Error::other(format!("cannot parse {}, whose run is active", path.display())));
                }
                (true, Some(_), None) => {}
                (true, Some(lease), Some(_)) if lease.get_age() >= LEASE_DURATION => expired_paths.push(path),
                (true, Some(lease), Some(_)) if self.is_inherited(&lease) => parent_leases.push((path, lease)),
                (true, Some(lease), Some(key)) => return Ok(Some(Conflict { key, lease, file })),
            }
        }
        // If their owners resume, they detect the expiry by the missing file.
        expired_paths.iter().for_each(|path| lease::remove_lease_files(path));
        keys.retain(|key| !parent_leases.iter().any(|(_, lease)| lease.keys.contains(key)));
        self.parent_leases.extend(parent_leases);
        self.orphaned_runs.extend(orphaned_runs);
        self.write_lease(directory, keys).map(|()| None)
    }

    fn is_inherited(&self, lease: &Lease) -> bool {
        self.inherited_tokens.split(',').any(|token| token == lease.token)
    }

    fn write_lease(&mut self, directory: &Path, new_keys: LockKeys) -> io::Result<()> {
        let (_, file) = match &mut self.lease_file {
            Some(lease_file) => lease_file,
            empty_slot => {
                let path = directory.join(format!("{}.{LEASE_EXTENSION}", self.run.id));
                let file = File::create_new(&path)?;
                file.lock()?;
                File::create(lease::get_liveness_path(&path))?;
                self.lease.acquired_at = Timestamp::now();
                empty_slot.insert((path, file))
            }
        };
        // Keys are only added, so the new record overwrites all of the old one.
        self.lease.keys.extend(new_keys);
        file.write_all_at(&serde_json::to_vec(&self.lease)?, 0)
    }
}

impl Drop for StackLock {
    fn drop(&mut self) {
        // While commands are still being terminated, the files remain for the next run to wait on.
        if let Some((path, _)) = &self.lease_file
            && lease::open_locked_liveness_file(path).is_none()
        {
            lease::remove_lease_files(path);
        }
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Lease { run_id, pid, suite_directory, .. } = &self.lease;
        let age = format_duration(Duration::from_secs(self.lease.get_age().as_secs()));
        write!(formatter, "another run holds {}: run {run_id}, pid {pid}, age {age}, in {suite_directory}", self.key)
    }
}

fn create_unusable_error(path: &Path, error: &io::Error) -> CommandError {
    let message = format!("cannot use the lock in {}: {error}", path.display());
    CommandError::unverified(Diagnostic::new(error_codes::LOCK_UNUSABLE, message))
}
