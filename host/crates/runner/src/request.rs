//! The parameters of a run.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use tapgate_config::ScenarioConfig;
use tapgate_reporters::OutputFormat;

use crate::selection::Selection;

const DEFAULT_JOB_COUNT: usize = 16;

#[derive(Debug, Clone)]
pub struct RunRequest {
    pub selection: Selection,
    pub shard: Option<ShardSelector>,
    pub settings: RunSettings,
    /// The id and configuration of the scenario of `tapgate try`, which replaces those of the registry.
    pub ad_hoc_scenario: Option<(String, ScenarioConfig)>,
}

#[derive(Debug, Clone, Default)]
pub struct RunSettings {
    /// The maximum number of concurrent cases.
    pub job_limit: Option<NonZeroUsize>,
    pub fail_fast: bool,
    pub max_retries: u32,
    pub no_flaky: bool,
    pub no_skips: bool,
    pub should_build: bool,
    pub lock_timeout: Option<Duration>,
    pub namespace: String,
    pub output_format: Option<OutputFormat>,
    pub report_directory: Option<PathBuf>,
    pub retained_run_count: usize,
}

impl RunSettings {
    pub fn get_job_count(&self) -> usize {
        self.job_limit.map_or(DEFAULT_JOB_COUNT, NonZeroUsize::get)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct ShardSelector {
    /// From 1 to `count`.
    pub index: usize,
    pub count: usize,
}
