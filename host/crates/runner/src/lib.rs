//! Discovers, plans, schedules and executes cases.
//!
//! [`execute_run`] performs a [`RunRequest`]. It selects the rows, expands their globs, loads their code and
//! lists their tests. It then locks and starts the stack, runs the cases in the order that the scheduler
//! allows, and closes the gate and the reports.

mod capabilities;
mod case_list;
mod case_runner;
mod collection;
mod discovery;
mod dispatch;
mod error_codes;
mod error_list;
mod filters;
mod group_runner;
pub mod languages;
mod listing;
mod load;
mod outcome;
mod output_files;
mod parallel;
mod plan;
mod prepare;
mod request;
mod run;
mod scheduler;
mod selection;
mod sequence;
mod session;
mod signals;
mod source_glob;
mod suite_locator;
#[cfg(test)]
mod test_support;
mod timer;
pub mod unregistered;
mod verbose;
mod workers;

pub use capabilities::check_capability_prerequisites;
pub use collection::{CheckSummary, check_suite, list_cases};
pub use discovery::list_file_cases;
pub use plan::Plan;
pub use prepare::PreparedRun;
pub use request::{RunRequest, RunSettings, ShardSelector};
pub use run::execute_run;
pub use selection::Selection;
pub use signals::SignalListener;
pub use source_glob::is_package_directory;
pub use suite_locator::{LoadedSuite, SuiteLocator};
pub use verbose::enable_verbose_log;
pub use workers::create_runtime;
