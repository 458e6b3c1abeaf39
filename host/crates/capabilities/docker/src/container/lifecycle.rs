//! Starting and stopping a container, and reading its output while it runs.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tapgate_diagnostics::HostCallError;
use tapgate_docker_client::{Attachment, EngineErrorKind, OutputChunk, write_stdin_during};

use super::instance::Container;
use super::state::{ExitStatus, SIGKILL_EXIT_CODE};
use crate::outcome::Outcome;
use crate::output_buffer::OutputBuffer;

const DEFAULT_GRACE_PERIOD: Duration = Duration::from_secs(10);

impl Container {
    pub async fn run_until_exit(self: &Arc<Self>) -> Result<Outcome, HostCallError> {
        self.start_process().await?;
        let result = self.wait_for_outcome(self.spec.process.timeout).await;
        if result.is_err() {
            self.kill_after_error().await;
        }
        // The scenario has no handle that can read the output again, so the buffer is freed.
        self.report_container_output();
        self.state.send_modify(|state| state.output = OutputBuffer::new(0, &self.case().run.redactor));
        result
    }

    pub async fn start_until_ready(self: &Arc<Self>) -> Result<(), HostCallError> {
        self.start_process().await?;
        let result = self.wait_until_ready().await;
        if result.is_err() {
            self.kill_after_error().await;
        }
        result
    }

    pub async fn wait_for_outcome(&self, timeout: Option<Duration>) -> Result<Outcome, HostCallError> {
        let mut receiver = self.state.subscribe();
        let completion = async {
            let state = receiver.wait_for(|state| state.has_exited() || state.output.has_overflowed()).await;
            let state = state.expect("the container owns the sender");
            let status = state.exit_result.clone().transpose()?;
            let is_unexpected = status.is_some_and(|status| self.exit_tracker.is_unexpected(status));
            let outcome = self.create_outcome(status.map(|status| status.code), is_unexpected, &state.output)?;
            self.exit_tracker.record_observation();
            Ok(outcome)
        };
        let outcome = self.run_with_timeout(timeout, || "did not exit".into(), completion).await?;
        self.collect_output_volume().await?;
        Ok(outcome)
    }

    /// Sends the image's stop signal, and SIGKILL after `grace_period`.
    pub async fn stop_gracefully(&self, grace_period: Option<Duration>) -> Result<(), HostCallError> {
        if self.is_running() {
            let stop_signal = self.image.config.stop_signal.as_deref().filter(|name| !name.is_empty());
            if self.send_signal(stop_signal.unwrap_or("TERM")).await? {
                self.exit_tracker.record_stop();
            }
            if tokio::time::timeout(grace_period.unwrap_or(DEFAULT_GRACE_PERIOD), self.wait_for_exit()).await.is_err() {
                self.kill_and_wait().await?;
            }
        }
        self.wait_for_exit().await?;
        self.collect_output_volume().await
    }

    /// Waits for the exit only if `signal` is SIGKILL, which is the default.
    pub async fn kill_with_signal(&self, signal: Option<&str>) -> Result<(), HostCallError> {
        self.require_running()?;
        match signal.map(str::to_ascii_uppercase).as_deref() {
            None | Some("KILL" | "SIGKILL" | "9") => {
                self.kill_and_wait().await?;
                self.collect_output_volume().await
            }
            Some("") => Err(HostCallError::invalid("`signal` is empty; use a name such as \"HUP\"")),
            Some(signal) => self.send_signal(signal).await.map(drop),
        }
    }

    pub async fn pause_processes(&self) -> Result<(), HostCallError> {
        self.require_running()?;
        Ok(self.client.pause_processes().await?)
    }

    pub async fn unpause_processes(&self) -> Result<(), HostCallError> {
        self.require_running()?;
        Ok(self.client.unpause_processes().await?)
    }

    async fn start_process(self: &Arc<Self>) -> Result<(), HostCallError> {
        let attachment = self.client.attach_streams(self.spec.process.stdin.is_some()).await?;
        self.is_output_dirty.store(true, Ordering::Relaxed);
        self.exit_tracker.record_start(self.describe_unobserved_exit());
        self.state.send_modify(|state| {
            state.output.mark_start();
            state.start_count += 1;
            state.exit_result = None;
        });
        // It is a separate task, so that the output is read even if the caller is dropped, and so that
        // teardown waits for the start.
        let container = self.clone();
        let start = async move {
            let result = container.client.start_process(&container.image.reference).await;
            match &result {
                Ok(()) => {
                    container.resources.spawn_until_teardown(container.clone().enforce_write_limits());
                    tokio::spawn(container.consume_output(attachment));
                }
                Err(error) => container.state.send_modify(|state| state.exit_result = Some(Err(error.clone().into()))),
            }
            result
        };
        Ok(self.resources.run_to_completion(start).await?)
    }

    /// Reads the output to its end, and then publishes the exit status.
    async fn consume_output(self: Arc<Self>, Attachment { mut output, input }: Attachment) {
        let reader = async {
            while let Some(OutputChunk { stream_index, bytes }) = output.read_chunk().await? {
                if let Some(feeds) = &mut *self.gate_feeds.lock() {
                    feeds[stream_index].push_bytes(&bytes);
                }
                self.state.send_modify(|state| {
                    state.output_byte_count += bytes.len() as u64;
                    state.output.push_chunk(stream_index, &bytes);
                });
            }
            self.read_exit_status().await
        };
        let exit_result = write_stdin_during(input, self.spec.process.stdin(), reader).await;
        let mut feeds = self.gate_feeds.lock();
        match &exit_result {
            // The output of the next start must not continue an incomplete line.
            Ok(_) => feeds.iter_mut().flatten().for_each(|feed| feed.push_bytes(b"\n")),
            Err(error) => feeds.take().into_iter().flatten().for_each(|feed| feed.finish_incomplete(&error.message)),
        }
        self.state.send_modify(|state| state.exit_result = Some(exit_result));
    }

    async fn read_exit_status(&self) -> Result<ExitStatus, HostCallError> {
        let teardown_token = &self.resources.teardown_token;
        let code = match self.client.read_exit_code().await {
            // Teardown has killed and removed it.
            Err(error) if error.kind == EngineErrorKind::NotFound && teardown_token.is_cancelled() => SIGKILL_EXIT_CODE,
            result => result?,
        };
        let is_out_of_memory =
            code == SIGKILL_EXIT_CODE && !teardown_token.is_cancelled() && self.was_oom_killed().await;
        Ok(ExitStatus { code, is_out_of_memory })
    }

    async fn was_oom_killed(&self) -> bool {
        let details = self.client.inspect_details().await;
        details.is_ok_and(|details| details.state.is_some_and(|state| state.oom_killed == Some(true)))
    }
}
