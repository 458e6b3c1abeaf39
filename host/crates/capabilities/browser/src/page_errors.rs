//! The application errors of a case's pages: uncaught exceptions and 5xx responses.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::Value;
use tapgate_capability::{ApplicationError, ApplicationErrorKind, CaseContext};
use tapgate_config::text::generate_random_hex;
use tapgate_events::Exchange;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::protocol::{format_remote_object, get_str};

/// The number of errors that one case may have. They are stored until its scenario ends.
const MAX_ERRORS: usize = 10_000;
/// The minimum number of recent requests whose method and URL are stored.
const TRACKED_REQUEST_COUNT: usize = 4_096;
/// When the scenario ends, a request without a response is awaited until it has this age.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(1);
/// Chromium reports the status of a failed WebSocket handshake only in the text after this prefix.
const HANDSHAKE_STATUS_PREFIX: &str = "Unexpected response code: ";

/// The `source` of an `ApplicationError`.
const ERROR_SOURCE: &str = "browser";

/// Identifies the request for a tab's main document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DocumentId(pub String);

/// The target that sent an event.
pub struct EventSource<'a> {
    pub target_id: &'a str,
    pub url: &'a str,
    /// False for a popup, frame or worker, whose status a scenario cannot read.
    pub is_tab: bool,
}

pub struct ErrorCollector {
    case: Arc<CaseContext>,
    state: Mutex<CollectorState>,
    request_finished: Notify,
}

#[derive(Default)]
struct CollectorState {
    /// By target id and exception id.
    exceptions: IndexMap<(String, u64), ApplicationError>,
    /// By request id, oldest first.
    requests: IndexMap<String, Request>,
    error_count: usize,
}

/// Its events come from two processes, in no fixed order.
#[derive(Default)]
struct Request {
    method: String,
    url: String,
    is_main_document: bool,
    /// `None` once a response or a network error has arrived.
    pending_since: Option<Instant>,
    is_finished: bool,
    /// Set only for a 5xx status.
    error_status: Option<u16>,
    is_dismissed: bool,
}

impl ErrorCollector {
    pub fn new(case: Arc<CaseContext>) -> Self {
        Self { case, state: Mutex::default(), request_finished: Notify::new() }
    }

    pub fn handle_event(&self, source: &EventSource<'_>, event: &str, params: &Value) {
        let request_id = get_str(&params["requestId"]);
        match event {
            "Runtime.exceptionThrown" => self.add_exception(source, &params["exceptionDetails"]),
            // A handler was attached to a rejected promise later.
            "Runtime.exceptionRevoked" => {
                let key = (source.target_id.to_owned(), params["exceptionId"].as_u64().unwrap_or_default());
                let mut state = self.state.lock();
                if state.exceptions.shift_remove(&key).is_some() {
                    state.error_count -= 1;
                }
            }
            "Network.requestWillBeSent" => self.start_request(source, request_id, params),
            "Network.webSocketCreated" => {
                let url = self.case.truncate_name(get_str(&params["url"]));
                let mut state = self.state.lock();
                let request = state.get_request(request_id);
                request.method = "GET".into();
                request.url = url;
            }
            "Network.responseReceived" => self.finish_request(request_id, params["response"]["status"].as_u64()),
            // The only event with the status of a response that CORS hides from the page.
            "Network.responseReceivedExtraInfo" => {
                let status = params["statusCode"].as_u64();
                if status.is_some_and(|status| status >= 500) {
                    self.finish_request(request_id, status);
                }
            }
            "Network.webSocketFrameError" => {
                let status = get_str(&params["errorMessage"]).split_once(HANDSHAKE_STATUS_PREFIX);
                self.finish_request(request_id, status.and_then(|(_, status)| status.parse().ok()));
            }
            "Network.loadingFailed" | "Network.loadingFinished" => self.finish_request(request_id, None),
            _ => {}
        }
    }

    /// Excludes the document's response from the errors.
    pub fn dismiss_document(&self, id: &DocumentId) {
        let mut state = self.state.lock();
        let request = state.get_request(&id.0);
        let was_error = request.is_error();
        request.is_dismissed = true;
        state.error_count -= usize::from(was_error);
    }

    /// Waits for the responses to the requests that are in flight now. Returns whether there were any.
    pub async fn wait_for_responses(&self) -> bool {
        let called_at = Instant::now();
        let mut has_waited = false;
        loop {
            let request_finished = self.request_finished.notified();
            let latest_start = {
                let state = self.state.lock();
                let start_times = state.requests.values().filter_map(|request| request.pending_since);
                start_times.filter(|start| *start <= called_at && start.elapsed() < RESPONSE_TIMEOUT).max()
            };
            let Some(latest_start) = latest_start else { return has_waited };
            has_waited = true;
            let _ = timeout_at(latest_start + RESPONSE_TIMEOUT, request_finished).await;
        }
    }

    /// Returns the 5xx responses first, since an exception is often the consequence of one.
    pub fn take_errors(&self) -> Vec<ApplicationError> {
        let state = &mut *self.state.lock();
        state.error_count = 0;
        // The other requests stay, since one that is in flight can fail during the next test.
        let failed_requests = state.requests.extract_if(.., |_, request| request.is_error());
        let server_errors = failed_requests.filter_map(|(_, request)| self.describe_server_error(request));
        server_errors.chain(std::mem::take(&mut state.exceptions).into_values()).collect()
    }

