//! The WIT bindings of the `docker` interface. They convert each call to an operation and perform no I/O.

mod builders;
mod calls;
mod generated;

pub use calls::add_to_linker;
