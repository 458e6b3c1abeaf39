//! Reports what a registry grants, how that changed, and which grants a run used.
//!
//! An [`Inventory`] converts every key of a registry into entries. Each entry records what it covers, and whether
//! adding it or removing it widens access. [`AuditReport`] lists those entries and [`DiffReport`] compares them, so a
//! key cannot appear in one and be missing from the other.

mod audit_report;
mod baseline;
mod coverage;
mod diff;
mod entry;
mod error_codes;
mod file_access;
mod file_tree;
mod git;
mod inventory;
mod render;
mod request_set;
#[cfg(test)]
mod tests;
mod usage_report;

pub use audit_report::{AuditReport, ScenarioCode};
pub use baseline::Baseline;
pub use diff::DiffReport;
pub use file_access::FileAccessSummary;
pub use inventory::Inventory;
pub use render::{OutputFormat, Report};
pub use usage_report::UsageReport;
