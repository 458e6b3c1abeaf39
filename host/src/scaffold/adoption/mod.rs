//! Derives a registry from the pytest, Vitest, Jest and node:test files that a project already has.
//!
//! It only searches their text, and runs none of the project's code.

mod globs;
mod javascript;
mod project_files;
mod python;
mod registry;
mod suite;
mod variables;

pub use project_files::is_virtual_environment;
pub use registry::{format_secret_tables, format_test_rows, format_unregistered_table, list_secret_names};
pub use suite::ExistingSuite;
