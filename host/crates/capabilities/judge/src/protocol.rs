//! The request and reply bodies of the two APIs: Anthropic's Messages, and OpenAI-style chat completions.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};
use tapgate_config::{Judge as JudgeSettings, JudgeBackend};
use url::Url;

use crate::question::INSTRUCTIONS;

/// The parameters that the model has rejected in this run. Models differ in this, and their names do not indicate how.
#[derive(Default)]
pub(crate) struct RejectedParameters {
    temperature: AtomicBool,
    max_tokens: AtomicBool,
}

pub(crate) enum Reply {
    Complete(String),
    /// The reply is not a vote, whatever it contains.
    Unusable {
        reason: String,
    },
}

pub(crate) fn get_vendor_origin(backend: JudgeBackend) -> &'static str {
    match backend {
        JudgeBackend::Anthropic => "https://api.anthropic.com",
        JudgeBackend::Openai => "https://api.openai.com",
    }
}

/// Appends the API version and the route to the path of `url`, where it lacks them.
pub(crate) fn complete_endpoint_path(backend: JudgeBackend, url: &mut Url) {
    let route = match backend {
        JudgeBackend::Anthropic => "/messages",
        JudgeBackend::Openai => "/chat/completions",
    };
    let base_path = url.path().trim_end_matches('/').trim_end_matches(route);
    let has_version = base_path.contains("/v1") || (backend == JudgeBackend::Openai && !base_path.is_empty());
    let version = if has_version { "" } else { "/v1" };
    url.set_path(&format!("{base_path}{version}{route}"));
}

impl RejectedParameters {
    /// OpenAI has deprecated `max_tokens`, but some compatible servers support no other name.
    pub fn apply_vendor_defaults(&self, backend: JudgeBackend) {
        self.max_tokens.store(backend == JudgeBackend::Openai, Ordering::Relaxed);
    }

    /// Records a parameter of `request_body` that `error_body` names, and returns whether there is one.
    pub fn record_rejection(&self, backend: JudgeBackend, request_body: &Value, error_body: &str) -> bool {
        let is_rejected = if request_body.get("temperature").is_some() && error_body.contains("temperature") {
            &self.temperature
        } else if backend == JudgeBackend::Openai
            && request_body.get("max_tokens").is_some()
            && error_body.contains("max_completion_tokens")
        {
            &self.max_tokens
        } else {
            return false;
        };
        is_rejected.store(true, Ordering::Relaxed);
        true
    }
}

pub(crate) fn build_request_body(settings: &JudgeSettings, rejected: &RejectedParameters, message: &str) -> Value {
    let JudgeSettings { model, max_tokens, temperature, .. } = settings;
    let user_message = json!({ "role": "user", "content": message });
    let mut body = match settings.backend {
        JudgeBackend::Anthropic => {
            json!({ "model": model, "max_tokens": max_tokens, "system": INSTRUCTIONS, "messages": [user_message] })
        }
        JudgeBackend::Openai => {
            let limit_key =
                if rejected.max_tokens.load(Ordering::Relaxed) { "max_completion_tokens" } else { "max_tokens" };
            let system_message = json!({ "role": "system", "content": INSTRUCTIONS });
            json!({ "model": model, limit_key: max_tokens, "messages": [system_message, user_message] })
        }
    };
    if temperature.is_some() && !rejected.temperature.load(Ordering::Relaxed) {
        body["temperature"] = json!(temperature);
    }
    body
}

pub(crate) fn parse_response_body(settings: &JudgeSettings, url: &Url, body: &str) -> Reply {
    let response: Value = serde_json::from_str(body).unwrap_or_default();
    let (text, stop_reason) = match settings.backend {
        JudgeBackend::Anthropic => {
            let blocks = response["content"].as_array();
            let text = blocks.map(|blocks| blocks.iter().filter_map(|block| block["text"].as_str()).collect());
            (text, &response["stop_reason"])
        }
        JudgeBackend::Openai => {
            let choice = &response["choices"][0];
            (choice["message"]["content"].as_str().map(str::to_owned), &choice["finish_reason"])
        }
    };
    let reason = match (text, stop_reason.as_str()) {
        (text, Some("max_tokens" | "length")) => {
            let text = text.unwrap_or_default();
            format!("the reply was truncated at {} tokens (`max_tokens`): {text}", settings.max_tokens)
        }
        (_, Some("model_context_window_exceeded" | "model_length")) => {
            "the question and the reply do not fit the model's context".into()
        }
        (_, Some("refusal" | "content_filter")) => format!("the model declined: {body}"),
        (None, _) => format!("the response from {url} contains no message: {body}"),
        (Some(text), _) => return Reply::Complete(text),
    };
    Reply::Unusable { reason }
}
