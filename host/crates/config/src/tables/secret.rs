//! `[secrets.*]`: where the value of a secret comes from, and where it may be sent.

use std::fmt;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Secret {
    /// The environment variable that holds the value.
    pub env: Option<String>,
    /// The file that holds the value.
    pub file: Option<PathBuf>,
    /// Surfaces that it may be sent to.
    pub surfaces: Vec<String>,
    /// URLs that it may be sent to, with everything under them.
    pub urls: Vec<String>,
    /// The parts of a request that it may be in.
    #[serde(rename = "in")]
    pub locations: Vec<SecretLocation>,
    /// Images whose containers may be given the value. A container can disclose it.
    pub reveal_to: Vec<String>,
}

impl Default for Secret {
    fn default() -> Self {
        Self {
            env: None,
            file: None,
            surfaces: Vec::new(),
            urls: Vec::new(),
            locations: vec![SecretLocation::Header],
            reveal_to: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SecretLocation {
    #[default]
    Header,
    Form,
    Json,
    /// As the key of an HMAC or a JWT.
    Sign,
}

impl fmt::Display for SecretLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
