//! The stored form of log records and of the gate's result.

use serde::{Deserialize, Serialize};

use crate::plan::CaseId;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RecordClass {
    Benign,
    Error,
    Fatal,
}

impl RecordClass {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Benign => "benign",
            Self::Error => "error",
            Self::Fatal => "fatal",
        }
    }
}

/// A record of the application's log that is reported with a failed case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogRecord {
    pub source: String,
    /// Named `level` in the stream, because the redactor does not change the value of that key.
    #[serde(rename = "level")]
    pub class: RecordClass,
    pub text: String,
}

/// A fatal, error or allowed log record. The event's time is when the record was read, so the cases
/// that were running can be derived from the stream.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GateLine {
    pub source: String,
    pub text: String,
    pub pattern: String,
    /// The reason of the `allow` entry that matches the record. `None` for a fatal record.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allowed: Option<String>,
    /// The request id that the record contains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// The case that sent `request`, or else the cases that were running.
    pub cases: Vec<CaseId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GateVerdict {
    Clean,
    Fatal,
    Incomplete,
    /// The gate is disabled with a reason, or the registry has neither a surface nor a log.
    Off,
}

/// Returns whether a gate with this `verdict` fails the run.
pub fn is_gate_failure(verdict: GateVerdict) -> bool {
    matches!(verdict, GateVerdict::Fatal | GateVerdict::Incomplete)
}

/// Returns the more severe of two verdicts.
pub fn combine_gate_verdicts(left: GateVerdict, right: GateVerdict) -> GateVerdict {
    std::cmp::max_by_key(left, right, |verdict| match verdict {
        GateVerdict::Off => 0,
        GateVerdict::Clean => 1,
        GateVerdict::Incomplete => 2,
        GateVerdict::Fatal => 3,
    })
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GateReport {
    pub verdict: GateVerdict,
    /// Why the gate is incomplete or off.
    pub reasons: Vec<String>,
    /// The number of fatal records, including those beyond the limit on [`GateLine`] events.
    pub fatal_lines: u64,
    pub sources: Vec<GateSource>,
    pub allowances: Vec<GateAllowance>,
    /// The number of records at error level that do not fail the run.
    #[serde(default)]
    pub error_count: u64,
    /// The first of those records.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<GateLine>,
    /// The sources of the registry that an overlay removed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped_sources: Vec<String>,
}

impl GateReport {
    /// Creates the report of a gate that read nothing.
    pub fn new(verdict: GateVerdict, reasons: Vec<String>) -> Self {
        Self {
            verdict,
            reasons,
            fatal_lines: 0,
            sources: Vec::new(),
            allowances: Vec::new(),
            error_count: 0,
            errors: Vec::new(),
            dropped_sources: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct GateSource {
    pub name: String,
    pub bytes: u64,
    /// The stored log, relative to the run directory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// A fatal line and the lines after it. Only runs that tapgate 0.1.0 stored have it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GateAllowance {
    pub pattern: String,
    pub reason: String,
    pub hits: u64,
    /// The entry must have a hit in this run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
}

impl GateAllowance {
    /// Returns the reason for which this entry makes the gate incomplete, if it does.
    pub fn describe_missing_hit(&self) -> Option<String> {
        let is_missing = self.required && self.hits == 0;
        is_missing.then(|| format!("the `allow` entry `{}` is `required` and matched nothing", self.pattern))
    }
}
