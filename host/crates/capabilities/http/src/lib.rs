//! The `http` interface: a scenario's requests to the application and to granted URLs.

mod bindings;
mod capability;
mod request_handle;

pub use capability::HttpCapability;
