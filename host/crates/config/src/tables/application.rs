//! `[app]` and `[surfaces.*]`: the application under test.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::aliases::Argv;
use crate::units::Interval;

/// How to start, stop and provision the application. Its commands run natively and are trusted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct App {
    /// The subprocess that answers `app.call`, in JSON-RPC.
    pub adapter: Option<Argv>,
    /// Starts the application. It runs only when the stack is not up.
    pub start: Option<Argv>,
    /// Stops the processes that a detaching `start` left running.
    pub stop: Option<Argv>,
    /// The name of the lock, for a stack whose URLs do not identify it.
    pub stack: Option<String>,
    /// The working directory of the registry's commands. A program such as `./serve` is relative to it.
    pub cwd: Option<PathBuf>,
    /// The timeout for a started application to become healthy, and for `stop` to finish.
    pub start_timeout: Interval,
    /// The timeout of a health check of a running application.
    pub health_timeout: Interval,
    /// The timeout of one adapter call.
    pub adapter_timeout: Interval,
}

impl Default for App {
    fn default() -> Self {
        Self {
            adapter: None,
            start: None,
            stop: None,
            stack: None,
            cwd: None,
            start_timeout: Interval(Duration::from_secs(120)),
            health_timeout: Interval(Duration::from_secs(5)),
            adapter_timeout: Interval(Duration::from_secs(30)),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Surface {
    /// The base URL. It may have a path.
    pub url: Option<String>,
    /// Prints the URL, or `host:port`, once the application has started.
    pub url_command: Option<Argv>,
    /// A path that answers 2xx when the surface is healthy. By default the port must accept a connection.
    pub health: Option<String>,
    /// Exits 0 when the surface is healthy.
    pub health_command: Option<Argv>,
    /// A PEM file of the certificate authorities to trust, instead of the system's.
    pub ca: Option<PathBuf>,
    /// A PEM file with the client's certificate chain.
    pub client_cert: Option<PathBuf>,
    /// A PEM file with the client's key, unless `client_cert` holds it.
    pub client_key: Option<PathBuf>,
    /// Use HTTP/2 without negotiation, which cleartext HTTP/2 requires.
    pub http2: bool,
    /// A proxy for this surface's requests. Proxy variables are never read.
    pub proxy: Option<String>,
}
