//! Screenshots. An image cannot be redacted, so none is taken of a page that shows a secret.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use tapgate_diagnostics::{HostCallError, HostErrorCode};

use crate::protocol::get_str;
use crate::tab::Tab;

/// Returns a PNG of the viewport.
pub async fn capture_screenshot(tab: &Tab) -> Result<Vec<u8>, HostCallError> {
    tab.bring_to_front();
    // The page can change at any time, so it is checked both before and after the capture.
    reject_visible_secrets(tab).await?;
    let response = tab.call_method("Page.captureScreenshot", json!({ "optimizeForSpeed": true })).await?;
    reject_visible_secrets(tab).await?;
    BASE64_STANDARD.decode(get_str(&response["data"])).map_err(|error| HostErrorCode::Failed.with_message(error))
}

async fn reject_visible_secrets(tab: &Tab) -> Result<(), HostCallError> {
    let redactor = &tab.scope.case.run.redactor;
    if !redactor.has_secrets() {
        return Ok(());
    }
    let params = json!({ "computedStyles": [] });
    let mut text = extract_visible_text(&tab.call_method("DOMSnapshot.captureSnapshot", params.clone()).await?);
    for session_id in tab.scope.child_targets.list_frame_sessions(&tab.target_id) {
        let snapshot =
            tab.scope.connection.call_method(Some(&session_id), "DOMSnapshot.captureSnapshot", params.clone());
        text += &extract_visible_text(&snapshot.await?);
    }
    if redactor.replace_secrets_in_text(&text) != text {
        return Err(HostErrorCode::Failed.with_message("the page shows a secret, so no screenshot is taken"));
    }
    Ok(())
}

/// Concatenates the laid-out text and the values of form fields, including those in frames and shadow trees.
fn extract_visible_text(snapshot: &Value) -> String {
    let documents = snapshot["documents"].as_array().into_iter().flatten();
    let index_lists = documents.flat_map(|document| {
        let nodes = &document["nodes"];
        [&document["layout"]["text"], &nodes["inputValue"]["value"], &nodes["textValue"]["value"]]
    });
    let string_indices = index_lists.filter_map(Value::as_array).flatten().filter_map(Value::as_u64);
    string_indices.map(|index| get_str(&snapshot["strings"][index as usize])).collect()
}
