//! The operations of one attempt with their results, in serialized form.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tapgate_events::RequestEvent;

pub enum OperationLog {
    /// Nothing is serialized.
    Disabled,
    /// Each completed operation is appended.
    Recording(Mutex<Vec<RecordedOperation>>),
    /// No operation is performed. Each takes its result from the first unused entry with equal input.
    Replaying(Mutex<VecDeque<RecordedOperation>>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedOperation {
    pub name: String,
    pub input: Value,
    /// A `Result` of the operation's output and an `OperationError`, with placeholders for secrets.
    pub result: Value,
    pub request: Option<RequestEvent>,
}
