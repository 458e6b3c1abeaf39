//! The `node` interface of `wit/node.wit`.

mod aes;
mod bindings;
mod compression;
mod elliptic;
mod error;
mod generated;
mod hash;
mod rsa;

pub use bindings::add_to_linker;
