//! The actions on elements. The scripts in `script/` find the elements, inside the page.

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tokio::time::Instant;

use crate::keys::build_key_events;
use crate::page::Page;
use crate::protocol::get_str;
use crate::selector::Selector;

const COMMAND_SCRIPT: &str = concat!(
    "(request) => {\n",
    include_str!("script/roles.js"),
    include_str!("script/find.js"),
    include_str!("script/commands.js"),
    "\nreturn runCommand(request);\n}"
);

/// The script returns after at most this long, so that the host notices a failed navigation.
const MAX_SCRIPT_WAIT: Duration = Duration::from_secs(1);
/// The script gets at least this long to respond, even if the page's timeout is shorter.
const MIN_RESPONSE_TIMEOUT: Duration = Duration::from_secs(10);

/// The result of one call of `runCommand`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum CommandResponse<T> {
    Completed(T),
    /// The reason why the command has not succeeded yet.
    Pending(String),
    Invalid(String),
}

#[derive(Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

pub struct Locator<'a> {
    pub page: Page,
    pub selector: &'a Selector,
}

impl Locator<'_> {
    pub async fn click_element(&self) -> Result<(), HostCallError> {
        self.dispatch_mouse_events("findClickPoint", &["mouseMoved", "mousePressed", "mouseReleased"]).await
    }

    pub async fn hover_element(&self) -> Result<(), HostCallError> {
        self.dispatch_mouse_events("findHoverPoint", &["mouseMoved"]).await
    }

    pub async fn fill_text(&self, text: &str) -> Result<(), HostCallError> {
        // A field such as a date accepts no typed text, so the script sets its value.
        let requires_typing = self.run_command("prepareFill", json!(text)).await?;
        match (requires_typing, text) {
            (false, _) => Ok(()),
            (true, "") => self.dispatch_input("Input.dispatchKeyEvent", build_key_events("Delete")?).await,
            (true, _) => self.dispatch_input("Input.insertText", [json!({ "text": text })]).await,
        }
    }

    pub async fn press_key(&self, key: &str) -> Result<(), HostCallError> {
        let events = build_key_events(key)?;
        self.run_command::<()>("focusElement", Value::Null).await?;
        self.dispatch_input("Input.dispatchKeyEvent", events).await
    }

    pub async fn select_option(&self, choice: &str) -> Result<(), HostCallError> {
        self.run_command::<()>("waitForOption", json!(choice)).await?;
        let selection = self.page.run_and_wait_for_navigation(self.run_command("selectOption", json!(choice)));
        self.page.run_with_timeout(format!("process the selection in {}", self.selector), selection).await
    }

    pub async fn set_checked(&self, is_checked: bool) -> Result<(), HostCallError> {
        if self.is_checked().await? == is_checked {
            return Ok(());
        }
        let initial_count = self.page.tab.state().navigation_count;
        self.click_element().await?;
        let has_navigated = self.page.tab.state().navigation_count != initial_count;
        if !has_navigated && self.is_checked().await? != is_checked {
            let message = format!("{}: a click did not change whether it is checked", self.selector);
            return Err(HostErrorCode::Failed.with_message(message));
        }
        Ok(())
    }

    pub async fn get_title(&self) -> Result<String, HostCallError> {
        self.read_text("getTitle").await
    }

    pub async fn get_text(&self) -> Result<String, HostCallError> {
        self.read_text("getText").await
    }

    pub async fn get_value(&self) -> Result<String, HostCallError> {
        self.read_text("getValue").await
    }

    pub async fn get_attribute(&self, name: &str) -> Result<Option<String>, HostCallError> {
        let value: Option<String> = self.run_command("getAttribute", json!(name)).await?;
        value.iter().try_for_each(|value| self.page.check_text_size(value))?;
        Ok(value)
    }

    pub async fn is_checked(&self) -> Result<bool, HostCallError> {
        self.run_command("isChecked", Value::Null).await
    }

    pub async fn get_texts(&self) -> Result<Vec<String>, HostCallError> {
        let texts: Vec<String> = self.run_command("getTexts", Value::Null).await?;
        texts.iter().try_for_each(|text| self.page.check_text_size(text))?;
        Ok(texts)
    }

    pub async fn count_elements(&self) -> Result<u32, HostCallError> {
        self.run_command("countElements", Value::Null).await
    }

    pub async fn is_visible(&self) -> Result<bool, HostCallError> {
        self.run_command("isVisible", Value::Null).await
    }

    pub async fn wait_for_visibility(&self, is_visible: bool) -> Result<(), HostCallError> {
        self.run_command("waitForVisibility", json!(is_visible)).await.map_err(|error| match error.code {
            HostErrorCode::NotFound if !is_visible => HostErrorCode::Timeout.with_message(error.message),
            _ => error,
        })
    }

    async fn read_text(&self, command: &str) -> Result<String, HostCallError> {
        let text: String = self.run_command(command, Value::Null).await?;
        self.page.check_text_size(&text)?;
        Ok(text)
    }

    /// Dispatches one event of each of `event_types` at the point that `point_command` returns.
    async fn dispatch_mouse_events(&self, point_command: &str, event_types: &[&str]) -> Result<(), HostCallError> {
        self.page.tab.bring_to_front();
        let Point { x, y } = self.run_command(point_command, Value::Null).await?;
        let build_event = |&event_type: &&str| {
            let is_move = event_type == "mouseMoved";
            let button = if is_move { "none" } else { "left" };
            json!({ "type": event_type, "x": x, "y": y, "button": button, "clickCount": u8::from(!is_move) })
        };
        self.dispatch_input("Input.dispatchMouseEvent", event_types.iter().map(build_event).collect::<Vec<_>>()).await
    }

    async fn dispatch_input(&self, method: &str, events: impl IntoIterator<Item = Value>) -> Result<(), HostCallError> {
        let dispatch = async {
            // Chromium processes the events in order, and each response can take a frame, so only the
            // last one is awaited.
            let mut events = events.into_iter().peekable();
            while let Some(event) = events.next() {
                match events.peek() {
                    Some(_) => self.page.tab.send_command(method, event),
                    None => _ = self.page.tab.call_method(method, event).await?,
                }
            }
            Ok(())
        };
        let description = format!("process the input to {}", self.selector);
        self.page.run_with_timeout(description, self.page.run_and_wait_for_navigation(dispatch)).await
    }

    /// Runs a command of `script/commands.js`. If the page navigates, the command restarts in the new document.
    async fn run_command<T: DeserializeOwned>(&self, command: &str, argument: Value) -> Result<T, HostCallError> {
        let Self { page, selector } = self;
        let mut request = json!({ "steps": selector.steps, "command": command, "argument": argument });
        let deadline = Instant::now() + page.timeout;
        loop {
            let script_wait = deadline.saturating_duration_since(Instant::now()).min(MAX_SCRIPT_WAIT);
            request["timeoutMs"] = json!(script_wait.as_millis() as u64);
            let call = page.call_isolated_function(COMMAND_SCRIPT, request.clone());
            let Ok(result) = tokio::time::timeout(script_wait + page.timeout.max(MIN_RESPONSE_TIMEOUT), call).await
            else {
                return Err(HostErrorCode::Timeout.with_message(format_args!("{selector}: the page does not respond")));
            };
            page.tab.take_navigation_error()?;
            let response = match result {
                Ok(json) => {
                    serde_json::from_str(get_str(&json)).map_err(|error| HostErrorCode::Failed.with_message(error))?
                }
                Err(error) if error.code == HostErrorCode::Failed => CommandResponse::Pending(error.message),
                Err(error) => return Err(error),
            };
            match response {
                CommandResponse::Completed(value) => return Ok(value),
                CommandResponse::Pending(_) if Instant::now() < deadline => {}
                CommandResponse::Pending(reason) => {
                    let message = format!("{selector}: {reason}, after {:?} on {}", page.timeout, page.tab.state().url);
                    return Err(HostErrorCode::NotFound.with_message(message));
                }
                CommandResponse::Invalid(reason) => {
                    return Err(HostCallError::invalid(format_args!("{selector}: {reason}")));
                }
            }
        }
    }
}
