//! The names of the files and directories that tapgate writes.

// In a suite directory.
pub const TAPGATE_DIRECTORY: &str = ".tapgate";

// In `.tapgate`.
pub const RUNS_DIRECTORY: &str = "runs";
pub const TRASH_DIRECTORY: &str = "trash";
pub const MERGED_REPORT_DIRECTORY: &str = "report";
pub const LATEST_LINK: &str = "latest";

// In a run directory.
pub const RUN_TAP_FILE: &str = "run.tap";
pub const JUNIT_FILE: &str = "junit.xml";
pub const HTML_FILE: &str = "report.html";
pub const EVENTS_FILE: &str = "events.jsonl";
pub const EFFECTIVE_CONFIG_FILE: &str = "effective.json";
pub const CASES_DIRECTORY: &str = "cases";
pub const LOGS_DIRECTORY: &str = "logs";
/// Marks a run directory. The run that writes to the directory holds a lock on this file.
pub const LOCK_FILE: &str = ".tapgate-run";
/// The files that contain a verdict. They are removed first when a directory is reused.
pub const REPORT_FILES: &[&str] = &[RUN_TAP_FILE, JUNIT_FILE, HTML_FILE];

// In the directory of a case.
pub const SCENARIO_TAP_FILE: &str = "scenario.tap";
pub const OUTPUT_DIRECTORY: &str = "out";
