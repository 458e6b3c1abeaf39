//! Typed errors with stable codes, their rendering, and the escaping of untrusted text in output.

mod code;
mod command_error;
mod diagnostic;
pub mod escape;
mod host_call_error;
mod location;
mod message;

pub use code::ErrorCode;
pub use command_error::{CommandError, CommandErrorKind};
pub use diagnostic::Diagnostic;
pub use host_call_error::{HostCallError, HostErrorCode};
pub use location::SourceLocation;
pub use message::{format_error_chain, suggest_name};
