//! Commands inside a running container.

use std::ops::ControlFlow;
use std::time::Duration;

use bollard::exec::{StartExecOptions, StartExecResults};
use bollard::models::ExecConfig;
use tokio::time::sleep;

use crate::attachment::{OutputChunk, OutputStream, write_stdin_during};
use crate::container::EngineContainer;
use crate::error::{EngineError, EngineErrorKind};

const VERB: &str = "run a command in";
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(1);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug, PartialEq)]
pub enum ExecResult {
    Exited(i32),
    /// The caller stopped reading the output. The command may still be running.
    Detached,
    /// The engine reports its own error as the command's output, with the exit code 126 or 127.
    NotStarted,
}

impl EngineContainer {
    /// Runs a command and passes its output to `consume_chunk`, until it ends or `consume_chunk` breaks.
    pub async fn execute_command(
        &self,
        config: ExecConfig,
        stdin: Option<&[u8]>,
        mut consume_chunk: impl FnMut(OutputChunk) -> ControlFlow<()>,
    ) -> Result<ExecResult, EngineError> {
        let api = &self.engine.api;
        let config = ExecConfig {
            attach_stdin: Some(stdin.is_some()),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            ..config
        };
        let exec_id = self.send_request(VERB, api.create_exec(&self.id, config)).await?.id;
        let response = self.send_request(VERB, api.start_exec(&exec_id, Some(StartExecOptions::default()))).await?;
        let StartExecResults::Attached { output, input } = response else {
            let error = EngineErrorKind::Failed.with_message("the engine did not attach");
            return Err(error.with_action(format_args!("{VERB} `{}`", self.display_name)));
        };
        let mut output = OutputStream(output);
        let reader = async {
            while let Some(chunk) = output.read_chunk().await? {
                if consume_chunk(chunk).is_break() {
                    return Ok(false);
                }
            }
            Ok::<_, EngineError>(true)
        };
        let has_output_ended = write_stdin_during(input, stdin, reader).await?;
        if has_output_ended { self.poll_exec_result(&exec_id).await } else { Ok(ExecResult::Detached) }
    }

    /// The output can end before the engine has the exit code, and the API has no call that waits for it.
    async fn poll_exec_result(&self, exec_id: &str) -> Result<ExecResult, EngineError> {
        let mut interval = MIN_POLL_INTERVAL;
        loop {
            let details = self.send_request(VERB, self.engine.api.inspect_exec(exec_id)).await?;
            match (details.running, details.exit_code, details.pid) {
                (Some(false), Some(126 | 127), Some(0)) => return Ok(ExecResult::NotStarted),
                (Some(false), Some(code), _) => return Ok(ExecResult::Exited(i32::try_from(code).unwrap_or(-1))),
                _ => sleep(interval).await,
            }
            interval = (interval * 2).min(MAX_POLL_INTERVAL);
        }
    }
}
