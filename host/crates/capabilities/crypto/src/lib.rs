//! The `crypto` interface: digests, HMACs and JWTs. A secret can be a key, and the scenario never receives its value.

mod bindings;
mod hash;
mod jwt;
mod key;
mod signature;

pub use bindings::CryptoCapability;
