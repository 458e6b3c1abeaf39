//! One container of a case. `instance` defines the type, and the other modules add methods by topic.

mod create;
mod exec;
mod exit_tracker;
mod files;
mod instance;
mod lifecycle;
mod ports;
mod readiness;
mod reporting;
mod state;
mod write_limits;

pub use instance::Container;
