//! Evaluates a JSONPath within limits on time, depth and the number of nodes.

use std::cmp::Ordering;

use super::ast::{Operand, Operator, Predicate, Query, Segment, Selector};
use super::error::PathError;
use crate::deadline::Deadline;
use crate::json::{Json, MatchMode, Node, Tree, compare_values, is_match};
use crate::limits::MAX_PATH_NODES;
use crate::number::Number;
use crate::pattern::Pattern;

/// Descendant segments can nest through filters, and each recurses as deep as the document. Without
/// this limit they would overflow the stack.
const MAX_RECURSION_DEPTH: usize = 400;

pub fn select_nodes<'a>(query: &'a Query, tree: &'a Tree<'a>) -> Result<Vec<&'a Node>, PathError> {
    // Under the RFC, both errors below select nothing, which would pass a check for an empty result.
    if matches!(tree.get_root_value(), Json::String(_)) && !query.segments.is_empty() {
        return Err(PathError::StringDocument);
    }
    let mut evaluator =
        Evaluator { tree, deadline: Deadline::new(), selected_count: 0, depth: 0, has_read_length_member: false };
    let nodes = evaluator.evaluate_query(query, &tree.root)?;
    if nodes.is_empty() && evaluator.has_read_length_member {
        return Err(PathError::LengthMember);
    }
    Ok(nodes)
}

struct Evaluator<'a> {
    tree: &'a Tree<'a>,
    deadline: Deadline,
    selected_count: usize,
    depth: usize,
    /// The path applied `.length` to an array or a string, which only older JSONPath dialects support.
    has_read_length_member: bool,
}

