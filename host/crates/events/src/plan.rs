//! The stored form of a run's plan.

use serde::{Deserialize, Serialize};

use crate::position::Position;

/// Separates the row, the file and the titles in the name of a case.
pub const NAME_SEPARATOR: &str = " > ";

/// A case's index in [`RunPlan::cases`].
pub type CaseId = u32;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct RunPlan {
    /// The registry's directory, to which each `Position::file` is relative.
    pub root: String,
    /// The cases of this run, in plan order.
    pub cases: Vec<PlannedCase>,
    pub gaps: Vec<MatrixGap>,
    /// The registry keys of all grants of these cases, in the form of `Decision::rule`.
    pub rules: Vec<String>,
    pub jobs: usize,
    /// The number of cases in all shards.
    pub total: usize,
    /// A digest of the cases in all shards, and of their configuration in the registry.
    pub plan_hash: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// A case can add further cases to the run when it finishes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_reported_cases: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PlannedCase {
    /// `scenario` or `variant/scenario`, with `#N` after it when repeated. Then follow the file,
    /// if a glob matched it, and `titles`. Two tests can have the same name.
    pub name: String,
    pub scenario: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    pub lane: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The index of the case among the cases of all shards.
    pub place: usize,
    /// For a test: the titles of its enclosing groups, then its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub titles: Vec<String>,
    /// Where the test is declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Position>,
    /// Absent if it equals `name`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub directory: Option<String>,
}

impl PlannedCase {
    /// Returns the path of the case's directory under `cases/`, which is unique in the run.
    pub fn get_directory(&self) -> &str {
        self.directory.as_ref().unwrap_or(&self.name)
    }

    /// Returns the name without the `#N` of a repetition.
    pub fn format_unnumbered_name(&self) -> String {
        let (row_name, rest) = self.name.split_at(self.name.find(NAME_SEPARATOR).unwrap_or(self.name.len()));
        format!("{}{rest}", row_name.split('#').next().unwrap_or_default())
    }

    /// Describes the case `title`, which is the `number`th that this case reported.
    pub fn create_reported_case(&self, title: &str, number: usize) -> Self {
        Self {
            name: format!("{}{NAME_SEPARATOR}{title}", self.name),
            titles: vec![title.into()],
            directory: Some(format!("{}/case-{number}", self.get_directory())),
            ..self.clone()
        }
    }
}

/// A combination of scenario and variant that the registry omits, with a reason.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MatrixGap {
    pub scenario: String,
    pub variant: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: usize,
    pub count: usize,
    /// A digest of the code of the scenarios in all shards.
    pub sources_hash: String,
}
