//! The run loop: what runs, when, and how it ends.

mod cache;
mod context;
mod endings;
mod escaping;
mod report_directory;
mod scaffolding;
mod scale;
mod schedule;
mod selection;
mod shard_origin;
mod signals;
mod unregistered;
mod verbose;

use crate::support::Project;

/// Adds the adapter that writes `calls.log`.
pub fn add_adapter(project: Project) -> Project {
    project
        .append_to_registry("[app]\nadapter = [\"python3\", \"adapter.py\"]")
        .write_file("adapter.py", include_str!("adapter.py"));
    project
}
