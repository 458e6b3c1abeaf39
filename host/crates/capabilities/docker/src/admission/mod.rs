//! Authorizes, validates and completes a scenario's requests. Nothing here contacts the engine, so a
//! denial is the same with or without one.
//!
//! The `authorize_*` functions only read a request and run in the pipeline's first stage. The `resolve_*`
//! functions require its permit, and substitute secrets for placeholders.

mod container_spec;
mod inputs;

pub use container_spec::{authorize_spec, resolve_spec};
pub use inputs::{InputAuthorizer, resolve_file, resolve_invocation};
