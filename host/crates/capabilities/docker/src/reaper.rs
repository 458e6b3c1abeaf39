//! Cleanup after SIGKILL. A second process waits for the end of a pipe whose only writer is the run,
//! and then removes the run's objects.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::{Endpoint, Engine, Labels};

use crate::installation::{Installation, RemovedCounts};

const REAPER_ARGUMENT: &str = "--reap-containers-of";
/// After this timeout, the next run removes the remaining objects.
const REAP_TIMEOUT: Duration = Duration::from_secs(180);
const RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// One empty pass is not enough, since the engine may still be processing the run's last create request.
const REQUIRED_EMPTY_PASSES: u32 = 3;

/// A run must hold one before it creates an object. Dropping it closes the pipe, which starts the cleanup.
pub struct Reaper {
    installation: Installation,
    run_id: String,
    process: Child,
    _liveness_file: File,
}

impl Reaper {
    pub fn spawn_process(run_id: &str, engine: &Engine) -> Result<Self, HostCallError> {
        let installation =
            Installation::from_state_directory().map_err(|error| HostErrorCode::Failed.with_message(error))?;
        let convert_error =
            |error| HostErrorCode::Failed.with_message(format_args!("cannot start the containers' reaper: {error}"));
        let liveness_file = installation.register_run(run_id, engine).map_err(convert_error)?;
        let process = spawn_and_wait_until_ready(run_id).map_err(convert_error)?;
        Ok(Self { installation, run_id: run_id.into(), process, _liveness_file: liveness_file })
    }

    pub fn create_labels(&self) -> Labels {
        self.installation.create_labels(&self.run_id)
    }

    /// Call it when the run has removed all of its objects.
    pub fn stop_process(mut self) {
        self.installation.unregister_run(&self.run_id);
        // If the process cannot be killed, it finds no object and exits.
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// If this process was started as a reaper, runs the reaper and returns its exit code.
pub fn run_helper_process() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    let run_id = arguments.next().filter(|first| first == REAPER_ARGUMENT).and(arguments.next())?.into_string().ok()?;
    // Both are resolved before the wait. An installation gets a new id if its directory is deleted, and the
    // user may switch to another Docker context.
    let is_clean = match (Installation::from_state_directory(), Endpoint::from_environment()) {
        (Ok(installation), Ok(endpoint)) => {
            wait_for_parent_exit().is_ok() && reap_objects(&installation, &run_id, &endpoint)
        }
        _ => false,
    };
    Some(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn spawn_and_wait_until_ready(run_id: &str) -> io::Result<Child> {
    // This path is the running executable even after an upgrade has replaced its file.
    let program = Some(Path::new("/proc/self/exe")).filter(|path| path.exists());
    let mut process = Command::new(program.map_or_else(env::current_exe, |path| Ok(path.into()))?)
        .arg0("tapgate")
        .args([REAPER_ARGUMENT, run_id])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    process.stdout.take().expect("stdout is piped").read_exact(&mut [0])?;
    Ok(process)
}

fn wait_for_parent_exit() -> io::Result<()> {
    // In its own session it receives no signal that is sent to the run's terminal or process group.
    rustix::process::setsid()?;
    io::stdout().write_all(b"\n")?;
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}

/// Returns whether every object was removed.
fn reap_objects(installation: &Installation, run_id: &str, endpoint: &Endpoint) -> bool {
    let Ok(runtime) = tokio::runtime::Builder::new_current_thread().enable_all().build() else { return false };
    let remove_objects = || async {
        let engine = Engine::connect_to(endpoint.clone()).await?;
        installation.remove_objects(&engine, |owner| owner == run_id).await
    };
    let start_time = Instant::now();
    let mut empty_pass_count = 0;
    while start_time.elapsed() < REAP_TIMEOUT {
        let is_empty = runtime.block_on(remove_objects()) == Ok(RemovedCounts::default());
        empty_pass_count = if is_empty { empty_pass_count + 1 } else { 0 };
        if empty_pass_count == REQUIRED_EMPTY_PASSES {
            installation.unregister_run(run_id);
            return true;
        }
        thread::sleep(RETRY_INTERVAL);
    }
    false
}
