//! The files that a test file can access, and every guest's environment.
//!
//! One virtual filesystem backs both `wasi:filesystem` and the `files` interface. It consists of the host's
//! files under `roots`, which are read-only, a private `/tmp` in memory, and `/dev/null`.

mod bindings;
mod capability;
mod environment;
mod filesystem;
mod host;
mod limits;
mod mutation;
mod node;
mod open_file;
mod resolution;
mod temporary;

pub use capability::FilesystemCapability;
