//! Starts Chromium under the strictest confinement that the machine supports.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rustix::process::geteuid;
use serde_json::Value;
use tapgate_capability::RunContext;
use tapgate_config::text::generate_random_hex;
use tapgate_policy::SurfaceUrls;
use tokio::time::timeout;

use crate::process::{ChromiumProcess, Confinement};
use crate::protocol::Connection;
use crate::settings::{self, CertificateError};
use crate::targets;

const START_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Certificate(#[from] CertificateError),
    #[error("{}: {cause}", executable.display())]
    Launch { executable: PathBuf, cause: LaunchError },
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    /// One cause is that root lacks the capability to change its user id.
    #[error("cannot launch it: {0}")]
    Spawn(io::Error),
    /// Chromium reports the cause only on stderr.
    #[error("{}", format!("it exited\n{stderr}").trim_end())]
    Exited { stderr: String },
    #[error("it did not respond within {START_TIMEOUT:?}")]
    Timeout,
}

pub struct Chromium {
    pub connection: Arc<Connection>,
    /// The only host name that Chromium can resolve. It maps to the loopback address of the proxies.
    pub proxy_host: String,
    process: Mutex<Option<ChromiumProcess>>,
}

impl Chromium {
    pub async fn start_process(
        executable: &Path,
        run: &RunContext,
        surfaces: &SurfaceUrls,
    ) -> Result<Self, StartError> {
        let preferences = settings::build_preferences(&run.suite)?;
        let launch = |confinement| Self::launch_process(executable, confinement, &preferences, surfaces);
        let create_error = |cause| StartError::Launch { executable: executable.into(), cause };
        // Chromium's sandbox does not run as root.
        let is_root = geteuid().is_root();
        let fallback = match launch(Confinement { is_sandboxed: true, runs_as_nobody: is_root }).await {
            Ok(chromium) => return Ok(chromium),
            Err(error) => select_fallback(&error, is_root).ok_or_else(|| create_error(error))?,
        };
        let chromium = launch(fallback).await.map_err(create_error)?;
        let suffix = if is_root && !fallback.runs_as_nobody { ", and as root" } else { "" };
        run.events.emit_notice(format_args!("Chromium's own sandbox cannot run here, so pages run without it{suffix}"));
        Ok(chromium)
    }

    pub async fn stop_process(&self) {
        let process = self.process.lock().take();
        if let Some(mut process) = process {
            process.kill_group();
            // Child processes share this stderr. Until they exit, they can write to the profile that is being removed.
            process.wait_for_stderr().await;
        }
    }

    async fn launch_process(
        executable: &Path,
        confinement: Confinement,
        preferences: &Value,
        surfaces: &SurfaceUrls,
    ) -> Result<Self, LaunchError> {
        tracing::debug!(executable = %executable.display(), ?confinement, "launching Chromium");
        let proxy_host = format!("proxy-{}.invalid", generate_random_hex::<8>());
        let flags = settings::build_flags(&proxy_host, surfaces);
        let (mut process, connection) =
            ChromiumProcess::spawn_process(executable, &flags, confinement, preferences).map_err(LaunchError::Spawn)?;
        let params = targets::build_browser_auto_attach_params();
        match timeout(START_TIMEOUT, connection.call_method(None, "Target.setAutoAttach", params)).await {
            Ok(Ok(_)) => Ok(Self { connection, proxy_host, process: Mutex::new(Some(process)) }),
            Ok(Err(_)) => Err(LaunchError::Exited { stderr: process.wait_for_stderr().await }),
            Err(_) => Err(LaunchError::Timeout),
        }
    }
}

/// Returns the confinement for a second launch, if the confinement of the first can have caused `error`.
fn select_fallback(error: &LaunchError, is_root: bool) -> Option<Confinement> {
    let runs_as_nobody = match error {
        LaunchError::Exited { stderr } if stderr.to_lowercase().contains("sandbox") => is_root,
        LaunchError::Exited { stderr } if is_root && stderr.contains("ermission denied") => false,
        LaunchError::Spawn(_) if is_root => false,
        _ => return None,
    };
    Some(Confinement { is_sandboxed: false, runs_as_nobody })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_confinement_is_relaxed_only_as_far_as_the_error_requires() {
        let select_for = |stderr: &str, is_root| {
            select_fallback(&LaunchError::Exited { stderr: stderr.into() }, is_root).map(|next| next.runs_as_nobody)
        };
        assert_eq!(select_for("No usable sandbox!", true), Some(true));
        assert_eq!(select_for("No usable sandbox!", false), Some(false));
        assert_eq!(select_for("chromium: Permission denied", true), Some(false));
        assert_eq!(select_for("chromium: Permission denied", false), None);
        assert_eq!(select_for("libnss3.so: cannot open", true), None);
        assert_eq!(select_fallback(&LaunchError::Timeout, true), None);
    }
}
