//! The `inbox` interface: receiving webhooks. A run has one listener, and each case has an unguessable path on it.

mod bindings;
mod capability;
mod delivery;
mod operations;
mod server;

pub use capability::InboxCapability;
