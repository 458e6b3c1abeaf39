//! Waits until a container is ready. No condition requires a shell in the image.

use std::ops::ControlFlow;
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::{ExecResult, OutputChunk};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep};

use super::instance::Container;
use crate::output_buffer::LineCounter;
use crate::spec::{Invocation, ReadinessCondition};

/// A server that is starting may accept a request and never respond to it.
const HTTP_PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_PROBE_OUTPUT_BYTES: usize = 1 << 20;
const MIN_PROBE_INTERVAL: Duration = Duration::from_millis(5);
const MAX_PROBE_INTERVAL: Duration = Duration::from_millis(250);

/// Records the pending condition as evidence if the wait is dropped, which happens when the case times out.
struct PendingConditionGuard<'a> {
    container: &'a Container,
    description: Mutex<Option<String>>,
}

impl Container {
    pub async fn wait_for_log(
        &self,
        pattern: &str,
        times: u32,
        timeout: Option<Duration>,
    ) -> Result<(), HostCallError> {
        let describe_timeout = || format!("did not {}", describe_log_condition(pattern, times));
        self.run_with_timeout(timeout, describe_timeout, self.wait_for_lines(pattern, times)).await
    }

    pub(super) async fn wait_until_ready(&self) -> Result<(), HostCallError> {
        let pending = PendingConditionGuard { container: self, description: Mutex::default() };
        let all_conditions = async {
            for condition in &self.spec.readiness {
                *pending.description.lock() = Some(describe_condition(condition));
                match condition {
                    ReadinessCondition::Log { pattern, times } => self.wait_for_lines(pattern, *times).await?,
                    _ => self.poll_condition(condition).await?,
                }
            }
            Ok(())
        };
        let describe_timeout = || format!("did not {}", pending.description.lock().as_deref().unwrap_or("start"));
        let result = self.run_with_timeout(self.spec.process.timeout, describe_timeout, all_conditions).await;
        pending.description.lock().take();
        result
    }

    async fn wait_for_lines(&self, pattern: &str, times: u32) -> Result<(), HostCallError> {
        let mut counter = LineCounter::new(pattern)?;
        let mut receiver = self.state.subscribe();
        let mut is_satisfied = false;
        let change = receiver.wait_for(|state| {
            is_satisfied = counter.count_lines(&state.output) >= times as usize;
            is_satisfied || state.has_exited()
        });
        drop(change.await);
        if is_satisfied { Ok(()) } else { Err(self.wait_for_early_exit(&describe_log_condition(pattern, times)).await) }
    }

    async fn poll_condition(&self, condition: &ReadinessCondition) -> Result<(), HostCallError> {
        let start_time = Instant::now();
        let polling = async {
            loop {
                match self.probe_condition(condition).await {
                    Ok(true) => return Ok(()),
                    Ok(false) => sleep((start_time.elapsed() / 4).clamp(MIN_PROBE_INTERVAL, MAX_PROBE_INTERVAL)).await,
                    // The other branch is about to report the exit, which is the more useful error.
                    Err(error) if error.code == HostErrorCode::Failed && self.is_stopped_on_engine().await => {
                        std::future::pending().await
                    }
                    Err(error) => return Err(error),
                }
            }
        };
        let description = describe_condition(condition);
        tokio::select! {
            biased;
            error = self.wait_for_early_exit(&description) => Err(error),
            result = polling => result,
        }
    }

    async fn probe_condition(&self, condition: &ReadinessCondition) -> Result<bool, HostCallError> {
        match condition {
            ReadinessCondition::Port(port) => Ok(self.connect_to_port(*port).await?.is_some()),
            ReadinessCondition::Http { port, path } => self.probe_http(*port, path).await,
            ReadinessCondition::Command(argv) => self.probe_command(argv.clone()).await,
            ReadinessCondition::Healthy => self.probe_command(self.get_health_check_command()?).await,
            ReadinessCondition::Log { .. } => unreachable!("a log condition is not polled"),
        }
    }

    async fn probe_command(&self, argv: Vec<String>) -> Result<bool, HostCallError> {
        let mut byte_count = 0;
        let discard_chunk = |chunk: OutputChunk| {
            byte_count += chunk.bytes.len();
            if byte_count > MAX_PROBE_OUTPUT_BYTES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        Ok(self.stream_command(&Invocation::new(argv), discard_chunk).await? == ExecResult::Exited(0))
    }

    /// Returns whether a GET request receives a 2xx status.
    async fn probe_http(&self, port: u16, path: &str) -> Result<bool, HostCallError> {
        let Some(connection) = self.connect_to_port(port).await? else { return Ok(false) };
        let (mut client_stream, relay_stream) = tokio::io::duplex(4096);
        let request =
            format!("GET {path} HTTP/1.1\r\nHost: {}:{port}\r\nAccept: */*\r\nConnection: close\r\n\r\n", self.name());
        let client = async move {
            let mut status_prefix = [0; b"HTTP/1.1 2".len()];
            client_stream.write_all(request.as_bytes()).await.is_ok()
                && client_stream.read_exact(&mut status_prefix).await.is_ok()
                && status_prefix.starts_with(b"HTTP/1.")
                && status_prefix.ends_with(b" 2")
        };
        let exchange = async { tokio::join!(client, connection.copy_bidirectional(relay_stream)).0 };
        Ok(tokio::time::timeout(HTTP_PROBE_TIMEOUT, exchange).await.unwrap_or(false))
    }

    /// tapgate runs the image's health check itself, since the engine waits 30 s before its first run by default.
    fn get_health_check_command(&self) -> Result<Vec<String>, HostCallError> {
        let config = &self.image.config;
        match config.healthcheck.as_ref().and_then(|check| check.test.as_deref()?.split_first()) {
            Some((form, argv)) if form == "CMD" => Ok(argv.to_vec()),
            Some((form, script)) if form == "CMD-SHELL" => {
                let shell = config.shell.clone().unwrap_or_else(|| vec!["/bin/sh".into(), "-c".into()]);
                Ok([&shell, script].concat())
            }
            _ => Err(HostCallError::invalid(format_args!(
                "{} has no health check; wait for a log line or a port",
                self.image.reference
            ))),
        }
    }

    /// Waits for the exit, and returns the error for the unmet condition that `description` names.
    async fn wait_for_early_exit(&self, description: &str) -> HostCallError {
        match self.wait_for_exit().await {
            Ok(status) => {
                self.exit_tracker.record_observation();
                self.create_error(HostErrorCode::Failed, format_args!("{status}, and did not {description}"))
            }
            Err(error) => error,
        }
    }
}

impl Drop for PendingConditionGuard<'_> {
    fn drop(&mut self) {
        if let Some(description) = self.description.lock().take() {
            let title = format!("the container `{}` was not ready", self.container.name());
            self.container.case().recorder.record_evidence(title, format!("it did not {description}"));
        }
    }
}

/// Completes "the container did not …".
fn describe_condition(condition: &ReadinessCondition) -> String {
    match condition {
        ReadinessCondition::Log { pattern, times } => describe_log_condition(pattern, *times),
        ReadinessCondition::Port(port) => format!("accept a connection on port {port}"),
        ReadinessCondition::Http { port, path } => format!("answer GET {path} on port {port} with a 2xx"),
        ReadinessCondition::Healthy => "pass its health check".into(),
        ReadinessCondition::Command(argv) => format!("pass `{}`", argv.join(" ")),
    }
}

fn describe_log_condition(pattern: &str, times: u32) -> String {
    match times {
        1 => format!("print a line that matches /{pattern}/"),
        _ => format!("print {times} lines that match /{pattern}/"),
    }
}
