//! Value types that several tables use.

use indexmap::IndexMap;

/// A program and its arguments. No shell interprets them.
pub type Argv = Vec<String>;

/// The parameters of a scenario, by name.
pub type Params = IndexMap<String, serde_json::Value>;
