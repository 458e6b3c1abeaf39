//! `[gate]`: the logs to read, and what is fatal in them.

use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::aliases::Argv;
use crate::units::Interval;

/// The logs that can fail a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// Log files.
    pub files: Vec<PathBuf>,
    /// Containers, by name.
    pub containers: Vec<String>,
    /// A Compose project's services.
    pub compose: Option<Compose>,
    /// A command that streams a log until it is stopped.
    pub command: Option<Argv>,
    /// Regular expressions that are fatal, in addition to the built-in ones.
    pub patterns: Vec<String>,
    /// The lowest class of record that fails the run.
    pub level: GateLevel,
    /// Fatal records, errors, unread 5xx responses and page errors that are expected.
    pub allow: Vec<AllowEntry>,
    /// How long the gate keeps reading after the last case. The default is 250 ms, or 2 s when `CI` is set.
    pub settle: Interval,
    /// The application logs nothing while it serves requests.
    pub quiet: bool,
    /// Disables the gate. The value is the reason.
    pub off: Option<String>,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            files: Vec::new(),
            containers: Vec::new(),
            compose: None,
            command: None,
            patterns: Vec::new(),
            level: GateLevel::Fatal,
            allow: Vec::new(),
            settle: Interval(Duration::from_millis(250)),
            quiet: false,
            off: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GateLevel {
    Fatal,
    Error,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compose {
    /// The project's name.
    pub project: String,
    /// By default, all services.
    pub services: Option<Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AllowEntry {
    /// A regular expression that the record matches.
    pub pattern: String,
    /// Scenarios, one of which must be running; they become exclusive. By default the whole run.
    pub during: Option<Vec<String>>,
    /// Why the record is expected.
    pub reason: String,
    /// The run fails if nothing matches.
    #[serde(default)]
    pub required: bool,
}

impl Gate {
    /// Returns whether the table names a log source. The output of a started application is an additional source.
    pub fn has_log_source(&self) -> bool {
        !self.files.is_empty() || !self.containers.is_empty() || self.compose.is_some() || self.command.is_some()
    }

    /// Returns the settings that decide the verdict on a given log. Shards must agree on them.
    pub fn get_verdict_settings(&self) -> impl Serialize {
        (&self.patterns, self.level, &self.allow, &self.off, self.quiet)
    }

    /// Returns the ids in every `during` list. An id may repeat.
    pub fn iterate_during_scenarios(&self) -> impl Iterator<Item = &String> {
        self.allow.iter().flat_map(|allow| allow.during.iter().flatten())
    }
}
