//! `registry.toml`: its tables, and how it is loaded into a validated [`Suite`].

mod binding;
pub mod confined;
mod deserializer;
pub mod directories;
mod document;
pub mod error_codes;
mod guest_path;
mod http_syntax;
mod image;
mod input_pattern;
mod key_path;
pub mod limits;
mod overlay;
mod path_pattern;
mod schema_errors;
mod source;
mod suite;
mod tables;
pub mod text;
mod units;
mod validation;
mod validation_errors;

pub use binding::{Binding, Environment};
pub use document::Document;
pub use guest_path::{GUEST_PROJECT_DIRECTORY, GUEST_TEMPORARY_DIRECTORY};
pub use http_syntax::{mask_url_credentials, parse_base_url, parse_method};
pub use image::{ImagePattern, ImageRef, ImageVersion};
pub use input_pattern::InputPattern;
pub use key_path::KeyPath;
pub use path_pattern::{PathPattern, matches_wildcard};
pub use source::{Roots, normalize_path, resolve_fixtures_directory};
pub use suite::{REGISTRY_FILE_NAME, Suite, is_running_in_ci};
pub use tables::*;
pub use units::{Interval, Size, UnitError};
pub use validation::{GrantValidator, is_valid_name, validate_log_path};
pub use validation_errors::ValidationErrors;
