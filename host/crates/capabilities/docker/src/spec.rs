//! A scenario's description of a container. It names no host path and no Docker object.

use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;
use tapgate_capability::base64_bytes;

/// Mirrors `docker.spec` in the WIT, which documents each field.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ContainerSpec {
    pub image: Option<String>,
    pub variant: Option<String>,
    pub name: Option<String>,
    pub command: Option<Vec<String>>,
    /// Its `argv` is the container's `args`.
    pub process: Invocation,
    pub files: Vec<InputFile>,
    pub mounts: Vec<MountSpec>,
    pub ports: Vec<u16>,
    pub readiness: Vec<ReadinessCondition>,
    pub is_gated: bool,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Invocation {
    pub argv: Vec<String>,
    pub env: IndexMap<String, String>,
    pub user: Option<String>,
    pub workdir: Option<String>,
    pub stdin: Option<InputBytes>,
    pub timeout: Option<Duration>,
}

#[derive(Debug, Clone, Serialize)]
pub struct InputBytes(#[serde(with = "base64_bytes")] pub Vec<u8>);

#[derive(Debug, Clone, Serialize)]
pub struct InputFile {
    pub path: String,
    pub contents: InputBytes,
    pub mode: Option<u32>,
}

#[derive(Debug, Clone, Serialize)]
pub struct MountSpec {
    pub target: String,
    pub source: MountSource,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum MountSource {
    Volume {
        volume: VolumeIndex,
        is_read_only: bool,
    },
    /// A path in the scenario's fixtures directory.
    Fixtures(String),
    /// The case's `out/`.
    OutputDirectory,
    /// A name under `[mounts]`.
    Host(String),
}

/// Identifies one of the case's volumes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct VolumeIndex(pub usize);

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReadinessCondition {
    Log { pattern: String, times: u32 },
    Port(u16),
    Http { port: u16, path: String },
    Healthy,
    Command(Vec<String>),
}

impl ContainerSpec {
    pub fn add_mount(&mut self, target: String, source: MountSource) {
        self.mounts.push(MountSpec { target, source });
    }
}

impl InputFile {
    /// Without an explicit mode, a file that starts with `#!` is executable.
    pub fn get_effective_mode(&self) -> u32 {
        self.mode.unwrap_or(if self.contents.0.starts_with(b"#!") { 0o755 } else { 0o644 })
    }
}

impl Invocation {
    pub fn new(argv: Vec<String>) -> Self {
        Self { argv, ..Self::default() }
    }

    pub fn stdin(&self) -> Option<&[u8]> {
        self.stdin.as_ref().map(|bytes| &bytes.0[..])
    }

    /// Returns the environment as `NAME=value` entries.
    pub fn format_environment(&self) -> Vec<String> {
        self.env.iter().map(|(name, value)| format!("{name}={value}")).collect()
    }
}
