//! The errors of several files, which one command reports together.

use std::fmt::Write;

use indexmap::IndexMap;
use tapgate_config::KeyPath;
use tapgate_diagnostics::CommandError;

const MAX_REPORTED_ERRORS: usize = 200;

/// Equal errors are reported once.
#[derive(Default)]
pub struct ErrorList(IndexMap<String, CommandError>);

impl ErrorList {
    pub fn add_error(&mut self, error: CommandError) {
        self.0.entry(error.message.clone()).or_insert(error);
    }

    /// Returns the value, or adds the error.
    pub fn take_value<T>(&mut self, result: Result<T, CommandError>) -> Option<T> {
        result.map_err(|error| self.add_error(error)).ok()
    }

    /// Combines the errors into one, which has the kind and the code of the first.
    pub fn into_result(self) -> Result<(), CommandError> {
        let omitted_count = self.0.len().saturating_sub(MAX_REPORTED_ERRORS);
        let errors = self.0.into_values().take(MAX_REPORTED_ERRORS);
        let Some(mut error) = errors.reduce(|combined, error| combined.with_error(&error)) else { return Ok(()) };
        if omitted_count > 0 {
            let _ = write!(error.message, "\nand {omitted_count} more");
        }
        Err(error)
    }
}

/// Returns the path of `key` in the row `id`, at which an error is reported.
pub fn create_key_path(id: &str, key: &str) -> KeyPath {
    KeyPath::from("scenarios").join_key(id).join_key(key)
}

#[cfg(test)]
mod tests {
    use tapgate_diagnostics::Diagnostic;

    use super::*;
    use crate::error_codes::INTERNAL;

    #[test]
    fn combined_errors_are_deduplicated_and_bounded() {
        let mut errors = ErrorList::default();
        for index in 0..1000 {
            errors.add_error(CommandError::usage(Diagnostic::new(INTERNAL, index % 250)));
        }
        let message = errors.into_result().unwrap_err().message;
        assert_eq!(message.lines().count(), MAX_REPORTED_ERRORS + 1);
        assert!(message.ends_with(": 199\nand 50 more"), "{message}");
    }
}
