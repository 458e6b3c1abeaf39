//! Commands inside a running container.

use std::ops::ControlFlow;

use tapgate_config::limits;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::models::ExecConfig;
use tapgate_docker_client::{ExecResult, OutputChunk};

use super::instance::{Container, read_excerpt};
use crate::outcome::Outcome;
use crate::output_buffer::OutputBuffer;
use crate::spec::Invocation;

/// Reports a command's output when it is dropped, which also happens when the case times out.
struct OutputReportGuard<'a> {
    container: &'a Container,
    title: String,
    output: OutputBuffer,
}

impl Container {
    /// `command_line` is shown in reports, so it has placeholders where `invocation` has secrets.
    pub async fn execute_command(&self, invocation: &Invocation, command_line: &str) -> Result<Outcome, HostCallError> {
        self.require_running()?;
        self.upload_output_changes().await?;

        let mut report = OutputReportGuard {
            container: self,
            title: format!("`{command_line}` in `{}`", self.name()),
            output: OutputBuffer::new(self.case().lane().max_body.0, &self.case().run.redactor),
        };
        let execution = self.stream_command(invocation, |chunk| {
            report.output.push_chunk(chunk.stream_index, &chunk.bytes);
            if report.output.has_overflowed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let describe_timeout = || "was killed, since a command in it did not exit".into();
        let result = self.run_with_timeout(invocation.timeout, describe_timeout, execution).await;
        if matches!(&result, Ok(ExecResult::Detached) | Err(HostCallError { code: HostErrorCode::Timeout, .. })) {
            // The engine can terminate a command only by killing its container.
            self.kill_after_error().await;
        }
        let exit_code = match result? {
            ExecResult::Exited(code) => Some(code),
            ExecResult::Detached => None,
            ExecResult::NotStarted => {
                let message = format!("cannot start {}: {}", report.title, read_excerpt(&report.output).trim());
                return Err(HostErrorCode::Failed.with_message(message));
            }
        };
        report.title.extend(exit_code.map(|code| format!(", which exited with {code}")));
        let outcome = self.create_outcome(exit_code, exit_code != Some(0), &report.output)?;
        self.collect_output_volume().await?;
        Ok(outcome)
    }

    /// Runs `invocation` and passes its output to `consume_chunk`, until it exits or `consume_chunk` breaks.
    pub(super) async fn stream_command(
        &self,
        invocation: &Invocation,
        consume_chunk: impl FnMut(OutputChunk) -> ControlFlow<()>,
    ) -> Result<ExecResult, HostCallError> {
        let config = ExecConfig {
            cmd: Some(invocation.argv.clone()),
            env: Some(invocation.format_environment()),
            user: invocation.user.clone(),
            working_dir: invocation.workdir.clone(),
            ..Default::default()
        };
        Ok(self.client.execute_command(config, invocation.stdin(), consume_chunk).await?)
    }
}

impl Drop for OutputReportGuard<'_> {
    fn drop(&mut self) {
        self.container.case().run.redactor.truncate_text(&mut self.title, limits::MAX_NAME_BYTES);
        self.container.report_output(std::mem::take(&mut self.title), &self.output, None);
    }
}
