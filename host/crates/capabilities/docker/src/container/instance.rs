//! The `Container` type, and the methods that every topic uses.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_capability::{CaseContext, MemoryReservation};
use tapgate_config::{Interval, text};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::{EngineContainer, EngineErrorKind, FileOwner, Relay};
use tapgate_logs::Feed;
use tokio::sync::{OnceCell, watch};

use super::exit_tracker::ExitTracker;
use super::state::{ExitStatus, ProcessState};
use crate::case_resources::CaseResources;
use crate::images::Image;
use crate::network::NetworkAttachment;
use crate::outcome::{ContainerHandle, Outcome, format_last_lines};
use crate::output_buffer::OutputBuffer;
use crate::spec::ContainerSpec;

// The limits on the output that an error quotes.
const MAX_EXCERPT_BYTES: usize = 2 << 10;
const MAX_EXCERPT_LINES: usize = 20;

pub struct Container {
    pub(super) resources: Arc<CaseResources>,
    /// Its `id` is never shown to the scenario.
    pub(super) client: EngineContainer,
    pub(super) image: Arc<Image>,
    pub(super) handle: ContainerHandle,
    pub(super) network: NetworkAttachment,
    pub(super) spec: ContainerSpec,
    pub(super) state: watch::Sender<ProcessState>,
    /// The gate's feeds for standard output and standard error, if the container is gated.
    pub(super) gate_feeds: Mutex<Option<[Feed; 2]>>,
    /// The socket of each forwarded port.
    pub(super) socket_paths: Mutex<HashMap<u16, PathBuf>>,
    /// Outside a pod, the relay in its network namespace, with the `start_count` for which it is valid.
    pub(super) relay: tokio::sync::Mutex<Option<(u32, Arc<Relay>)>>,
    pub(super) file_owner: OnceCell<FileOwner>,
    pub(super) is_disconnected: AtomicBool,
    /// It may have written to its `out/` mount since that was last collected.
    pub(super) is_output_dirty: AtomicBool,
    pub(super) exit_tracker: ExitTracker,
}

impl Container {
    pub fn handle(&self) -> &ContainerHandle {
        &self.handle
    }

    pub fn name(&self) -> &str {
        &self.handle.name
    }

    pub fn ports(&self) -> &[u16] {
        &self.spec.ports
    }

    pub fn is_running(&self) -> bool {
        !self.state.borrow().has_exited()
    }

    pub fn count_retained_bytes(&self) -> u64 {
        self.state.borrow().output.count_retained_bytes() as u64
    }

    pub fn read_logs(&self) -> String {
        let max_bytes = usize::try_from(self.case().lane().max_body.0).unwrap_or(usize::MAX);
        text::decode_lossy(&self.state.borrow().output.read_tail(max_bytes))
    }

    pub async fn kill_and_wait(&self) -> Result<(), HostCallError> {
        if self.is_running() {
            self.send_signal("KILL").await?;
            self.client.engine.run_with_liveness_check(self.wait_for_exit()).await??;
        }
        Ok(())
    }

    /// Kills it while another error is being returned. If that fails, teardown still removes it.
    pub(super) async fn kill_after_error(&self) {
        let _ = self.kill_and_wait().await;
    }

    /// Returns false if the container had already exited.
    pub(super) async fn send_signal(&self, signal: &str) -> Result<bool, HostCallError> {
        match self.client.send_signal(signal).await {
            Ok(()) => {
                self.exit_tracker.record_signal(signal);
                Ok(true)
            }
            Err(error) if error.kind == EngineErrorKind::NotRunning => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    pub(super) fn case(&self) -> &CaseContext {
        &self.resources.case
    }

    /// Like `verify_running`, for a call whose error tells the scenario the exit code.
    pub(super) fn require_running(&self) -> Result<(), HostCallError> {
        self.verify_running().inspect_err(|_| self.exit_tracker.record_observation())
    }

    pub(super) fn verify_running(&self) -> Result<(), HostCallError> {
        let exit_result = self.state.borrow().exit_result.clone();
        match exit_result.transpose()? {
            None => Ok(()),
            Some(status) => Err(self.create_error(HostErrorCode::Failed, format_args!("is not running: it {status}"))),
        }
    }

    pub(super) async fn wait_for_exit(&self) -> Result<ExitStatus, HostCallError> {
        let mut receiver = self.state.subscribe();
        let state = receiver.wait_for(ProcessState::has_exited).await.expect("the container owns the sender");
        state.exit_result.clone().expect("the process has exited")
    }

    /// The engine reports an exit before the attached output ends, and so before `is_running` changes.
    pub(super) async fn is_stopped_on_engine(&self) -> bool {
        let details = self.client.inspect_details().await;
        details.is_ok_and(|details| details.state.is_some_and(|state| state.running == Some(false)))
    }

    /// Awaits `future` with a liveness check. `describe_timeout` completes "the container … within 5s".
    pub(super) async fn run_with_timeout<T>(
        &self,
        timeout: Option<Duration>,
        describe_timeout: impl Fn() -> String,
        future: impl Future<Output = Result<T, HostCallError>>,
    ) -> Result<T, HostCallError> {
        let future = self.client.engine.run_with_liveness_check(Box::pin(future));
        let Some(timeout) = timeout else { return future.await? };
        match tokio::time::timeout(timeout, future).await {
            Ok(result) => result?,
            Err(_) => {
                let predicate = format!("{} within {}", describe_timeout(), Interval(timeout));
                Err(self.create_error(HostErrorCode::Timeout, predicate))
            }
        }
    }

    /// `exit_code` is `None` if `output` overflowed before the process exited.
    pub(super) fn create_outcome(
        &self,
        exit_code: Option<i32>,
        is_unexpected: bool,
        output: &OutputBuffer,
    ) -> Result<Outcome, HostCallError> {
        let (Some(exit_code), Some([stdout, stderr])) = (exit_code, output.raw_streams()) else {
            let max_body = self.case().lane().max_body;
            let message = format!("the output of `{}` is over {max_body}, the lane's `max_body`", self.name());
            return Err(self.case().recorder.record_limit_error(message));
        };
        Ok(Outcome {
            container: self.handle.clone(),
            exit_code,
            stdout: stdout.clone(),
            stderr: stderr.clone(),
            failure_output: is_unexpected.then(|| read_excerpt(output)),
            reservation: MemoryReservation::default(),
        })
    }

    /// Returns an error that quotes the last lines of output. `predicate` completes "the container …".
    pub(super) fn create_error(&self, code: HostErrorCode, predicate: impl Display) -> HostCallError {
        code.with_message(format_args!("the container `{}` {predicate}\n{}", self.name(), self.quote_last_lines()))
    }

    pub(super) fn quote_last_lines(&self) -> String {
        let excerpt = read_excerpt(&self.state.borrow().output);
        let lines: Vec<&str> = excerpt.trim_end().lines().collect();
        format_last_lines(&lines[lines.len().saturating_sub(MAX_EXCERPT_LINES)..].join("\n"))
    }
}

/// Returns the end of `output`, for an error message.
pub(super) fn read_excerpt(output: &OutputBuffer) -> String {
    text::decode_lossy(&output.read_tail(MAX_EXCERPT_BYTES))
}
