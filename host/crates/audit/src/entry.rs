//! One value of a registry, with its effect on access.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;
use tapgate_config::ImagePattern;

use crate::request_set::Route;

/// The effect of adding or removing an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Polarity {
    /// Adding the entry widens access.
    Grant,
    /// Removing the entry widens access.
    Guard,
    /// Any change widens access, because no value is safer than another.
    Pinned,
    /// A change is reported, and grants nothing.
    Noted,
    /// A change is not reported: the entry is documentation, or repeats another entry.
    Ignored,
}

/// The set of values that an entry covers.
#[derive(Debug, Clone)]
pub enum Extent {
    /// Every sequence that starts with these parts. With a single part, only that value.
    Prefix(Vec<String>),
    /// Every amount up to this one.
    UpTo(f64),
    Images(ImagePattern),
    Routes(Vec<Route>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    Setting,
    /// The diff does not report a new limit that is within its default.
    Limit {
        is_within_default: bool,
    },
    /// A native command.
    Command,
    /// The content of a file, or the target of a symbolic link.
    File,
}

#[derive(Debug, Clone, Serialize)]
pub struct AuditEntry {
    /// The registry key, in the form that a run's decisions use.
    pub key: String,
    /// For a value that is bound from the environment, its template.
    pub value: String,
    /// The access that the entry gives through other keys.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The reasons why a reviewer should examine the entry.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alerts: Vec<String>,
    /// Entries are compared within a group. It is the key relative to its table, without an index.
    #[serde(skip)]
    pub group: String,
    #[serde(skip)]
    pub polarity: Polarity,
    #[serde(skip)]
    pub kind: EntryKind,
    #[serde(skip)]
    pub extent: Extent,
    #[serde(skip)]
    pub is_bound: bool,
    /// The file whose digest is part of the value.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// For a command, the directories that it names.
    #[serde(skip)]
    pub directories: Vec<PathBuf>,
}

impl AuditEntry {
    /// Has no effect on a bound value. The environment can give that any value, so it covers only itself.
    pub fn set_extent(&mut self, extent: Extent) -> &mut Self {
        if !self.is_bound {
            self.extent = extent;
        }
        self
    }

    /// Makes the entry a limit that covers every amount up to `amount`. Has no effect on a bound value.
    pub fn set_limit(&mut self, amount: f64, default_amount: f64) -> &mut Self {
        if !self.is_bound {
            self.kind = EntryKind::Limit { is_within_default: amount <= default_amount };
        }
        self.set_extent(Extent::UpTo(amount))
    }

    pub fn add_note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }

    pub fn add_alert(&mut self, alert: &str) -> &mut Self {
        self.add_alert_if(true, alert)
    }

    pub fn add_alert_if(&mut self, condition: bool, alert: &str) -> &mut Self {
        self.alerts.extend(condition.then(|| alert.into()));
        self
    }

    pub fn is_environment_variable(&self) -> bool {
        self.group.starts_with("env.")
    }

    /// Joins the alerts and the notes.
    pub fn format_remarks(&self) -> String {
        self.alerts.iter().chain(&self.notes).map(String::as_str).collect::<Vec<_>>().join("; ")
    }
}

/// The entries of one table, such as `[lanes.runtime]`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Section {
    #[serde(skip)]
    pub key: String,
    #[serde(rename = "facts")]
    pub entries: Vec<AuditEntry>,
}

/// Sections by name.
pub type Sections = IndexMap<String, Section>;
