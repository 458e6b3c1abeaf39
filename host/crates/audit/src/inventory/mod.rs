//! Converts a registry into audit entries.
//!
//! Every struct of the registry is destructured without `..`, so a new key does not compile until it has an entry.
//! The entries of a lane come from `tapgate-policy`, which destructures `Lane` in the same way.

mod builder;
mod command_files;
mod containers;
mod gate;
mod lane;
mod registry;
mod scenario;
mod secret;
mod settings;
mod surface;

pub use registry::Inventory;
