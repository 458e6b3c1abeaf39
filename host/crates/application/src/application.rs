//! An application that tapgate starts, and therefore stops.

use std::fmt::Display;
use std::future;
use std::io;
use std::sync::Arc;

use tapgate_capability::RunContext;
use tapgate_diagnostics::{CommandError, Diagnostic, ErrorCode};
use tapgate_logs::Gate;
use tapgate_process::{ExitStatus, Job, Launcher, OutputPipe, Process, ProcessRole};

use crate::error_codes;
use crate::log_sources::create_application_pipes;

pub struct Application {
    run: Arc<RunContext>,
    process: Process,
    output_pipes: [OutputPipe; 2],
    /// Its supervisor is spawned before the application, so that `stop` runs even if tapgate gets SIGKILL.
    stop_job: Option<Job>,
}

impl Application {
    pub fn run_start_command(
        run: Arc<RunContext>,
        argv: &[String],
        launcher: &Launcher,
        gate: &Gate,
    ) -> io::Result<Self> {
        let config = &run.suite.registry.app;
        // The arguments are omitted, because they may contain credentials.
        run.events.emit_notice(format_args!("starting the application with {}", argv[0]));
        let spawn_stop_job = |argv| launcher.spawn_job(argv, ProcessRole::Stop(config.start_timeout.0));
        let stop_job = config.stop.as_deref().map(spawn_stop_job).transpose()?;
        let (output_pipes, [stdout, stderr]) = create_application_pipes(gate)?;
        let process = launcher.spawn_process(argv, ProcessRole::Start, stdout, stderr)?;
        Ok(Self { run, process, output_pipes, stop_job })
    }

    /// Fails if the `start` command has exited unsuccessfully. Status 0 means that it has detached.
    pub fn check_exit_status(&self) -> Result<(), CommandError> {
        match self.process.get_exit_status() {
            Some(status) if !status.is_success() => {
                Err(self.create_error(error_codes::APPLICATION_EXITED, format_args!("the application {status}")))
            }
            _ => Ok(()),
        }
    }

    pub async fn wait_for_failure(&self) -> CommandError {
        self.process.wait_for_exit().await;
        match self.check_exit_status() {
            Ok(()) => future::pending().await,
            Err(error) => error,
        }
    }

    /// Appends the last lines of the application's output to `message`.
    pub fn create_error(&self, code: ErrorCode, message: impl Display) -> CommandError {
        let [stdout, stderr] = &self.output_pipes;
        let stdout_excerpt = stdout.format_excerpt("the application's output", &self.run.redactor);
        let stderr_excerpt = stderr.format_excerpt("its stderr", &self.run.redactor);
        CommandError::unverified(Diagnostic::new(code, format_args!("{message}{stdout_excerpt}{stderr_excerpt}")))
    }

    /// Runs `stop` and terminates the process. A crash meanwhile may not be logged, so it is added to `gate` as a record.
    pub async fn shut_down(self, gate: &Gate) -> Result<(), CommandError> {
        let was_running = self.process.get_exit_status().is_none();
        let mut stop_result = Ok(());
        match &self.stop_job {
            Some(job) => {
                job.process.close_control_pipe();
                stop_result = job.wait_for_output(&self.run.redactor).await.map(drop);
            }
            None if self.process.get_exit_status().is_some_and(ExitStatus::is_success) => {
                let notice = "`start` detached and [app] has no `stop`, so the application is left running";
                self.run.events.emit_notice(notice);
            }
            None => {}
        }
        let status = self.process.terminate_and_wait().await;
        tracing::debug!("the `start` command {status}");
        if was_running && status.is_crash() && gate.is_enabled() {
            let record = format!("the application {status} while it was being stopped\n");
            gate.create_stream("the application's exit status").push_bytes(record.as_bytes());
        }
        stop_result.map_err(|error| {
            let message = format!("the `stop` command {error}");
            CommandError::unverified(Diagnostic::new(error_codes::APPLICATION_STOP_FAILED, message))
        })
    }
}
