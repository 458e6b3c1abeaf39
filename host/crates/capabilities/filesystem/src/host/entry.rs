//! What a guest may know about a directory entry of the host.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HostEntry {
    pub kind: HostEntryKind,
    /// Since the Unix epoch.
    pub modification_time: Duration,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum HostEntryKind {
    Directory,
    File,
    /// A symbolic link, with the absolute guest path of its final target.
    Link(String),
    /// A FIFO, a socket or a device.
    Special,
}
