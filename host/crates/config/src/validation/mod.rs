//! The rules that a deserialized registry must satisfy.

mod application;
mod gate;
mod gate_pattern;
mod guest;
mod registry;
mod resources;
mod scenario;

pub use gate::validate_log_path;
pub use registry::{GrantValidator, is_valid_name, validate_registry};
