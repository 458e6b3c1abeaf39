//! Compares the access that two registries grant.

pub(crate) mod change;
mod exposure;
mod report;
mod scenarios;
mod sections;

pub use report::DiffReport;
