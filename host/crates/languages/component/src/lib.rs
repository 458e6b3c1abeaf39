//! Scenarios that run as their own component: Rust, C and prebuilt WebAssembly. It also runs a row's
//! `build` command, which can generate a source of any language.
//!
//! A build runs native code, and stores a component with a stamp of its inputs. Loading runs nothing: it
//! reads the component back, and fails if the stamp shows that it is stale.

mod artifact;
mod c;
mod cargo;
mod command;
mod depfile;
mod digest;
mod encode;
mod entry_point;
mod error_codes;
pub mod git;
mod inputs;
pub mod paths;
mod prebuilt;
mod rust;
pub mod sdk;
pub mod staged_file;
mod store;
mod tap;
mod tool;
mod wasi_command;

pub use c::CLanguage;
pub use command::{BuildCommands, verify_generated_source};
pub use digest::compute_digest;
pub use inputs::list_inputs;
pub use prebuilt::PrebuiltLanguage;
pub use rust::RustLanguage;
