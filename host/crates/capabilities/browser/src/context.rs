//! A case's browser context, which has its own cookies, storage, tabs and proxy.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::{Value, json};
use tapgate_capability::CaseContext;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_events::{Failure, FailureCause};
use tokio::time::timeout;

use crate::chromium::Chromium;
use crate::console::ConsoleLog;
use crate::page_errors::ErrorCollector;
use crate::protocol::get_str;
use crate::proxy::Proxy;
use crate::screenshot::capture_screenshot;
use crate::settings::PROXY_BYPASS_LIST;
use crate::tab::{Tab, TabScope};
use crate::targets::ChildTargets;
use crate::traffic::TrafficLog;

const MAX_TABS: usize = 16;
/// The time for all screenshots of a failed case.
const SCREENSHOT_TIMEOUT: Duration = Duration::from_secs(10);
/// If Chromium takes longer to dispose of a context, it is considered hung and is killed.
const DISPOSE_TIMEOUT: Duration = Duration::from_secs(30);

pub struct BrowserContext {
    /// The open tabs by index, the least recently used first.
    tabs: IndexMap<usize, Arc<Tab>>,
    /// The tabs that the scenario, or the current test, has used.
    used_indices: BTreeSet<usize>,
    opened_tab_count: usize,
    has_closed_crashed_tab: bool,
    chromium: Arc<Chromium>,
    scope: Arc<TabScope>,
    _proxy: Proxy,
}

impl BrowserContext {
    pub async fn create_context(
        chromium: Arc<Chromium>,
        case: Arc<CaseContext>,
        errors: Arc<ErrorCollector>,
    ) -> Result<Self, HostCallError> {
        let traffic = Arc::new(TrafficLog::default());
        let proxy = Proxy::start_listening(case.clone(), traffic.clone()).await.map_err(|error| {
            HostErrorCode::Failed.with_message(format_args!("cannot start the browser's proxy: {error}"))
        })?;
        let proxy_url = format!("socks5://{}:{}", chromium.proxy_host, proxy.port);
        let params = json!({ "proxyServer": proxy_url, "proxyBypassList": PROXY_BYPASS_LIST });
        let connection = chromium.connection.clone();
        let response = connection.call_method(None, "Target.createBrowserContext", params).await?;
        let browser_context_id = get_str(&response["browserContextId"]).to_owned();

        let child_targets = ChildTargets::new(connection.clone(), errors.clone());
        let weak_targets = Arc::downgrade(&child_targets);
        let listener = move |event: &str, params: &Value| {
            if let Some(targets) = weak_targets.upgrade() {
                targets.handle_event(None, event, params);
            }
        };
        connection.add_listener(&browser_context_id, Arc::new(listener));
        let console = ConsoleLog::new(case.clone());
        let scope = TabScope { case, connection, browser_context_id, child_targets, errors, console, traffic };
        Ok(Self {
            tabs: IndexMap::new(),
            used_indices: BTreeSet::new(),
            opened_tab_count: 0,
            has_closed_crashed_tab: false,
            chromium,
            scope: Arc::new(scope),
            _proxy: proxy,
        })
    }

    /// Returns the index of the new tab. At the limit, it closes a tab that only earlier tests have used.
    pub async fn open_tab(&mut self) -> Result<usize, HostCallError> {
        if self.used_indices.len() == MAX_TABS {
            let message = format!("a case opens at most {MAX_TABS} pages; use `goto`");
            return Err(self.scope.case.recorder.record_limit_error(message));
        }
        if self.tabs.len() == MAX_TABS
            && let Some((_, tab)) = self.tabs.shift_remove_index(0)
        {
            self.has_closed_crashed_tab |= tab.has_crashed();
            tab.remove_listener();
            self.scope.connection.call_method(None, "Target.closeTarget", json!({ "targetId": tab.target_id })).await?;
        }
        if self.opened_tab_count == 0 {
            let params = json!({ "behavior": "deny", "browserContextId": self.scope.browser_context_id });
            self.scope.connection.call_method(None, "Browser.setDownloadBehavior", params).await?;
        }
        let index = self.opened_tab_count;
        self.tabs.insert(index, Tab::open_blank(self.scope.clone()).await?);
        self.used_indices.insert(index);
        self.opened_tab_count += 1;
        Ok(index)
    }

    /// Returns the tab unless it was closed, and marks it as used by the current test.
    pub fn use_tab(&mut self, index: usize) -> Option<Arc<Tab>> {
        let tab = self.tabs.shift_remove(&index)?;
        self.tabs.insert(index, tab.clone());
        self.used_indices.insert(index);
        Some(tab)
    }

    pub fn list_tabs(&self) -> Vec<Arc<Tab>> {
        self.tabs.values().cloned().collect()
    }

    /// Saves the artifacts of a failed test. The tabs stay usable for the next one.
    pub async fn finish_test(&mut self) {
        if self.scope.case.recorder.is_failing() && !self.used_indices.is_empty() {
            self.save_artifacts().await;
        }
        self.used_indices.clear();
    }

    /// If the case is failing, the screenshots and the console output are saved first.
    pub async fn close_context(self) {
        let TabScope { case, connection, browser_context_id, child_targets, traffic, .. } = &*self.scope;
        let is_failing = case.recorder.is_failing();
        // A crash causes the same error code as an unreachable application, which a scenario may expect and catch.
        let has_crashed =
            connection.is_closed() || self.has_closed_crashed_tab || self.tabs.values().any(|tab| tab.has_crashed());
        // In a test file, an earlier test can have caught the crash, so the last test's failure does not report it.
        if has_crashed && (!is_failing || case.file_access.is_some()) {
            let failure = Failure::new(FailureCause::Error, "the browser or a page crashed during the case");
            case.recorder.record_failure(failure);
        }
        if is_failing || has_crashed {
            // A script in an infinite loop would prevent the page from rendering.
            self.tabs.values().for_each(|tab| tab.send_command("Runtime.terminateExecution", json!({})));
            self.save_artifacts().await;
        }
        let params = json!({ "browserContextId": browser_context_id });
        if timeout(DISPOSE_TIMEOUT, connection.call_method(None, "Target.disposeBrowserContext", params)).await.is_err()
        {
            self.chromium.stop_process().await;
        }
        self.tabs.values().for_each(|tab| tab.remove_listener());
        child_targets.detach_all();
        connection.remove_listener(browser_context_id);
        let blocked_lines = traffic.format_blocked_connections();
        if !blocked_lines.is_empty() {
            case.recorder.record_evidence("connections of pages that were blocked", blocked_lines.join("\n"));
        }
    }

    async fn save_artifacts(&self) {
        let _ = timeout(SCREENSHOT_TIMEOUT, self.save_screenshots()).await;
        self.attach_file("browser console", "console.txt", self.scope.console.format_text().as_bytes());
    }

    async fn save_screenshots(&self) {
        for index in &self.used_indices {
            let tab = &self.tabs[index];
            let title = format!("screenshot of {}", tab.state().url);
            match capture_screenshot(tab).await {
                Ok(png) => self.attach_file(&title, &format!("page-{}.png", index + 1), &png),
                Err(error) => self.scope.case.recorder.record_evidence(title, error.message),
            }
        }
    }

    fn attach_file(&self, title: &str, file_name: &str, contents: &[u8]) {
        let case = &self.scope.case;
        if !contents.is_empty()
            && let Err(error) = case.attach_file(title, file_name, contents)
        {
            case.recorder.record_evidence(title, error.message);
        }
    }
}
