//! Run directories on disk: their layout, locking, replacement, retention and stored events.

mod cleanup;
pub mod event_reader;
pub mod history;
pub mod layout;
mod lock;
pub mod run_directory;
pub mod trash;
