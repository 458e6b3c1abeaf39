//! Observes the targets that pages create: popups, frames of other sites, and workers. Each has its own
//! protocol session, so a tab's session does not receive its exceptions and responses.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::page_errors::{ErrorCollector, EventSource};
use crate::protocol::{Connection, get_str};

/// The parameters of `Target.setAutoAttach` for a page or a worker. A new target is paused until it is observed.
pub fn build_auto_attach_params() -> Value {
    let filter = json!([{ "type": "iframe" }, { "type": "worker" }]);
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter })
}

/// The parameters of `Target.setAutoAttach` for the browser, which reports the targets that have no parent.
pub fn build_browser_auto_attach_params() -> Value {
    let filter = json!([{ "type": "page" }, { "type": "shared_worker" }, { "type": "service_worker" }]);
    json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter })
}

/// The parameters of `Network.enable`. No response body is read, so Chromium need not buffer any.
pub fn build_network_params() -> Value {
    json!({ "maxTotalBufferSize": 1, "maxResourceBufferSize": 1 })
}

/// The child targets of one browser context.
pub struct ChildTargets {
    connection: Arc<Connection>,
    errors: Arc<ErrorCollector>,
    sessions: Mutex<Vec<ChildSession>>,
}

struct ChildSession {
    id: String,
    /// For a frame, the target id of the tab or popup that displays it.
    page_id: Option<String>,
}

impl ChildTargets {
    pub fn new(connection: Arc<Connection>, errors: Arc<ErrorCollector>) -> Arc<Self> {
        Arc::new(Self { connection, errors, sessions: Mutex::default() })
    }

    /// Handles an event of the page `page_id` or of its descendants, or of the browser if that is `None`.
    pub fn handle_event(self: &Arc<Self>, page_id: Option<&str>, event: &str, params: &Value) {
        let session_id = get_str(&params["sessionId"]);
        match event {
            "Target.attachedToTarget" => {
                let target = &params["targetInfo"];
                // A page without an opener is one of the case's tabs, which has its own session.
                if target["type"] != "page" || target.get("openerId").is_some() {
                    self.observe_target(session_id, page_id, target);
                }
                self.connection.send_command(session_id, "Runtime.runIfWaitingForDebugger", json!({}));
            }
            "Target.detachedFromTarget" => self.sessions.lock().retain(|session| session.id != session_id),
            _ => {}
        }
    }

    /// Returns the sessions of the frames that the page `page_id` displays from other processes.
    pub fn list_frame_sessions(&self, page_id: &str) -> Vec<String> {
        let sessions = self.sessions.lock();
        let frames = sessions.iter().filter(|session| session.page_id.as_deref() == Some(page_id));
        frames.map(|session| session.id.clone()).collect()
    }

    /// Removes the listeners of the remaining sessions.
    pub fn detach_all(&self) {
        for session in std::mem::take(&mut *self.sessions.lock()) {
            self.connection.remove_listener(&session.id);
        }
    }

    fn observe_target(self: &Arc<Self>, session_id: &str, page_id: Option<&str>, target: &Value) {
        let target_id = get_str(&target["targetId"]).to_owned();
        let page_id = page_id.unwrap_or(&target_id).to_owned();
        let is_frame = target["type"] == "iframe";
        self.sessions.lock().push(ChildSession { id: session_id.into(), page_id: is_frame.then(|| page_id.clone()) });

        let target_url = Mutex::new(get_str(&target["url"]).to_owned());
        let weak_targets = Arc::downgrade(self);
        let listener = move |event: &str, params: &Value| {
            let Some(targets) = weak_targets.upgrade() else { return };
            let mut url = target_url.lock();
            if event == "Network.responseReceived" && params["type"] == "Document" && params["frameId"] == *target_id {
                *url = get_str(&params["response"]["url"]).into();
            }
            targets.errors.handle_event(
                &EventSource { target_id: &target_id, url: &url, is_tab: false },
                event,
                params,
            );
            targets.handle_event(Some(&page_id), event, params);
        };
        self.connection.add_listener(session_id, Arc::new(listener));
        self.connection.send_command(session_id, "Runtime.enable", json!({}));
        self.connection.send_command(session_id, "Network.enable", build_network_params());
        self.connection.send_command(session_id, "Target.setAutoAttach", build_auto_attach_params());
    }
}
