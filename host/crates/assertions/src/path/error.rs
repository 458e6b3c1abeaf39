//! The errors of parsing and evaluating a JSONPath.

use tapgate_diagnostics::HostCallError;

use crate::deadline::TimeoutError;
use crate::limits::{MAX_PATH_DEPTH, MAX_PATTERN_BYTES, MAX_SELECTED_BYTES};
use crate::number::ExponentError;
use crate::pattern::PatternError;

#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("the path is over the limit of {MAX_PATTERN_BYTES} bytes")]
    TooLong,
    #[error("`{path}` is not a valid JSONPath: {cause}, at byte {offset}")]
    Syntax { path: String, cause: SyntaxError, offset: usize },
    #[error("the document is a string, which has no members; if it is JSON text, parse it first")]
    StringDocument,
    #[error("an array or a string has no member `length`; in a filter, write `length(@.name)`")]
    LengthMember,
    #[error("the path visits too many nodes; use fewer wildcards and descendant segments")]
    TooManyNodes,
    #[error("the path selects more than the limit of {MAX_SELECTED_BYTES} bytes")]
    SelectionTooLarge,
    /// It is boxed to keep the results in the evaluator's recursion small.
    #[error(transparent)]
    Pattern(Box<PatternError>),
    #[error(transparent)]
    Timeout(#[from] TimeoutError),
}

impl From<PatternError> for PathError {
    fn from(error: PatternError) -> Self {
        Self::Pattern(Box::new(error))
    }
}

impl From<PathError> for HostCallError {
    fn from(error: PathError) -> Self {
        Self::invalid(error)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    #[error("expected `{0}`")]
    ExpectedToken(&'static str),
    #[error("expected `@` or `$`")]
    ExpectedQuery,
    #[error("expected `.` or `[`")]
    ExpectedSegment,
    #[error("expected a name or `*`; write other keys as ['a-b']")]
    ExpectedName,
    #[error("expected a quoted name, an index, a slice, `*` or `?`")]
    ExpectedSelector,
    #[error("expected a comparison")]
    ExpectedComparison,
    #[error("expected a value, a query, or `length`, `count` or `value`")]
    ExpectedOperand,
    #[error("the nesting depth exceeds {MAX_PATH_DEPTH}")]
    TooDeep,
    #[error("an index is an integer below 2^53, with no leading zero")]
    InvalidIndex,
    #[error("a string is not closed")]
    UnclosedString,
    #[error("a string has an invalid escape or a control character")]
    InvalidString,
    #[error("a number is malformed")]
    InvalidNumber,
    #[error("a query that can select several nodes cannot be an operand")]
    NonSingularQuery,
    #[error(transparent)]
    Exponent(#[from] ExponentError),
}
