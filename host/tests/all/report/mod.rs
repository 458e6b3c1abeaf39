//! Reports, checked with the tools that consume them, and the flags that control a run in CI.

mod browser_tab;
mod ci;
mod flags;
mod page;
mod shards;
mod stored_runs;
pub mod support;
mod terminal;
mod verdicts;
mod write_errors;
