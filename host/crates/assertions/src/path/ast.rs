//! The syntax tree of a JSONPath.

use crate::json::Json;

pub struct Query {
    /// True if it starts at `@`, and false if it starts at `$`.
    pub is_relative: bool,
    pub segments: Vec<Segment>,
}

pub struct Segment {
    /// True for a `..` segment.
    pub is_descendant: bool,
    pub selectors: Vec<Selector>,
}

pub enum Selector {
    Name(String),
    Wildcard,
    Index(i64),
    Slice { start: Option<i64>, end: Option<i64>, step: i64 },
    Filter(Predicate),
}

pub enum Predicate {
    Any(Vec<Predicate>),
    All(Vec<Predicate>),
    Not(Box<Predicate>),
    Exists(Query),
    Comparison(Operand, Operator, Operand),
    /// The function `match` if `is_anchored`, and otherwise `search`.
    Pattern {
        text: Operand,
        pattern: Operand,
        is_anchored: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

pub enum Operand {
    /// `true`, `false` or `null`.
    Keyword(Json<'static>),
    Number(serde_json::Number),
    String(String),
    /// The query's node, if it selects exactly one.
    Value(Query),
    Length(Box<Operand>),
    Count(Query),
}

impl Query {
    /// Returns whether it selects at most one node in any document.
    pub fn is_singular(&self) -> bool {
        self.segments.iter().all(|segment| {
            !segment.is_descendant && matches!(segment.selectors[..], [Selector::Name(_) | Selector::Index(_)])
        })
    }
}
