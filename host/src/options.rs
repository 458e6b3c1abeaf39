//! Arguments that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use regex::Regex;
use tapgate_config::Interval;
use tapgate_reporters::OutputFormat;
use tapgate_runner::{RunSettings, Selection, SuiteLocator};

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Registry")]
pub struct RegistryArgs {
    /// The registry [default: the nearest registry.toml upward]
    #[arg(long, global = true, value_name = "PATH")]
    registry: Option<PathBuf>,
    /// A file to merge over the registry; may be repeated
    #[arg(long, global = true, value_name = "FILE")]
    overlay: Vec<PathBuf>,
}

impl From<RegistryArgs> for SuiteLocator {
    fn from(args: RegistryArgs) -> Self {
        Self { registry_path: args.registry, overlay_paths: args.overlay }
    }
}

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Scenario ids, case names, globs over them, or the paths of sources. An id runs even an excluded scenario
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Only scenarios on this lane
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    lane: Vec<String>,
    /// Only cases of this variant
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    variant: Vec<String>,
    /// Only scenarios with this tag
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    tag: Vec<String>,
    /// Only tests whose title matches this regular expression
    #[arg(long, value_name = "REGEX")]
    grep: Option<Regex>,
}

impl SelectionArgs {
    pub fn into_selection(self, locator: &SuiteLocator) -> Selection {
        Selection {
            filters: self.filters,
            lanes: self.lane,
            variants: self.variant,
            tags: self.tag,
            title_pattern: self.grep,
            suite_directory: locator.get_suite_directory(),
            ..Selection::default()
        }
    }
}

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunArgs {
    /// Cases at a time [default: 16, and 8 of those on lanes with containers or a browser]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Start no case after one has failed
    #[arg(long)]
    fail_fast: bool,
    /// Run a failed case up to N more times; one that then passes is flaky
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u32,
    /// Fail a flaky case
    #[arg(long)]
    no_flaky: bool,
    /// Fail a case that skips itself, or is skipped for a missing prerequisite
    #[arg(long)]
    no_skips: bool,
    /// Compile what needs it first. This runs native code
    #[arg(long)]
    build: bool,
    /// Wait this long for another run to release the stack
    #[arg(long, value_name = "DURATION")]
    wait_for_lock: Option<Interval>,
    /// Keeps this machine's references apart from those of others that share the stack
    #[arg(long, value_name = "NAME", env = "TAPGATE_NAMESPACE", default_value = "", hide_default_value = true)]
    namespace: String,
    /// What standard output carries [default: terminal on a terminal, else tap]
    #[arg(long, value_enum, help_heading = "Reports")]
    format: Option<OutputFormat>,
    /// Write the reports here: a new or empty directory, or an earlier run's
    #[arg(long, value_name = "DIR", help_heading = "Reports")]
    pub report_dir: Option<PathBuf>,
    /// How many runs stay under .tapgate/runs
    #[arg(long, value_name = "N", default_value_t = 20, help_heading = "Reports")]
    keep: usize,
}

impl From<RunArgs> for RunSettings {
    fn from(args: RunArgs) -> Self {
        Self {
            job_limit: args.jobs,
            fail_fast: args.fail_fast,
            max_retries: args.retries,
            no_flaky: args.no_flaky,
            no_skips: args.no_skips,
            should_build: args.build,
            lock_timeout: args.wait_for_lock.map(|interval| interval.0),
            namespace: args.namespace,
            output_format: args.format,
            report_directory: args.report_dir,
            retained_run_count: args.keep,
        }
    }
}
