//! JSONPath (RFC 9535).
//!
//! `serde_json_path` compares the numbers in a filter as floats, so distinct 64-bit ids compare
//! equal, and its evaluation cannot be interrupted. The tests use it as a reference implementation.

mod ast;
mod error;
mod evaluator;
mod parser;

use serde::{Serialize, Serializer};
use tapgate_diagnostics::HostCallError;

use self::error::PathError;
use self::evaluator::select_nodes;
use self::parser::parse_path;
use crate::equality::check_equal;
use crate::failure::{CheckResult, create_failure, create_mismatch};
use crate::json::{self, Node, Tree};
use crate::limits::MAX_SELECTED_BYTES;

pub fn check_json_path(document: &str, path: &str, expected: &str) -> CheckResult {
    let query = parse_path(path).map_err(create_failure)?;
    // The document's tree is dropped before the comparison builds two more.
    let selection = {
        let tree =
            json::parse_json(document, "the document").map_err(|error| create_mismatch(error, document, expected))?;
        let nodes = select_nodes(&query, &tree).map_err(create_failure)?;
        match (query.is_singular(), nodes.first()) {
            (true, None) => {
                let message = format_args!("{path} selects nothing in the document");
                return Err(create_mismatch(message, tree.get_root_value(), expected));
            }
            (true, Some(node)) => serde_json::to_string(&tree.get_value(node)).map_err(create_failure)?,
            (false, _) => serialize_as_array(&tree, &nodes).map_err(create_failure)?,
        }
    };
    check_equal(&selection, expected).map_err(|mut failure| {
        let hint = if query.is_singular() { "" } else { ", whose nodes are compared as an array" };
        failure.message = failure.message.take().map(|message| format!("at {path}{hint}: {message}"));
        failure
    })
}

/// Returns a JSON array of the nodes that `path` selects.
pub fn select_json_path(document: &str, path: &str) -> Result<String, HostCallError> {
    let query = parse_path(path)?;
    let tree = json::parse_json(document, "the document").map_err(HostCallError::invalid)?;
    Ok(serialize_as_array(&tree, &select_nodes(&query, &tree)?)?)
}

struct Selection<'a> {
    tree: &'a Tree<'a>,
    nodes: &'a [&'a Node],
}

impl Serialize for Selection<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.nodes.iter().map(|node| self.tree.get_value(node)))
    }
}

fn serialize_as_array(tree: &Tree<'_>, nodes: &[&Node]) -> Result<String, PathError> {
    json::serialize_within(&Selection { tree, nodes }, MAX_SELECTED_BYTES).ok_or(PathError::SelectionTooLarge)
}
