//! Notifications of file changes. Directories are watched instead of files, since editors replace a file to save it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use tapgate_config::Suite;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tokio::sync::Notify;
use walkdir::DirEntry;

use super::snapshot::walk_source_entries;
use crate::error_codes::WATCH_FAILED;

/// An editor saves in several steps, and a checkout changes many files.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(15);
/// A log in a watched directory can change continuously.
const MAX_DEBOUNCE_COUNT: usize = 10;

pub struct DirectoryWatcher {
    watcher: RecommendedWatcher,
    change_signal: Arc<Notify>,
}

impl DirectoryWatcher {
    pub fn new() -> Result<Self, CommandError> {
        let change_signal = Arc::new(Notify::new());
        let sender = change_signal.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let is_log = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "log");
            if !event.is_ok_and(|event| event.kind.is_access() || event.paths.first().is_some_and(is_log)) {
                sender.notify_one();
            }
        });
        Ok(Self { watcher: watcher.map_err(convert_error)?, change_signal })
    }

    pub fn add_suite(&mut self, suite: &Suite) -> Result<(), CommandError> {
        let documents = suite.documents.iter().flat_map(|document| document.path.canonicalize());
        let roots = suite.registry.roots.iter().map(|root| suite.resolve_path(root));
        let (package_roots, source_roots): (Vec<_>, Vec<_>) = roots.partition(|root| root.ends_with("node_modules"));
        let source_entries = source_roots.iter().flat_map(|root| walk_source_entries(root));
        let source_directories = source_entries.filter(|entry| entry.file_type().is_dir()).map(DirEntry::into_path);
        self.add_directories(
            documents.map(|file| file.with_file_name("")).chain(package_roots).chain(source_directories),
        )
    }

    /// Adding a directory again is harmless, and is required if the directory was replaced.
    pub fn add_directories(&mut self, directories: impl Iterator<Item = PathBuf>) -> Result<(), CommandError> {
        for directory in directories.collect::<HashSet<_>>() {
            if let Err(error) = self.watcher.watch(&directory, RecursiveMode::NonRecursive)
                && directory.is_dir()
            {
                return Err(convert_error(error));
            }
        }
        Ok(())
    }

    pub async fn wait_for_change(&self) {
        self.change_signal.notified().await;
        for _ in 0..MAX_DEBOUNCE_COUNT {
            if tokio::time::timeout(DEBOUNCE_INTERVAL, self.change_signal.notified()).await.is_err() {
                break;
            }
        }
    }
}

fn convert_error(error: notify::Error) -> CommandError {
    CommandError::unverified(Diagnostic::new(WATCH_FAILED, format_args!("cannot watch for changes: {error}")))
}
