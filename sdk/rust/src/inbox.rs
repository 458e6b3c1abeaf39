//! A URL of the case's own, at which it receives the application's webhooks.

use std::time::Duration;

use serde_json::Value;

use crate::bindings::inbox as wit;
use crate::{Result, json, to_milliseconds};

/// The inbox's URL. The lane must say `inbox = true`.
#[track_caller]
pub fn url() -> Result<String> {
    Ok(wit::url()?)
}

/// The oldest delivery not yet received. Waits for a `Duration`, or for 10 s when given `None`.
#[track_caller]
pub fn receive(timeout: impl Into<Option<Duration>>) -> Result<Delivery> {
    Ok(Delivery(wit::receive(timeout.into().map(to_milliseconds))?))
}

/// A request that arrived, with every secret redacted. It was answered with 200.
#[derive(Debug)]
pub struct Delivery(wit::Delivery);

impl Delivery {
    /// The method.
    pub fn method(&self) -> String {
        self.0.method()
    }

    /// The path and query after the inbox's URL.
    pub fn path(&self) -> String {
        self.0.path()
    }

    /// A header's values, joined by `, `. The name may be in any letter case.
    pub fn header(&self, name: &str) -> Option<String> {
        self.0.header(name)
    }

    /// The body, decoded by its declared charset, or else as UTF-8.
    pub fn text(&self) -> String {
        self.0.text()
    }

    /// The body.
    pub fn bytes(&self) -> Vec<u8> {
        self.0.bytes()
    }

    /// The body as JSON.
    #[track_caller]
    pub fn json(&self) -> Result<Value> {
        json::decode_value(&self.text())
    }
}
