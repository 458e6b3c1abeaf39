//! The actions on a tab as a whole.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use url::Url;

use crate::protocol::{format_remote_object, get_str};
use crate::screenshot::capture_screenshot;
use crate::tab::Tab;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// A tab, with the timeout of the current operation.
pub struct Page {
    pub tab: Arc<Tab>,
    pub timeout: Duration,
}

impl Page {
    pub async fn load_url(&self, url: &Url) -> Result<(), HostCallError> {
        let navigation = async {
            loop {
                // The error of an earlier navigation is obsolete. If it was a denial, that is already recorded.
                let _ = self.tab.take_navigation_error();
                let response = self.tab.call_method("Page.navigate", json!({ "url": url.as_str() })).await?;
                self.tab.wait_for_load().await?;
                // Chromium aborts new connections whenever the machine gains or loses a network address,
                // as it does when a container starts. That is not an error of the application.
                let error_name = get_str(&response["errorText"]);
                if error_name != "net::ERR_NETWORK_CHANGED" {
                    self.tab.take_navigation_error()?;
                    return self.tab.convert_load_error(url.as_str(), error_name).map_or(Ok(()), Err);
                }
            }
        };
        self.run_with_timeout(format!("finish loading {url}"), navigation).await
    }

    pub async fn get_url(&self) -> Result<String, HostCallError> {
        self.run_with_timeout("report its URL", self.flush_tasks()).await?;
        let url = self.tab.state().url.clone();
        self.check_text_size(&url)?;
        Ok(url)
    }

    /// Reading the status of a 5xx document dismisses its error.
    pub async fn get_status(&self) -> Result<u16, HostCallError> {
        self.run_with_timeout("report its status", self.flush_tasks()).await?;
        let state = self.tab.state();
        if let Some(id) = &state.failed_document_id {
            self.tab.scope.errors.dismiss_document(id);
        }
        Ok(state.status)
    }

    /// Returns the value of `expression` as JSON text.
    pub async fn evaluate_expression(&self, expression: &str) -> Result<String, HostCallError> {
        let expression = format!("({})({})", include_str!("script/evaluate.js"), json!(expression));
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let evaluation = async { extract_return_value(self.tab.call_method("Runtime.evaluate", params).await?) };
        let value = self.run_with_timeout("finish the script", self.run_and_wait_for_navigation(evaluation)).await?;
        let json = get_str(&value);
        self.check_text_size(json)?;
        Ok(json.into())
    }

    /// Writes a PNG to `path` under the case's `out/`.
    pub async fn save_screenshot(&self, path: &str) -> Result<(), HostCallError> {
        let png = self.run_with_timeout("render a screenshot", capture_screenshot(&self.tab)).await?;
        self.tab.scope.case.write_output_file(path, &png)
    }

    /// `description` completes the timeout message "the page did not …".
    pub async fn run_with_timeout<T>(
        &self,
        description: impl Display,
        action: impl Future<Output = Result<T, HostCallError>>,
    ) -> Result<T, HostCallError> {
        let timeout = self.timeout;
        tokio::time::timeout(timeout, action).await.unwrap_or_else(|_| {
            Err(HostErrorCode::Timeout.with_message(format_args!("the page did not {description} within {timeout:?}")))
        })
    }

    /// Runs `action`. If it starts a navigation, also waits for the new document to load.
    pub async fn run_and_wait_for_navigation<T>(
        &self,
        action: impl Future<Output = Result<T, HostCallError>>,
    ) -> Result<T, HostCallError> {
        let initial_count = self.tab.state().navigation_count;
        let result = action.await;
        self.flush_tasks().await?;
        if self.tab.state().navigation_count > initial_count {
            self.tab.wait_for_load().await?;
        }
        self.tab.take_navigation_error().and(result)
    }

    /// Lets the page run its queued tasks, such as a form submission, and receives the events that they cause.
    pub async fn flush_tasks(&self) -> Result<(), HostCallError> {
        match self.call_isolated_function("() => new Promise((resolve) => setTimeout(resolve))", Value::Null).await {
            Err(error) if error.code != HostErrorCode::Failed => Err(error),
            // `Failed` means that a navigation replaced the document, so its events have arrived.
            _ => self.tab.take_navigation_error(),
        }
    }

    /// Calls `function` in an isolated world, where the page's scripts cannot override DOM APIs.
    /// Fails with `Failed` if the document is replaced during the call.
    pub async fn call_isolated_function(&self, function: &str, argument: Value) -> Result<Value, HostCallError> {
        let params = json!({ "frameId": self.tab.target_id, "worldName": "tapgate" });
        let world = self.tab.call_method("Page.createIsolatedWorld", params).await?;
        let params = json!({
            "functionDeclaration": function,
            "executionContextId": world["executionContextId"],
            "arguments": [{ "value": argument }],
            "awaitPromise": true,
            "returnByValue": true,
        });
        extract_return_value(self.tab.call_method("Runtime.callFunctionOn", params).await?)
    }

    /// Applies the lane's `max_body` to a text that is returned to the scenario.
    pub fn check_text_size(&self, text: &str) -> Result<(), HostCallError> {
        let case = &self.tab.scope.case;
        let max_body = case.lane().max_body;
        if text.len() as u64 > max_body.0 {
            let message = format!("the page returned more than {max_body}, the lane's `max_body`");
            return Err(case.recorder.record_limit_error(message));
        }
        Ok(())
    }
}

/// Returns the value in the `response` to an evaluation, or an error for the exception that it threw.
fn extract_return_value(mut response: Value) -> Result<Value, HostCallError> {
    if let Some(details) = response.get("exceptionDetails") {
        let exception = format_remote_object(&details["exception"]);
        return Err(HostErrorCode::Failed.with_message(format_args!("the script threw {exception}")));
    }
    Ok(response["result"]["value"].take())
}
