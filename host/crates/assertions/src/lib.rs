//! The comparisons behind `wit/assert.wit`. Values are JSON text.
//!
//! The input comes from scenarios and the work runs on the host, so every cost has a limit. A check
//! that cannot be evaluated fails. Diffs show whole values and whole lines, because the redactor
//! cannot recognize a fragment of a secret.

mod cache;
mod containment;
mod deadline;
mod diff;
mod equality;
mod failure;
mod json;
mod limits;
mod line_diff;
mod multiset;
mod number;
mod order;
mod path;
mod pattern;
mod schema;
#[cfg(test)]
mod tests;

pub use containment::{check_contains, check_lacks};
pub use equality::{check_equal, check_not_equal, check_same_items, check_subset};
pub use failure::CheckResult;
pub use order::{ComparisonOperator, check_comparison, check_sorted};
pub use path::{check_json_path, select_json_path};
pub use pattern::{check_matches, check_matches_line};
pub use schema::check_schema;