impl<'a> Evaluator<'a> {
    fn evaluate_query(&mut self, query: &'a Query, current: &'a Node) -> Result<Vec<&'a Node>, PathError> {
        let mut nodes = vec![if query.is_relative { current } else { &self.tree.root }];
        for segment in &query.segments {
            for node in std::mem::take(&mut nodes) {
                self.apply_segment(segment, node, &mut nodes)?;
            }
        }
        Ok(nodes)
    }

    fn apply_segment(
        &mut self,
        segment: &'a Segment,
        node: &'a Node,
        output: &mut Vec<&'a Node>,
    ) -> Result<(), PathError> {
        self.depth += 1;
        for selector in &segment.selectors {
            let initial_length = output.len();
            self.has_read_length_member |= matches!(selector, Selector::Name(name) if name == "length")
                && !segment.is_descendant
                && matches!(self.tree.get_value(node), Json::Array(_) | Json::String(_));
            self.apply_selector(selector, node, output)?;
            self.selected_count += output.len() - initial_length;
            if self.selected_count > MAX_PATH_NODES || self.depth > MAX_RECURSION_DEPTH {
                return Err(PathError::TooManyNodes);
            }
            self.deadline.check_expiry()?;
        }
        if segment.is_descendant {
            let children = iterate_children(self.tree.get_value(node));
            let mut containers = children.filter(|child| matches!(child, Node::Array(..) | Node::Object(..)));
            containers.try_for_each(|container| self.apply_segment(segment, container, output))?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn apply_selector(
        &mut self,
        selector: &'a Selector,
        node: &'a Node,
        output: &mut Vec<&'a Node>,
    ) -> Result<(), PathError> {
        let value = self.tree.get_value(node);
        let items = if let Json::Array(items) = value { items.nodes } else { &[] };
        let length = items.len() as i64;
        let normalize_index = |index: i64| if index < 0 { length + index } else { index };
        match *selector {
            Selector::Name(ref name) => {
                if let Json::Object(members) = value {
                    output.extend(members.get_node(name));
                }
            }
            Selector::Wildcard => output.extend(iterate_children(value)),
            Selector::Index(index) => {
                output.extend(usize::try_from(normalize_index(index)).ok().and_then(|index| items.get(index)));
            }
            Selector::Slice { step: 0, .. } => {}
            Selector::Slice { start, end, step } => {
                // With a negative step, `start` is the inclusive upper bound and `end` is the exclusive
                // lower bound, so adding 1 to each gives a half-open range.
                let to_offset = |index: i64| (normalize_index(index) + i64::from(step < 0)).clamp(0, length) as usize;
                let lower = if step > 0 { start } else { end }.map_or(0, to_offset);
                let upper = if step > 0 { end } else { start }.map_or(items.len(), to_offset);
                let slice = items.get(lower..upper).unwrap_or_default();
                let stride = step.unsigned_abs() as usize;
                if step > 0 {
                    output.extend(slice.iter().step_by(stride));
                } else {
                    output.extend(slice.iter().rev().step_by(stride));
                }
            }
            Selector::Filter(ref predicate) => {
                for child in iterate_children(value) {
                    if self.evaluate_predicate(predicate, child)? {
                        output.push(child);
                    }
                }
            }
        }
        Ok(())
    }

    fn evaluate_predicate(&mut self, predicate: &'a Predicate, current: &'a Node) -> Result<bool, PathError> {
        Ok(match predicate {
            Predicate::Any(predicates) => self.has_result(true, predicates, current)?,
            Predicate::All(predicates) => !self.has_result(false, predicates, current)?,
            Predicate::Not(predicate) => !self.evaluate_predicate(predicate, current)?,
            Predicate::Exists(query) => !self.evaluate_query(query, current)?.is_empty(),
            Predicate::Comparison(left, operator, right) => {
                apply_operator(self.evaluate_operand(left, current)?, *operator, self.evaluate_operand(right, current)?)
            }
            Predicate::Pattern { text, pattern, is_anchored } => {
                match (self.evaluate_operand(text, current)?, self.evaluate_operand(pattern, current)?) {
                    (Some(Json::String(text)), Some(Json::String(pattern))) => {
                        let source =
                            if *is_anchored { format!(r"\A(?R:{pattern})\z") } else { format!("(?R:{pattern})") };
                        // An invalid pattern is an error. Under the RFC it matches nothing, which would
                        // pass a check for an empty result.
                        Pattern::get_or_compile(&source)?.is_match(text)?
                    }
                    _ => false,
                }
            }
        })
    }

    /// Returns whether any of `predicates` evaluates to `result`, and stops at the first that does.
    fn has_result(&mut self, result: bool, predicates: &'a [Predicate], current: &'a Node) -> Result<bool, PathError> {
        for predicate in predicates {
            if self.evaluate_predicate(predicate, current)? == result {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn evaluate_operand(&mut self, operand: &'a Operand, current: &'a Node) -> Result<Option<Json<'a>>, PathError> {
        self.deadline.check_expiry()?;
        Ok(match operand {
            Operand::Keyword(value) => Some(*value),
            Operand::Number(number) => {
                Some(Json::Number(number.as_i64().map_or(Number::Text(number.as_str()), Number::Integer)))
            }
            Operand::String(text) => Some(Json::String(text)),
            Operand::Value(query) => match self.evaluate_query(query, current)?[..] {
                [node] => Some(self.tree.get_value(node)),
                _ => None,
            },
            Operand::Count(query) => Some(create_integer(self.evaluate_query(query, current)?.len())),
            Operand::Length(operand) => match self.evaluate_operand(operand, current)? {
                Some(Json::String(text)) => Some(create_integer(text.chars().count())),
                Some(Json::Array(items)) => Some(create_integer(items.len())),
                Some(Json::Object(members)) => Some(create_integer(members.len())),
                _ => None,
            },
        })
    }
}

fn create_integer<'a>(value: usize) -> Json<'a> {
    Json::Number(Number::Integer(value as i64))
}

fn iterate_children(parent: Json<'_>) -> impl Iterator<Item = &Node> {
    let items = if let Json::Array(array) = parent { array.nodes } else { &[] };
    let members = if let Json::Object(object) = parent { object.get_members() } else { &[] };
    items.iter().chain(members.iter().map(|[_, value]| value))
}

/// An operand is `None` if its query selects no single node.
fn apply_operator(left: Option<Json<'_>>, operator: Operator, right: Option<Json<'_>>) -> bool {
    let ordering = match (left, right) {
        (Some(left), Some(right)) => {
            compare_values(left, right).or_else(|| is_match(left, right, MatchMode::Exact).then_some(Ordering::Equal))
        }
        (None, None) => Some(Ordering::Equal),
        _ => None,
    };
    match operator {
        Operator::Equal => ordering.is_some_and(Ordering::is_eq),
        Operator::NotEqual => ordering.is_none_or(Ordering::is_ne),
        Operator::Less => ordering.is_some_and(Ordering::is_lt),
        Operator::LessOrEqual => ordering.is_some_and(Ordering::is_le),
        Operator::Greater => ordering.is_some_and(Ordering::is_gt),
        Operator::GreaterOrEqual => ordering.is_some_and(Ordering::is_ge),
    }
}
