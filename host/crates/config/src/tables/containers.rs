//! `[variants.*]`, `[mounts.*]` and a lane's `docker` grant.

use std::fmt;
use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::aliases::{Argv, Params};
use crate::units::Size;

/// The containers that a lane may run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DockerGrant {
    /// Image references, in which `*` matches any characters of a name or a tag.
    pub images: Vec<String>,
    pub network: Network,
    /// Pull a granted image that the engine does not have.
    pub pull: bool,
    /// Names under [mounts].
    pub mounts: Vec<String>,
    /// Variants, each with its image, secrets and mounts.
    pub variants: Vec<String>,
    pub limits: DockerLimits,
}

/// What a case's containers can connect to, ordered from least to most access.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Network {
    /// Each other, on one shared loopback.
    #[default]
    Pod,
    /// Each other, each at its own address.
    Private,
    /// Any host.
    Egress,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DockerLimits {
    /// The maximum number of containers of one case.
    pub count: u32,
    /// The memory limit of each container.
    pub memory: Size,
    /// The CPU limit of each container.
    pub cpus: f64,
    /// The maximum number of processes in each container.
    pub processes: u32,
    /// The disk space of each container: its writable layer and the volumes that it can write to.
    pub disk: Size,
    /// The total size of each container's standard output and standard error.
    pub output: Size,
}

impl Default for DockerLimits {
    fn default() -> Self {
        Self {
            count: 16,
            memory: Size(1 << 30),
            cpus: 2.0,
            processes: 1024,
            disk: Size(4 << 30),
            output: Size(1 << 30),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mount {
    /// A path on the host.
    pub source: PathBuf,
    #[serde(default)]
    pub mode: MountMode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MountMode {
    #[default]
    ReadOnly,
    /// A writable copy that is discarded afterwards.
    Copy,
}

/// One column of the matrix.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Variant {
    pub description: Option<String>,
    pub image: Option<String>,
    /// The command of its containers. A scenario's `args` are appended to it.
    pub command: Option<Argv>,
    pub params: Params,
    /// Environment variables of its containers.
    pub env: IndexMap<String, String>,
    /// Environment variables of its containers, each set to a secret.
    pub secrets: IndexMap<String, String>,
    /// Paths in its containers, each mapped to the name of a mount.
    pub mounts: IndexMap<String, String>,
    /// Secrets or mounts, of which one is enough. By default all are needed.
    pub requires_any: Vec<String>,
    /// Skip its cases when a prerequisite is missing.
    pub skip_if_missing: bool,
}

impl fmt::Display for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for MountMode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
