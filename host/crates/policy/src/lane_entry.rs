//! What the audit shows and compares for one key of a lane.

use std::fmt::Display;

use crate::http_grant::HttpGrant;

#[derive(Debug, Clone)]
pub struct LaneEntry<'a> {
    /// The key relative to the lane's table, such as `app[0]`.
    pub key: String,
    pub value: String,
    pub comparison: Comparison<'a>,
    /// The access that the entry gives through other keys.
    pub notes: Vec<String>,
    /// The reasons why a reviewer should examine the entry.
    pub alerts: Vec<String>,
}

/// How `tapgate audit --against` decides whether a change of an entry widens access.
#[derive(Debug, Clone, Copy)]
pub enum Comparison<'a> {
    /// The entry is documentation, and a change is not reported.
    Ignored,
    /// The entry grants nothing. A change is reported, and never widens access.
    Noted,
    /// The entry grants exactly its value.
    Exact,
    /// The entry grants any quantity up to `amount`.
    Limit { amount: f64, default_amount: f64 },
    /// The value is a variant of an enum that is ordered from least to most access.
    Rank(u8),
    /// The value is an image pattern.
    Images,
    /// The value is the name of a surface, and the entry grants every request to its origin.
    Origin,
    /// The entry grants the requests that this rule matches.
    Requests(&'a HttpGrant),
}

impl<'a> LaneEntry<'a> {
    pub(crate) fn new(key: impl Into<String>, value: impl Display, comparison: Comparison<'a>) -> Self {
        Self { key: key.into(), value: value.to_string(), comparison, notes: Vec::new(), alerts: Vec::new() }
    }

    /// Returns an entry if the Boolean at `key` is enabled.
    pub(crate) fn from_switch(key: &str, is_enabled: bool) -> Option<Self> {
        is_enabled.then(|| Self::new(key, true, Comparison::Exact))
    }

    /// Returns one entry for each of the `values` of the list at `key`.
    pub(crate) fn from_list(key: &str, values: &[String], comparison: Comparison<'a>) -> Vec<Self> {
        values
            .iter()
            .enumerate()
            .map(|(index, value)| Self::new(format!("{key}[{index}]"), value, comparison))
            .collect()
    }

    pub(crate) fn from_limit<T: Display + Copy + Into<f64>>(key: &str, value: T, default: T) -> Self {
        Self::new(key, value, Comparison::Limit { amount: value.into(), default_amount: default.into() })
    }

    pub(crate) fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn with_alert_if(mut self, condition: bool, alert: &str) -> Self {
        self.alerts.extend(condition.then(|| alert.into()));
        self
    }
}
