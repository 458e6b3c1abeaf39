//! The connection to the adapter's process: pending calls, their deadlines, and the adapter's errors.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, PipeReader, Read, Write};
use std::sync::{Arc, Weak, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use tapgate_capability::RunContext;
use tapgate_config::{limits, text};
use tapgate_diagnostics::{CommandError, Diagnostic, HostCallError, HostErrorCode};
use tapgate_process::{Launcher, OutputPipe, Process, ProcessRole};
use tapgate_redaction::truncate_with_byte_count;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::error::AdapterError;
use super::message::{AdapterMessage, RpcError, encode_request, parse_message};

const MAX_MESSAGE_BYTES: u64 = 64 << 20;
const READ_BUFFER_BYTES: usize = 64 << 10;
/// One timeout fails its own case. This many, with no response between them, end the run.
const MAX_CONSECUTIVE_TIMEOUTS: u32 = 3;
/// How long to wait for the exit status after the adapter's stdout has closed.
const EXIT_STATUS_TIMEOUT: Duration = Duration::from_secs(2);

pub struct RpcClient {
    run: Arc<RunContext>,
    pub process: Process,
    stderr: OutputPipe,
    request_sender: mpsc::Sender<Vec<u8>>,
    calls: Mutex<CallTable>,
    error_state: watch::Sender<ErrorState>,
}

#[derive(Default)]
struct CallTable {
    last_id: u64,
    pending: HashMap<u64, PendingCall>,
    consecutive_timeouts: u32,
    is_stdout_closed: bool,
}

/// It stays in the table until it is answered or times out, even if its caller was cancelled.
struct PendingCall {
    label: String,
    reference: String,
    deadline: Instant,
    response_sender: oneshot::Sender<Result<Value, RpcError>>,
    /// Its receivers observe when the call is dropped.
    completion: watch::Sender<()>,
}

#[derive(Default)]
struct ErrorState {
    first_error: Option<AdapterError>,
    /// No further case may start.
    is_fatal: bool,
}

impl RpcClient {
    pub fn spawn_adapter(run: Arc<RunContext>, launcher: &Launcher, argv: &[String]) -> io::Result<Arc<Self>> {
        let (stdout, stdout_writer) = io::pipe()?;
        let (stderr, stderr_writer) = OutputPipe::new(|_| {})?;
        let process = launcher.spawn_process(argv, ProcessRole::Adapter, stdout_writer, stderr_writer)?;
        let (request_sender, requests) = mpsc::channel::<Vec<u8>>();
        let mut stdin = process.get_input();
        thread::Builder::new().spawn(move || requests.iter().try_for_each(|line| stdin.write_all(&line)))?;
        let client = Arc::new(Self {
            run,
            process,
            stderr,
            request_sender,
            calls: Mutex::default(),
            error_state: watch::Sender::default(),
        });
        let weak_client = Arc::downgrade(&client);
        thread::Builder::new().name("adapter".into()).spawn(move || read_messages(stdout, &weak_client))?;
        Ok(client)
    }

    /// `label` names the call in errors.
    pub async fn call_method(
        &self,
        method: &str,
        params: impl Serialize,
        label: &str,
        reference: &str,
    ) -> Result<Value, HostCallError> {
        let deadline = Instant::now() + self.get_call_timeout();
        let (response_sender, response) = oneshot::channel();
        let completion = watch::Sender::new(());
        let call =
            PendingCall { label: label.into(), reference: reference.into(), deadline, response_sender, completion };
        let id = {
            let calls = &mut *self.calls.lock();
            calls.last_id += 1;
            calls.pending.extend((!calls.is_stdout_closed).then_some((calls.last_id, call)));
            calls.last_id
        };
        // The writer thread exits only if the adapter has, which the reader thread reports.
        let _ = self.request_sender.send(encode_request(id, method, params));
        let (code, predicate) = match timeout_at(deadline, response).await {
            Ok(Ok(Ok(result))) => return Ok(result),
            Ok(Ok(Err(error))) => (HostErrorCode::Failed, format!("failed `{label}`: {error}")),
            Ok(Err(_)) => {
                let error = self.wait_for_exit_error().await;
                (HostErrorCode::Unreachable, format!("{error} before it answered `{label}`"))
            }
            Err(_) => {
                self.expire_call(id);
                (HostErrorCode::Timeout, self.create_timeout_error(label).to_string())
            }
        };
        Err(code.with_message(self.format_error_message(predicate)))
    }

    /// Waits until no call for `reference` is pending.
    pub async fn wait_for_pending_calls(&self, reference: &str) {
        let subscribe_to_call = |(id, call): (&u64, &PendingCall)| {
            (call.reference == reference).then(|| (*id, call.deadline, call.completion.subscribe()))
        };
        let subscriptions: Vec<_> = self.calls.lock().pending.iter().filter_map(subscribe_to_call).collect();
        for (id, deadline, mut completion) in subscriptions {
            if timeout_at(deadline, completion.changed()).await.is_err() {
                self.expire_call(id);
            }
        }
    }

    /// Resolves when no further case may start.
    pub async fn wait_for_fatal_error(&self) -> CommandError {
        let _ = self.error_state.subscribe().wait_for(|state| state.is_fatal).await;
        self.check_errors().await.expect_err("a fatal state has an error or a closed stdout")
    }

    /// Fails with the adapter's first error, or else if it has exited.
    pub async fn check_errors(&self) -> Result<(), CommandError> {
        let first_error = self.error_state.borrow().first_error.clone();
        let has_exited = self.calls.lock().is_stdout_closed || self.process.get_exit_status().is_some();
        match first_error {
            Some(error) => Err(self.create_command_error(&error)),
            None if has_exited => Err(self.create_command_error(&self.wait_for_exit_error().await)),
            None => Ok(()),
        }
    }

    pub fn create_command_error(&self, error: &AdapterError) -> CommandError {
        CommandError::unverified(Diagnostic::new(error.get_code(), self.format_error_message(error)))
    }

    /// Appends the end of the adapter's stderr. The message is redacted, because a scenario may receive it.
    fn format_error_message(&self, predicate: impl Display) -> String {
        let mut predicate = self.run.redactor.redact_text(&predicate.to_string()).into_owned();
        truncate_with_byte_count(&mut predicate, limits::MAX_NAME_BYTES);
        format!("the adapter {predicate}{}", self.stderr.format_excerpt("its stderr", &self.run.redactor))
    }

    async fn wait_for_exit_error(&self) -> AdapterError {
        let status = timeout(EXIT_STATUS_TIMEOUT, self.process.wait_for_exit()).await;
        status.map_or(AdapterError::StdoutClosed, AdapterError::Exited)
    }

    fn get_call_timeout(&self) -> Duration {
        self.run.suite.registry.app.adapter_timeout.0
    }

    fn create_timeout_error(&self, label: &str) -> AdapterError {
        AdapterError::Timeout { label: label.into(), timeout: self.get_call_timeout() }
    }

    /// The call could still take effect after its case's teardown, so the run cannot pass.
    fn expire_call(&self, id: u64) {
        let mut calls = self.calls.lock();
        if let Some(call) = calls.pending.remove(&id) {
            calls.consecutive_timeouts += 1;
            let is_fatal = calls.consecutive_timeouts >= MAX_CONSECUTIVE_TIMEOUTS;
            self.record_error(Some(self.create_timeout_error(&call.label)), is_fatal);
        }
    }

    fn record_error(&self, error: Option<AdapterError>, is_fatal: bool) {
        self.error_state.send_modify(|state| {
            state.first_error = state.first_error.take().or(error);
            state.is_fatal |= is_fatal;
        });
    }

    /// Reading continues after an invalid line, so that `teardown` can still be answered.
    fn handle_line(&self, line: &[u8]) {
        let add_masks = |values: Vec<String>| values.iter().for_each(|value| _ = self.run.redactor.add_mask(value));
        match parse_message(&text::decode_lossy(line)) {
            Ok(AdapterMessage::BlankLine) => {}
            Ok(AdapterMessage::Mask(values)) => add_masks(values),
            Ok(AdapterMessage::InvalidNotification { strings, error }) => {
                add_masks(strings);
                self.record_error(Some(error), true);
            }
            Ok(AdapterMessage::Response { id, result }) => {
                let mut calls = self.calls.lock();
                calls.consecutive_timeouts = 0;
                let call = calls.pending.remove(&id);
                drop(calls);
                match call {
                    Some(call) => drop(call.response_sender.send(result)),
                    // For a call that timed out, the timeout is the first error and is the one reported.
                    None => self.record_error(Some(AdapterError::UnknownId { id }), false),
                }
            }
            Err(error) => self.record_error(Some(error), true),
        }
    }
}

fn read_messages(stdout: PipeReader, client: &Weak<RpcClient>) {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, stdout);
    loop {
        let mut line = Vec::new();
        let byte_count = reader.by_ref().take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line).unwrap_or(0) as u64;
        let Some(client) = client.upgrade() else { return };
        if !matches!(byte_count, 0 | MAX_MESSAGE_BYTES) {
            client.handle_line(&line);
            continue;
        }
        let mut calls = client.calls.lock();
        calls.is_stdout_closed = true;
        client
            .record_error((byte_count > 0).then_some(AdapterError::LineTooLong { max_bytes: MAX_MESSAGE_BYTES }), true);
        calls.pending.clear();
        return;
    }
}
