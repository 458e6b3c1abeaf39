//! A compact JSON representation that preserves the exact value of every number.

mod compare;
mod parse;
mod serialize;
mod tree;

pub use self::compare::{MatchMode, compare_values, describe_type, hash_value, is_match};
pub use self::parse::{JsonError, parse_json};
pub use self::serialize::{format_failure_value, quote_string, serialize_within};
pub use self::tree::{Array, Json, Node, Object, Tree};
