//! What a container adds to the reports: its output, and an exit that the scenario did not observe.

use std::time::Duration;

use tapgate_config::{limits, text};
use tapgate_events::{Failure, FailureCause};

use super::instance::Container;
use super::state::{ProcessState, SIGKILL_EXIT_CODE};
use crate::output_buffer::OutputBuffer;

/// The time to wait for the remaining output of a removed container.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_EVIDENCE_BYTES: usize = limits::MAX_EVENT_TEXT_BYTES / 2;

impl Container {
    /// Passes the remaining output to the gate and the reports. Call it after the container is removed.
    pub async fn flush_output(&self) {
        let mut receiver = self.state.subscribe();
        let is_drained = tokio::time::timeout(DRAIN_TIMEOUT, receiver.wait_for(ProcessState::has_exited)).await.is_ok();
        for feed in self.gate_feeds.lock().take().into_iter().flatten() {
            if is_drained { feed.finish() } else { feed.finish_incomplete("the container's output did not end") }
        }
        self.report_container_output();
    }

    /// Returns a failure if any start of this container ended in an unexpected exit that was not observed.
    pub async fn find_unobserved_exit(&self) -> Option<Failure> {
        if self.is_running() && self.is_stopped_on_engine().await {
            let _ = self.client.engine.run_with_liveness_check(self.wait_for_exit()).await;
        }
        // Only one test of a test file reports the exit.
        let latest_failure = self.describe_unobserved_exit().inspect(|_| self.exit_tracker.record_observation());
        self.exit_tracker.take_earlier_failure().or(latest_failure)
    }

    /// Considers only the latest start.
    pub(super) fn describe_unobserved_exit(&self) -> Option<Failure> {
        let status = self.state.borrow().exit_result.clone()?.ok()?;
        if self.exit_tracker.is_observed() || !self.exit_tracker.is_unexpected(status) {
            return None;
        }
        let name = format!("the container `{}` {status}, and the scenario did not check it", self.name());
        let remedy = format!("if that is expected, check it: check.equal(container.wait().exitCode, {})", status.code);
        Some(
            Failure::new(FailureCause::Error, name).with_message(format_args!("{remedy}\n{}", self.quote_last_lines())),
        )
    }

    /// Reports the output of the main process. Only the first call has an effect.
    pub(super) fn report_container_output(&self) {
        if !self.state.send_if_modified(|state| !std::mem::replace(&mut state.is_output_reported, true)) {
            return;
        }
        let state = self.state.borrow();
        let exit_suffix = match &state.exit_result {
            Some(Ok(status)) if status.code != SIGKILL_EXIT_CODE || status.is_out_of_memory => {
                format!(", which {status}")
            }
            _ => String::new(),
        };
        let variant_prefix = self.spec.variant.as_ref().map_or_else(String::new, |name| format!("variant {name}, "));
        let title = format!("the container `{}` ({variant_prefix}{}){exit_suffix}", self.name(), self.image.reference);
        // The id without its `tapgate-RUN-` prefix is unique within the run.
        let file_name = format!("container-{}.log", self.client.id.splitn(3, '-').last().unwrap_or_default());
        self.report_output(title, &state.output, Some(&file_name));
    }

    /// Records the end of `output` as evidence. If there is more, it is attached as `file_name`.
    pub(super) fn report_output(&self, title: String, output: &OutputBuffer, file_name: Option<&str>) {
        let case = self.case();
        let excerpt = output.read_tail(MAX_EVIDENCE_BYTES);
        if let Some(file_name) = file_name.filter(|_| excerpt.len() >= MAX_EVIDENCE_BYTES) {
            let log = output.read_tail(self.resources.reserve_log_bytes(output.count_retained_bytes()));
            if log.len() > excerpt.len()
                && let Err(error) = case.attach_file(&title, file_name, &log)
            {
                case.recorder.record_evidence(&title, error.message);
            }
        }
        let text = if excerpt.is_empty() { "(no output)".into() } else { text::decode_lossy(&excerpt) };
        case.recorder.record_evidence(title, text);
    }
}
