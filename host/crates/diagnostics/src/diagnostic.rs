//! One error with its code, location and remedy.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::code::ErrorCode;
use crate::location::SourceLocation;

/// Wider than any excerpt, so that the renderer truncates none.
const RENDER_WIDTH: usize = 4096;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: ErrorCode,
    /// Names the parameter and its value.
    pub message: String,
    pub location: Option<Box<SourceLocation>>,
    /// What the user can do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(code: ErrorCode, message: impl fmt::Display) -> Self {
        Self { code, message: message.to_string(), location: None, help: None }
    }

    pub fn with_help(self, help: impl fmt::Display) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    pub fn with_location(self, location: SourceLocation) -> Self {
        Self { location: Some(Box::new(location)), ..self }
    }

    /// Puts `context` and a colon before the message.
    pub fn with_context(self, context: impl fmt::Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }
}

/// Writes everything but the code. The first line is complete on its own, since some reports show no other.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(location) = &self.location else {
            formatter.write_str(&self.message)?;
            return self.help.iter().try_for_each(|help| write!(formatter, "\n{help}"));
        };
        let annotation = AnnotationKind::Primary.span(location.span.clone());
        let snippet = Snippet::source(&location.excerpt).line_start(location.line).annotation(annotation);
        let help = self.help.iter().map(|help| Level::HELP.message(help));
        let group = Group::with_level(Level::ERROR).element(snippet).elements(help);
        let excerpt = Renderer::plain().term_width(RENDER_WIDTH).render(&[group]);
        write!(formatter, "{location}: {}\n{excerpt}", self.message)
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: ErrorCode = ErrorCode::new("example");

    #[test]
    fn renders_the_source_line_and_the_help() {
        let location = SourceLocation::from_span("registry.toml", "a = 1\nlane = \"x\"\n", 13..16);
        let diagnostic = Diagnostic::new(CODE, "unknown lane `x`").with_location(location).with_help("declare it");
        let expected =
            "registry.toml:2:8: unknown lane `x`\n  |\n2 | lane = \"x\"\n  |        ^^^\n  |\n  = help: declare it";
        assert_eq!(diagnostic.to_string(), expected);
    }

    #[test]
    fn renders_a_span_at_the_end_of_an_empty_file() {
        let diagnostic = Diagnostic::new(CODE, "empty").with_location(SourceLocation::from_span("a.ts", "", 0..1));
        assert!(diagnostic.to_string().starts_with("a.ts:1:1: empty\n"));
    }
}
