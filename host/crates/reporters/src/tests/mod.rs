//! Tests that pass constructed event streams to the verdict and the reporters.

mod directories;
mod formats;
mod merging;
mod support;
mod verdicts;
