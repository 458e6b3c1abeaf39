//! An error that ends a whole command.

use std::fmt::{Display, Write};

use serde::{Deserialize, Serialize};

use crate::code::ErrorCode;
use crate::diagnostic::Diagnostic;

/// Determines the exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CommandErrorKind {
    /// An invalid command line, registry or scenario. No case ran.
    Usage,
    /// An unhealthy stack, a failed adapter, a missing prerequisite or an unwritable report.
    Unverified,
    /// Another run holds the stack's lock.
    Locked,
}

/// One or more rendered diagnostics. It is stored in the event stream.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct CommandError {
    pub kind: CommandErrorKind,
    /// The first line is complete on its own. Further lines give the evidence and the remedy.
    pub message: String,
    /// The code of the first diagnostic. Runs that tapgate 0.1.0 stored have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<ErrorCode>,
}

impl CommandError {
    pub fn new(kind: CommandErrorKind, diagnostic: impl Into<Diagnostic>) -> Self {
        let diagnostic = diagnostic.into();
        Self { kind, message: diagnostic.to_string(), code: Some(diagnostic.code) }
    }

    pub fn usage(diagnostic: impl Into<Diagnostic>) -> Self {
        Self::new(CommandErrorKind::Usage, diagnostic)
    }

    pub fn unverified(diagnostic: impl Into<Diagnostic>) -> Self {
        Self::new(CommandErrorKind::Unverified, diagnostic)
    }

    pub fn locked(diagnostic: impl Into<Diagnostic>) -> Self {
        Self::new(CommandErrorKind::Locked, diagnostic)
    }

    /// Appends `other` with its own label. The kind and the code stay those of `self`.
    pub fn with_error(mut self, other: &Self) -> Self {
        let _ = write!(self.message, "\n{}", other.format_with_label());
        self
    }

    /// Puts `context` and a colon before the message.
    pub fn with_context(self, context: impl Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// Returns `error[CODE]: MESSAGE`.
    pub fn format_with_label(&self) -> String {
        match &self.code {
            Some(code) => format!("error[{code}]: {}", self.message),
            None => format!("error: {}", self.message),
        }
    }
}
