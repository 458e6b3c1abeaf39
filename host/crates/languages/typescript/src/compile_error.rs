//! An error at a span of a module whose name is not yet known.

use oxc::span::Span;
use tapgate_diagnostics::{Diagnostic, ErrorCode, SourceLocation};

#[derive(Debug)]
pub struct CompileError {
    pub diagnostic: Diagnostic,
    pub span: Span,
}

impl CompileError {
    pub fn new(code: ErrorCode, span: Span, message: impl std::fmt::Display) -> Self {
        Self { diagnostic: Diagnostic::new(code, message), span }
    }

    pub fn with_help(self, help: impl std::fmt::Display) -> Self {
        Self { diagnostic: self.diagnostic.with_help(help), ..self }
    }

    pub fn into_diagnostic(self, module_name: &str, source: &str) -> Diagnostic {
        let span = self.span.start as usize..self.span.end as usize;
        self.diagnostic.with_location(SourceLocation::from_span(module_name, source, span))
    }
}
