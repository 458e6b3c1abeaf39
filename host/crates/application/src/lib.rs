//! The application under test: its lock, lifecycle, health checks, adapter and log sources.
//!
//! A run calls the methods of [`Stack`] in this order: `acquire_lock`, `start_services`, then after
//! its cases `wait_for_pending_logs`, `stop_application` and `close`.

mod adapter;
mod application;
pub mod error_codes;
mod health;
mod lock;
mod log_sources;
mod stack;

pub use adapter::{Adapter, AdapterDescription};
pub use stack::Stack;
