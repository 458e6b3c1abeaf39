//! The Chromium process, with its profile directory and its process group.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;
use tapgate_config::text::decode_lossy;
use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use crate::protocol::Connection;

const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_STDERR_BYTES: u64 = 8 << 10;
/// The user id and the group id of `nobody`.
const NOBODY_ID: u32 = 65534;

/// Moves the protocol pipe to the descriptors 3 and 4, where Chromium expects it. Chromium exits when
/// that pipe closes, so the shell removes the home directory even if tapgate receives SIGKILL.
const LAUNCH_SCRIPT: &str = r#"home=$1; shift; "$@" 3<&0 4>&1 </dev/null >&2; exec >/dev/null; rm -rf "$home""#;

/// Other variables are removed, because they may hold secrets or proxy settings.
const INHERITED_VARIABLES: [&str; 5] = ["PATH", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "TZ"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Confinement {
    /// Chromium's own sandbox is enabled.
    pub is_sandboxed: bool,
    pub runs_as_nobody: bool,
}

/// Dropping it kills the process group.
pub struct ChromiumProcess {
    /// The leader of the process group. It is never awaited, so its id cannot be reused.
    shell: Child,
    stderr_task: JoinHandle<String>,
    _home_directory: TempDir,
}

impl ChromiumProcess {
    pub fn spawn_process(
        executable: &Path,
        flags: &[String],
        confinement: Confinement,
        preferences: &Value,
    ) -> io::Result<(Self, Arc<Connection>)> {
        let home_directory =
            tempfile::Builder::new().prefix("tapgate-").permissions(Permissions::from_mode(0o700)).tempdir()?;
        let home = home_directory.path();
        let preferences_path = home.join("profile/Default/Preferences");
        fs::create_dir_all(home.join("profile/Default"))?;
        fs::write(&preferences_path, preferences.to_string())?;

        let mut command = Command::new("/bin/sh");
        command.args(["-c", LAUNCH_SCRIPT, "tapgate-browser"]).arg(home).arg(executable).args(flags);
        command.arg(format!("--user-data-dir={}/profile", home.display()));
        command.env_clear().envs(INHERITED_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))));
        command.env("HOME", home).env("TMPDIR", home).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        // With a separate process group, Ctrl-C reaches only tapgate, which can then still take screenshots.
        command.current_dir("/").process_group(0);
        if confinement.runs_as_nobody {
            for path in preferences_path.ancestors().take_while(|path| path.starts_with(home)) {
                chown(path, Some(NOBODY_ID), Some(NOBODY_ID))?;
            }
            command.uid(NOBODY_ID).gid(NOBODY_ID);
        }
        if !confinement.is_sandboxed {
            command.arg("--no-sandbox");
        }
        let mut shell = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let stdin = shell.stdin.take().expect("stdin is piped");
        let stdout = shell.stdout.take().expect("stdout is piped");
        let stderr_task = tokio::spawn(read_stderr_prefix(shell.stderr.take().expect("stderr is piped")));
        Ok((Self { shell, stderr_task, _home_directory: home_directory }, Connection::new(stdin, stdout)))
    }

    pub fn kill_group(&self) {
        if let Some(group_id) = self.shell.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            // It fails only if the group no longer exists.
            let _ = kill_process_group(group_id, Signal::KILL);
        }
    }

    /// Waits until every process of the group has closed stderr, and returns the start of that output.
    pub async fn wait_for_stderr(&mut self) -> String {
        timeout(EXIT_TIMEOUT, &mut self.stderr_task).await.ok().and_then(Result::ok).unwrap_or_default()
    }
}

impl Drop for ChromiumProcess {
    fn drop(&mut self) {
        self.kill_group();
    }
}

/// Reads `stderr` to its end and returns the first `MAX_STDERR_BYTES`, which explain a failed launch.
async fn read_stderr_prefix(mut stderr: ChildStderr) -> String {
    let mut prefix = Vec::new();
    let _ = (&mut stderr).take(MAX_STDERR_BYTES).read_to_end(&mut prefix).await;
    let _ = tokio::io::copy(&mut stderr, &mut tokio::io::sink()).await;
    decode_lossy(&prefix)
}
