//! One browser tab, and the state that is derived from its events.

use std::sync::Arc;

use serde_json::{Value, json};
use tapgate_capability::CaseContext;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tokio::sync::watch;

use crate::console::ConsoleLog;
use crate::navigation::deny_unless_granted;
use crate::page_errors::{DocumentId, ErrorCollector, EventSource};
use crate::protocol::{Connection, get_str};
use crate::targets::{self, ChildTargets};
use crate::traffic::TrafficLog;

const VIEWPORT_WIDTH: u32 = 1280;
const VIEWPORT_HEIGHT: u32 = 720;

/// The state that the tabs of one case share.
pub struct TabScope {
    pub case: Arc<CaseContext>,
    pub connection: Arc<Connection>,
    pub browser_context_id: String,
    pub child_targets: Arc<ChildTargets>,
    pub errors: Arc<ErrorCollector>,
    pub console: ConsoleLog,
    pub traffic: Arc<TrafficLog>,
}

pub struct Tab {
    pub scope: Arc<TabScope>,
    /// It is also the id of the main frame.
    pub target_id: String,
    session_id: String,
    state: watch::Sender<FrameState>,
}

/// The state of a tab's main frame.
#[derive(Default)]
pub struct FrameState {
    pub url: String,
    pub status: u16,
    /// The current document, if its status is 5xx.
    pub failed_document_id: Option<DocumentId>,
    /// The number of navigations that have started.
    pub navigation_count: u64,
    is_loading: bool,
    /// It is cleared when a call returns it.
    navigation_error: Option<HostCallError>,
    /// The latest request for a document, if it was granted.
    document_request: Option<DocumentRequest>,
    termination: Option<Termination>,
}

struct DocumentRequest {
    id: String,
    url: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Termination {
    Crashed,
    Closed,
}

impl Tab {
    pub async fn open_blank(scope: Arc<TabScope>) -> Result<Arc<Self>, HostCallError> {
        // Each tab gets its own window, so that it does not move another tab to the background.
        let params = json!({ "url": "about:blank", "browserContextId": scope.browser_context_id, "newWindow": true });
        let target = scope.connection.call_method(None, "Target.createTarget", params).await?;
        let target_id = get_str(&target["targetId"]).to_owned();
        let params = json!({ "targetId": target_id, "flatten": true });
        let session = scope.connection.call_method(None, "Target.attachToTarget", params).await?;
        let session_id = get_str(&session["sessionId"]).to_owned();
        let tab = Arc::new(Self { scope, target_id, session_id, state: watch::Sender::default() });

        let weak_tab = Arc::downgrade(&tab);
        let listener = move |event: &str, params: &Value| {
            if let Some(tab) = weak_tab.upgrade() {
                tab.handle_event(event, params);
            }
        };
        tab.scope.connection.add_listener(&tab.session_id, Arc::new(listener));
        let viewport =
            json!({ "width": VIEWPORT_WIDTH, "height": VIEWPORT_HEIGHT, "deviceScaleFactor": 1, "mobile": false });
        tokio::try_join!(
            tab.call_method("Page.enable", json!({})),
            tab.call_method("Runtime.enable", json!({})),
            tab.call_method("Log.enable", json!({})),
            tab.call_method("Network.enable", targets::build_network_params()),
            tab.call_method("Target.setAutoAttach", targets::build_auto_attach_params()),
            tab.call_method("Page.setInterceptFileChooserDialog", json!({ "enabled": true })),
            tab.call_method("Emulation.setFocusEmulationEnabled", json!({ "enabled": true })),
            tab.call_method("Emulation.setDeviceMetricsOverride", viewport),
        )?;
        Ok(tab)
    }

    /// The result holds a lock that blocks event handling, so it must not be kept across an `await`.
    pub fn state(&self) -> watch::Ref<'_, FrameState> {
        self.state.borrow()
    }

    pub async fn call_method(&self, method: &str, params: Value) -> Result<Value, HostCallError> {
        tokio::select! {
            biased;
            error = self.wait_for_termination() => Err(error),
            result = self.scope.connection.call_method(Some(&self.session_id), method, params) => result,
        }
    }

    /// Sends a call and ignores its result.
    pub fn send_command(&self, method: &str, params: Value) {
        self.scope.connection.send_command(&self.session_id, method, params);
    }

    /// A popup moves its opener to the background, where Chromium renders one frame per second.
    pub fn bring_to_front(&self) {
        self.send_command("Page.bringToFront", json!({}));
    }

    /// Waits until the main frame has stopped loading.
    pub async fn wait_for_load(&self) -> Result<(), HostCallError> {
        let mut receiver = self.state.subscribe();
        tokio::select! {
            biased;
            error = self.wait_for_termination() => Err(error),
            _ = receiver.wait_for(|state| !state.is_loading) => Ok(()),
        }
    }