    fn add_exception(&self, source: &EventSource<'_>, details: &Value) {
        // Chromium's own error page is not the application's.
        if get_str(&details["url"]).starts_with("chrome-error:") {
            return;
        }
        let heading = get_str(&details["text"]);
        let description = details.get("exception").map_or_else(|| heading.to_owned(), format_remote_object);
        let description = self.case.truncate_name(&description);
        let cause = if heading.starts_with("Uncaught (in promise)") {
            "a promise was rejected in the page, and no handler was attached"
        } else {
            "a script of the page threw an exception, and nothing caught it"
        };
        let summary = description.lines().next().unwrap_or_default().to_owned();
        let error = ApplicationError {
            source: ERROR_SOURCE,
            kind: ApplicationErrorKind::Exception { page_url: self.case.truncate_name(source.url), summary },
            explanation: format!("{cause}\n{description}"),
            exchange: None,
        };
        let key = (source.target_id.to_owned(), details["exceptionId"].as_u64().unwrap_or_default());
        let mut state = self.state.lock();
        if self.count_error(&mut state) {
            // The ids start again in a new renderer process, so an earlier exception may have this one.
            if let Some(earlier) = state.exceptions.insert(key, error) {
                let unique_key = (generate_random_hex::<8>(), 0);
                state.exceptions.insert(unique_key, earlier);
            }
        }
    }

    fn start_request(&self, source: &EventSource<'_>, request_id: &str, params: &Value) {
        let url = self.case.truncate_name(get_str(&params["request"]["url"]));
        // The browser requests the default icon by itself, at a time of its choice.
        let is_default_icon = params["type"] == "Other" && url.ends_with("/favicon.ico");
        let is_main_document = source.is_tab && params["type"] == "Document" && params["frameId"] == source.target_id;
        let mut state = self.state.lock();
        let request = state.get_request(request_id);
        request.method = self.case.truncate_name(get_str(&params["request"]["method"]));
        request.is_main_document = is_main_document;
        request.is_dismissed |= is_default_icon;
        request.pending_since =
            (!request.is_finished && !is_default_icon && url.starts_with("http")).then(Instant::now);
        request.url = url;
    }

    fn finish_request(&self, request_id: &str, status: Option<u64>) {
        let error_status =
            status.and_then(|status| u16::try_from(status).ok()).filter(|status| (500..600).contains(status));
        let mut state = self.state.lock();
        let request = state.get_request(request_id);
        request.is_finished = true;
        request.pending_since = None;
        let is_new_error = error_status.is_some() && request.error_status.is_none() && !request.is_dismissed;
        if is_new_error && self.count_error(&mut state) {
            state.get_request(request_id).error_status = error_status;
        }
        self.request_finished.notify_waiters();
    }

    /// Returns false, and fails the case, if it already has `MAX_ERRORS` errors.
    fn count_error(&self, state: &mut CollectorState) -> bool {
        if state.error_count >= MAX_ERRORS {
            let message = format!("the case's pages had more than {MAX_ERRORS} uncaught exceptions and 5xx responses");
            self.case.recorder.record_fatal_limit(message);
            return false;
        }
        state.error_count += 1;
        true
    }

    fn describe_server_error(&self, request: Request) -> Option<ApplicationError> {
        // A request without a URL was not sent by a page's script or markup.
        let status = request.error_status.filter(|_| request.is_error() && !request.url.is_empty())?;
        let Request { method, url, is_main_document, .. } = request;
        // The URL is redacted before it is quoted, because quoting can change the spelling of a secret.
        let redacted_url = self.case.run.redactor.redact_text(&url).into_owned();
        let exchange = Box::new(Exchange {
            request: format!("{method} {redacted_url}"),
            response: format!("HTTP {status}"),
            curl: shlex::try_join(["curl", "-ig", "-X", method.as_str(), redacted_url.as_str()]).unwrap_or_default(),
        });
        let explanation = if is_main_document {
            format!(
                "the scenario never read the status of the page while it showed this document\n\
                 if {status} is expected, check it: check.equal(page.status, {status})"
            )
        } else {
            "a page sent this request".into()
        };
        let kind = ApplicationErrorKind::ServerError { method, url, status };
        Some(ApplicationError { source: ERROR_SOURCE, kind, explanation, exchange: Some(exchange) })
    }
}

impl CollectorState {
    /// Returns the entry for `request_id`, which is created if necessary.
    fn get_request(&mut self, request_id: &str) -> &mut Request {
        if self.requests.len() >= 2 * TRACKED_REQUEST_COUNT + MAX_ERRORS {
            // Many entries at once, so that the amortized cost per request is constant.
            let mut remaining_count = self.requests.len();
            self.requests.retain(|_, request| {
                remaining_count -= 1;
                remaining_count < TRACKED_REQUEST_COUNT || request.is_error()
            });
        }
        self.requests.entry(request_id.into()).or_default()
    }
}

impl Request {
    fn is_error(&self) -> bool {
        self.error_status.is_some() && !self.is_dismissed
    }
}
