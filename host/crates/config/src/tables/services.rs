//! `[judge]`, `[browser]` and `[inbox]`: what the host runs or calls on a scenario's behalf.

use std::fmt;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::units::Interval;

/// The model that `judge.assess` calls.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Judge {
    pub backend: JudgeBackend,
    pub model: String,
    /// The API's base URL. By default, the backend vendor's.
    pub endpoint: Option<String>,
    /// The secret that holds the API key. A local model needs none.
    pub key: Option<String>,
    /// A proxy for the calls. Proxy variables are never read.
    pub proxy: Option<String>,
    /// A PEM file of the certificates to trust, instead of the system's.
    pub ca: Option<PathBuf>,
    /// The token limit of one reply, including the model's reasoning.
    pub max_tokens: u32,
    /// Sent only when set.
    pub temperature: Option<f64>,
    /// The maximum number of calls in one run.
    pub max_calls: u32,
    /// The timeout of one call.
    pub timeout: Interval,
}

impl Default for Judge {
    fn default() -> Self {
        Self {
            backend: JudgeBackend::default(),
            model: String::new(),
            endpoint: None,
            key: None,
            proxy: None,
            ca: None,
            max_tokens: 4096,
            temperature: None,
            max_calls: 30,
            timeout: Interval(Duration::from_secs(30)),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum JudgeBackend {
    /// The Messages API.
    #[default]
    Anthropic,
    /// Chat completions, which Gemini, Ollama and llama.cpp also serve.
    Openai,
}

impl fmt::Display for JudgeBackend {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The browser that the `browser` capability launches.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Browser {
    /// Chromium or Chrome. By default it is looked up on PATH.
    pub executable: Option<PathBuf>,
}

/// Where webhooks are received.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Inbox {
    /// The address to listen on. Port 0 picks a free one.
    pub listen: SocketAddr,
    /// The host name by which the application reaches that address.
    pub host: Option<String>,
}

impl Default for Inbox {
    fn default() -> Self {
        Self { listen: ([127, 0, 0, 1], 0).into(), host: None }
    }
}
