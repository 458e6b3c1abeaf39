//! Access to a container network that the host has no route to.
//!
//! A helper container in that network runs `programs/relay.c`, whose standard streams carry the
//! connections. It needs no privileges, and it works with a remote engine too.

mod client;
mod dns;
mod frame;

pub use client::{Relay, RelayConnection};
