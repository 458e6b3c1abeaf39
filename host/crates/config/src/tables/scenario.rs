//! `[scenarios.*]`: the rows of the matrix.

use std::ops::Not;
use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::aliases::{Argv, Params};
use super::environment::EnvironmentValue;
use crate::units::Interval;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScenarioConfig {
    pub description: Option<String>,
    /// A .ts, .js, .py, .c or .wasm file, a glob of such files, or a directory with scenario.ts,
    /// scenario.js, scenario.py, scenario.c or Cargo.toml. Each test of a test file is a case.
    pub source: Option<PathBuf>,
    /// Instead of `source`: a command that runs in the variant's image. Exit 0 passes and 78 skips.
    pub command: Option<Argv>,
    /// The lane whose grants it has.
    pub lane: String,
    /// Surfaces that must be healthy first. By default, those of its lane.
    pub surfaces: Option<Vec<String>>,
    /// Capabilities that the adapter must have.
    pub needs: Vec<String>,
    pub tags: Vec<String>,
    pub params: Params,
    // The next five keys are omitted when unset, so that the plan hash of a row without them stays the same.
    /// The guest's whole environment.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub env: IndexMap<String, EnvironmentValue>,
    /// The configuration file of the test framework. By default, the nearest one above each test file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<PathBuf>,
    /// Each test runs on its own instance.
    #[serde(skip_serializing_if = "Not::not")]
    pub parallel: bool,
    /// The row's test files run in order on one instance, so that they share session fixtures.
    #[serde(skip_serializing_if = "Not::not")]
    pub serial: bool,
    /// A test can pass without an assertion or a host call, as it does under its own runner.
    #[serde(skip_serializing_if = "Not::not")]
    pub allow_no_assertions: bool,
    /// The timeout of one attempt. It cannot exceed the lane's.
    pub timeout: Option<Interval>,
    /// A native command that builds `source`. Only `tapgate build` and `run --build` run it.
    pub build: Option<Argv>,
    /// The files, directories and globs whose changes make `build`'s output stale. By default,
    /// every file under the registry's directory that git does not ignore.
    pub inputs: Option<Vec<String>>,
    /// The one directory it can read. By default `source`, when that is a directory.
    pub fixtures: Option<PathBuf>,
    /// Rows that share a lock name do not run concurrently.
    pub locks: Vec<String>,
    /// Runs alone, and health is checked again after it.
    pub exclusive: bool,
    /// Excludes the row from the default plan. The value is the reason.
    pub excluded: Option<String>,
    /// One case for each of these variants.
    pub applies_to: Option<Vec<String>>,
    /// Variants that have no case, each with the reason.
    pub gaps: IndexMap<String, String>,
    /// Other variants whose containers its cases also run.
    pub with: Vec<String>,
}
