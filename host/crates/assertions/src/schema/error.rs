//! The reasons why a schema check cannot be evaluated.

use crate::json::JsonError;
use crate::limits::{MAX_SCHEMA_BYTES, MAX_SCHEMA_NODES};

#[derive(Debug, thiserror::Error)]
pub enum SchemaError {
    #[error("the schema is over the limit of {MAX_SCHEMA_BYTES} bytes")]
    TooLong,
    #[error(transparent)]
    Json(#[from] JsonError),
    #[error("{label} is over a schema check's limit of {MAX_SCHEMA_NODES} values and keys")]
    TooManyNodes { label: &'static str },
    #[error(transparent)]
    Conversion(#[from] serde_json::Error),
    #[error("the schema's `{keyword}` would be ignored; {reason}")]
    IgnoredKeyword { keyword: String, reason: String },
    #[error("the schema cannot be used: {reason}")]
    Compilation { reason: String },
    #[error("the schema has no rule, such as `type` or `required`; give the value first, then a JSON Schema")]
    NoConstraints,
    #[error("the value is {value_type}, to which no rule of the schema applies")]
    NoApplicableConstraint { value_type: &'static str },
    #[error("the schema is too costly for this value; simplify its references")]
    BudgetExceeded,
    #[error("the schema validator failed")]
    ValidatorPanicked,
}
