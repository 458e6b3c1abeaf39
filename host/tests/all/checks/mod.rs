//! Rules that the host applies to every scenario, whatever its SDK.

mod missing_values;
mod negative_checks;
mod server_errors;
