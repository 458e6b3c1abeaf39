//! The files that the test files of a row can access.

use serde::Serialize;
use tapgate_config::limits::{MAX_TEMPORARY_BYTES, MAX_TEMPORARY_ENTRIES};
use tapgate_config::{GUEST_TEMPORARY_DIRECTORY, Registry, Size};

#[derive(Debug, Clone, Serialize)]
pub struct FileAccessSummary {
    /// `roots`, and then the configuration files outside them.
    read: Vec<String>,
    temporary_directory: TemporaryDirectorySummary,
}

#[derive(Debug, Clone, Serialize)]
struct TemporaryDirectorySummary {
    path: &'static str,
    max_bytes: u64,
    max_entries: usize,
}

impl FileAccessSummary {
    /// `config_files` are the framework's configuration files outside `roots`.
    pub fn new(registry: &Registry, config_files: impl IntoIterator<Item = String>) -> Self {
        let roots = registry.roots.iter().map(|root| root.display().to_string());
        let temporary_directory = TemporaryDirectorySummary {
            path: GUEST_TEMPORARY_DIRECTORY,
            max_bytes: MAX_TEMPORARY_BYTES,
            max_entries: MAX_TEMPORARY_ENTRIES,
        };
        Self { read: roots.chain(config_files).collect(), temporary_directory }
    }

    pub(crate) fn format_read_access(&self) -> String {
        format!("reads {}", self.read.join(", "))
    }

    pub(crate) fn format_write_access(&self) -> String {
        let TemporaryDirectorySummary { path, max_bytes, max_entries } = self.temporary_directory;
        format!("writes a private {path} in memory ({}, {max_entries} entries)", Size(max_bytes))
    }
}