    /// Returns the error of a failed navigation, and clears it.
    pub fn take_navigation_error(&self) -> Result<(), HostCallError> {
        let mut error = None;
        self.state.send_modify(|state| error = state.navigation_error.take());
        error.map_or(Ok(()), Err)
    }

    pub fn has_crashed(&self) -> bool {
        self.state().termination == Some(Termination::Crashed)
    }

    pub fn remove_listener(&self) {
        self.scope.connection.remove_listener(&self.session_id);
    }

    /// Converts Chromium's `error_name` for a load of `url`. Returns `None` if the server responded.
    pub fn convert_load_error(&self, url: &str, error_name: &str) -> Option<HostCallError> {
        let cause = match error_name {
            // Chromium reports these for an error status without a body, and for a 401.
            "" | "net::ERR_HTTP_RESPONSE_CODE_FAILURE" | "net::ERR_INVALID_AUTH_CREDENTIALS" => return None,
            "net::ERR_ABORTED" => {
                "the response is a download or has no content, or another navigation replaced it".into()
            }
            "net::ERR_SOCKS_CONNECTION_FAILED" => {
                self.scope.traffic.get_last_error().map_or_else(|| error_name.into(), |error| error.to_string())
            }
            _ => error_name.into(),
        };
        Some(HostErrorCode::Unreachable.with_message(format_args!("cannot open {url}: {cause}")))
    }

    /// Waits until the tab or the browser has terminated. Pending calls get no response in either case.
    async fn wait_for_termination(&self) -> HostCallError {
        let mut receiver = self.state.subscribe();
        tokio::select! {
            biased;
            error = self.scope.connection.wait_for_disconnect() => error,
            Ok(state) = receiver.wait_for(|state| state.termination.is_some()) => {
                let has_crashed = state.termination == Some(Termination::Crashed);
                HostErrorCode::Unreachable.with_message(if has_crashed { "the page crashed" } else { "the page closed" })
            }
        }
    }

    fn handle_event(&self, event: &str, params: &Value) {
        let url = self.state().url.clone();
        let source = EventSource { target_id: &self.target_id, url: &url, is_tab: true };
        self.scope.console.handle_event(event, params);
        self.scope.errors.handle_event(&source, event, params);
        self.scope.child_targets.handle_event(Some(&self.target_id), event, params);
        self.state.send_modify(|state| self.update_state(state, event, params));
    }

    fn update_state(&self, state: &mut FrameState, event: &str, params: &Value) {
        let is_main_frame = params["frameId"] == *self.target_id || params["frame"]["id"] == *self.target_id;
        let is_main_document = is_main_frame && params["type"] == "Document";
        let request_id = get_str(&params["requestId"]);
        match event {
            "Page.frameStartedLoading" if is_main_frame => {
                state.navigation_count += 1;
                state.is_loading = true;
            }
            "Page.frameStoppedLoading" if is_main_frame => state.is_loading = false,
            "Page.frameNavigated" if is_main_frame => {
                let frame = &params["frame"];
                let unreachable_url = get_str(&frame["unreachableUrl"]);
                if unreachable_url.is_empty() {
                    state.url = format!("{}{}", get_str(&frame["url"]), get_str(&frame["urlFragment"]));
                    return;
                }
                state.url = unreachable_url.into();
                // For a scheme on the blocklist, Chromium shows an error page without starting a request.
                if state.navigation_error.is_none() && !unreachable_url.starts_with("http") {
                    state.navigation_error = deny_unless_granted(&self.scope.case, unreachable_url).err();
                }
            }
            "Page.navigatedWithinDocument" if is_main_frame => state.url = get_str(&params["url"]).into(),
            "Network.requestWillBeSent" if is_main_document => {
                // The proxy blocks the connection. This check only reports the URL and fails the case.
                let url = get_str(&params["request"]["url"]);
                state.navigation_error = deny_unless_granted(&self.scope.case, url).err();
                state.document_request = state
                    .navigation_error
                    .is_none()
                    .then(|| DocumentRequest { id: request_id.into(), url: url.into() });
            }
            "Network.responseReceived" if is_main_document => {
                state.status = params["response"]["status"].as_u64().unwrap_or_default() as u16;
                state.failed_document_id = (state.status >= 500).then(|| DocumentId(request_id.into()));
            }
            "Network.loadingFailed" if params["canceled"] != true => {
                if let Some(request) = state.document_request.as_ref().filter(|request| request.id == request_id)
                    && let Some(error) = self.convert_load_error(&request.url, get_str(&params["errorText"]))
                {
                    state.status = 0;
                    state.navigation_error = Some(error);
                    state.failed_document_id = None;
                }
            }
            "Page.javascriptDialogOpening" => {
                self.send_command("Page.handleJavaScriptDialog", json!({ "accept": true }))
            }
            "Inspector.targetCrashed" => state.termination = Some(Termination::Crashed),
            "Inspector.detached" => _ = state.termination.get_or_insert(Termination::Closed),
            _ => {}
        }
    }
}
