//! One file of a registry.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use tapgate_diagnostics::{CommandError, Diagnostic, SourceLocation};

use crate::error_codes::{INVALID_SYNTAX, REGISTRY_UNREADABLE};
use crate::{limits, text};

/// A registry or an overlay.
#[derive(Debug, Clone)]
pub struct Document {
    pub path: PathBuf,
    /// The exact content of the file, so that `tapgate new` can append to it.
    pub text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self, CommandError> {
        Self::read_from(File::open(path).map_err(|error| create_read_error(path, error))?, path)
    }

    /// `path` names the document in messages.
    pub fn read_from(source: impl Read, path: &Path) -> Result<Self, CommandError> {
        let text =
            text::read_utf8(source, limits::MAX_REGISTRY_BYTES).map_err(|error| create_read_error(path, error))?;
        Ok(Self { path: path.into(), text })
    }

    pub(crate) fn parse_table(&self) -> Result<toml::Table, CommandError> {
        // The parser keeps each CR of a multi-line string, which would break a shell script.
        let source = text::normalize_text(&self.text);
        source.parse().map_err(|error: toml::de::Error| {
            let span = error.span().unwrap_or(0..0);
            let help = if is_in_escape_sequence(&source, span.start) {
                "in double quotes a backslash starts an escape; use single quotes, as in '\\(x\\)'"
            } else {
                "fix the TOML syntax here"
            };
            let location = SourceLocation::from_span(self.path.display(), &source, span);
            CommandError::usage(
                Diagnostic::new(INVALID_SYNTAX, error.message()).with_location(location).with_help(help),
            )
        })
    }
}

/// Returns whether the text before `offset` ends in a backslash, or in the start of a hexadecimal escape.
fn is_in_escape_sequence(source: &str, offset: usize) -> bool {
    let prefix = &source[..source.floor_char_boundary(offset)];
    let without_digits = prefix.trim_end_matches(|character: char| character.is_ascii_hexdigit());
    without_digits.strip_suffix(['u', 'U', 'x']).unwrap_or(prefix).ends_with('\\')
}

pub(crate) fn create_read_error(path: &Path, cause: impl Display) -> CommandError {
    CommandError::usage(Diagnostic::new(REGISTRY_UNREADABLE, format!("cannot read {}: {cause}", path.display())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_syntax_error(text: &str) -> String {
        Document { path: "registry.toml".into(), text: text.into() }.parse_table().unwrap_err().format_with_label()
    }

    #[test]
    fn invalid_escape_suggests_single_quotes() {
        for text in [r#"a = "\(""#, r#"a = "C:\Users""#, r#"a = "\u12""#, r#"a = "\d+""#] {
            let message = format_syntax_error(text);
            assert!(message.starts_with("error[registry-syntax]: registry.toml:1:"), "{message}");
            assert!(message.contains("use single quotes"), "{message}");
        }
    }

    #[test]
    fn other_syntax_error_gets_the_generic_help() {
        assert!(format_syntax_error(r"a = '\(' b").contains("fix the TOML syntax"));
    }
}
