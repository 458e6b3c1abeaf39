//! `[lanes.*]`: what a scenario may do.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::containers::DockerGrant;
use crate::limits;
use crate::units::{Interval, Size};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lane {
    pub description: Option<String>,
    /// The timeout of one attempt of a case.
    pub timeout: Interval,
    /// The limit of the guest's memory, and separately of the memory that the host allocates for the guest.
    pub memory: Size,
    /// The size limit of one request, response or file.
    pub max_body: Size,
    /// The size limit of a case's stdout, stderr and notes together.
    pub max_output: Size,
    /// A request must match one of these.
    pub http: Vec<HttpRule>,
    /// Capabilities of the adapter.
    pub app: Vec<String>,
    /// Names under [secrets].
    pub secrets: Vec<String>,
    /// Surfaces that a page may reach.
    pub browser: Vec<String>,
    /// Receive webhooks.
    pub inbox: bool,
    /// Send text to the judge.
    pub judge: bool,
    pub docker: Option<DockerGrant>,
    /// Skip a case that lacks a prerequisite.
    pub skip_if_missing: bool,
}

impl Default for Lane {
    fn default() -> Self {
        Self {
            description: None,
            timeout: Interval(limits::DEFAULT_TIMEOUT),
            memory: Size(limits::DEFAULT_MEMORY_BYTES),
            max_body: Size(limits::DEFAULT_MAX_BODY_BYTES),
            max_output: Size(limits::DEFAULT_MAX_OUTPUT_BYTES),
            http: Vec::new(),
            app: Vec::new(),
            secrets: Vec::new(),
            browser: Vec::new(),
            inbox: false,
            judge: false,
            docker: None,
            skip_if_missing: false,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HttpRule {
    /// A name under [surfaces].
    pub surface: Option<String>,
    /// An origin, with an optional base path.
    pub url: Option<String>,
    /// By default, all methods.
    pub methods: Option<Vec<String>>,
    /// Patterns relative to the base URL. `*` matches within one segment, and `**` any number of segments.
    /// By default, all paths.
    pub paths: Option<Vec<String>>,
    /// With `url`: a proxy for this rule's requests. Proxy variables are never read.
    pub proxy: Option<String>,
    /// With `url`: a PEM file of the certificates to trust, instead of the system's.
    pub ca: Option<PathBuf>,
}
