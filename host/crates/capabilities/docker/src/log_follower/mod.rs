//! Sends the logs of `gate.containers` and `gate.compose` to the gate, across restarts and replicas.
//!
//! `discovery` watches the engine's start events, and starts a `tail` for each matching container.

mod backlog;
mod cursor;
mod discovery;
mod tail;

pub use discovery::LogFollower;
