//! The Chrome DevTools Protocol over a pipe. Each message is JSON followed by a NUL byte.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot, watch};

/// Chromium closes the pipe when it receives a message of 100 MiB.
const MAX_SENT_BYTES: usize = 64 << 20;
const MAX_RECEIVED_BYTES: u64 = 256 << 20;
const READ_BUFFER_BYTES: usize = 64 << 10;

/// Receives an event's name and parameters. It runs before any later response is delivered.
pub type EventListener = Arc<dyn Fn(&str, &Value) + Send + Sync>;

/// The error code is `Failed` if Chromium rejects the call, and `Unreachable` if Chromium has exited.
type CallResult = Result<Value, HostCallError>;

pub struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    state: Mutex<ConnectionState>,
    is_closed: watch::Sender<bool>,
}

#[derive(Default)]
struct ConnectionState {
    last_call_id: u64,
    pending_calls: HashMap<u64, oneshot::Sender<CallResult>>,
    listeners: HashMap<String, EventListener>,
}

/// `params` is parsed separately, so that a message whose parameters are not valid Unicode is still routed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message<'a> {
    id: Option<u64>,
    session_id: Option<&'a str>,
    method: Option<&'a str>,
    #[serde(borrow, alias = "result")]
    params: Option<&'a RawValue>,
    error: Option<ProtocolError>,
}

#[derive(Deserialize)]
struct ProtocolError {
    message: String,
}

impl Connection {
    pub fn new(mut stdin: ChildStdin, stdout: ChildStdout) -> Arc<Self> {
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        // A separate task writes, so that a call that is cancelled cannot leave a partial message.
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await
                && stdin.write_all(&message).await.is_ok()
            {}
        });
        let connection = Arc::new(Self { outgoing, state: Mutex::default(), is_closed: watch::Sender::new(false) });
        tokio::spawn(connection.clone().read_messages(BufReader::with_capacity(READ_BUFFER_BYTES, stdout)));
        connection
    }

    /// Calls the target that `session_id` is attached to, or the browser if that is `None`.
    pub async fn call_method(&self, session_id: Option<&str>, method: &str, params: Value) -> CallResult {
        let (sender, receiver) = oneshot::channel();
        self.enqueue_call(session_id, method, params, Some(sender))?;
        tokio::select! {
            biased;
            Ok(result) = receiver => result,
            error = self.wait_for_disconnect() => Err(error),
        }
    }

    /// Sends a call and ignores its result.
    pub fn send_command(&self, session_id: &str, method: &str, params: Value) {
        let _ = self.enqueue_call(Some(session_id), method, params, None);
    }

    /// `id` is a session id, or the id of a browser context to receive its `Target.attachedToTarget` events.
    pub fn add_listener(&self, id: &str, listener: EventListener) {
        self.state.lock().listeners.insert(id.into(), listener);
    }

    pub fn remove_listener(&self, id: &str) {
        self.state.lock().listeners.remove(id);
    }

    pub fn is_closed(&self) -> bool {
        *self.is_closed.borrow()
    }

    /// Waits until the pipe closes, and returns the error for the calls that were pending.
    pub async fn wait_for_disconnect(&self) -> HostCallError {
        let _ = self.is_closed.subscribe().wait_for(|is_closed| *is_closed).await;
        HostErrorCode::Unreachable.with_message("the browser crashed, or was killed")
    }

    fn enqueue_call(
        &self,
        session_id: Option<&str>,
        method: &str,
        params: Value,
        result_sender: Option<oneshot::Sender<CallResult>>,
    ) -> Result<(), HostCallError> {
        let id = {
            let mut state = self.state.lock();
            state.last_call_id += 1;
            state.last_call_id
        };
        let mut message = json!({ "id": id, "method": method, "params": params });
        if let Some(session_id) = session_id {
            message["sessionId"] = session_id.into();
        }
        let bytes = format!("{message}\0").into_bytes();
        if bytes.len() > MAX_SENT_BYTES {
            let max_mebibytes = MAX_SENT_BYTES >> 20;
            return Err(HostCallError::invalid(format_args!(
                "one call can send at most {max_mebibytes} MiB to a page"
            )));
        }
        let mut state = self.state.lock();
        state.pending_calls.retain(|_, sender| !sender.is_closed());
        state.pending_calls.extend(result_sender.map(|sender| (id, sender)));
        // If the writer task has ended, the reader task is about to report the disconnect.
        let _ = self.outgoing.send(bytes);
        Ok(())
    }

    async fn read_messages(self: Arc<Self>, mut reader: BufReader<ChildStdout>) {
        let mut is_discarding = false;
        loop {
            let mut chunk = Vec::new();
            if !matches!((&mut reader).take(MAX_RECEIVED_BYTES).read_until(0, &mut chunk).await, Ok(1..)) {
                break;
            }
            // A message over the limit is discarded, so the call that waits for it times out.
            let terminated_chunk = chunk.strip_suffix(b"\0");
            if !std::mem::replace(&mut is_discarding, terminated_chunk.is_none())
                && let Some(Ok(message)) = terminated_chunk.map(serde_json::from_slice)
            {
                self.dispatch_message(message);
            }
        }
        self.is_closed.send_replace(true);
    }

    fn dispatch_message(&self, message: Message<'_>) {
        let parse_params = || serde_json::from_str::<Value>(message.params.map_or("{}", RawValue::get));
        if let Some(id) = message.id {
            let Some(sender) = self.state.lock().pending_calls.remove(&id) else { return };
            let _ = sender.send(match &message.error {
                Some(error) => Err(HostErrorCode::Failed.with_message(&error.message)),
                None => parse_params().map_err(|error| {
                    HostErrorCode::Failed.with_message(format_args!("cannot parse the browser's response: {error}"))
                }),
            });
        } else if let Some(method) = message.method {
            let params = parse_params().unwrap_or_default();
            let listener_id = message.session_id.unwrap_or_else(|| get_str(&params["targetInfo"]["browserContextId"]));
            let listener = self.state.lock().listeners.get(listener_id).cloned();
            if let Some(listener) = listener {
                listener(method, &params);
            }
            if method == "Target.detachedFromTarget" {
                self.remove_listener(get_str(&params["sessionId"]));
            }
        }
    }
}

/// Returns a field that the protocol defines as a string, or `""` if it is absent.
pub fn get_str(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Formats a `Runtime.RemoteObject`. The description of an `Error` includes its stack trace.
pub fn format_remote_object(object: &Value) -> String {
    match (&object["value"], object["description"].as_str()) {
        (Value::String(text), _) => text.clone(),
        (_, Some(description)) => description.into(),
        _ => object.get("value").map_or("undefined".into(), Value::to_string),
    }
}
