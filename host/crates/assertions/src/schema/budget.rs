//! Aborts a validation that exceeds its time, stack or error budget.
//!
//! The validator has no limits of its own, so it is given a wrapper of the value that checks the
//! budget on every access.

use std::borrow::Cow;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, Node, NodeIdentity, Object, SerdeJson, cmp, unique};
use serde_json::{Map, Number, Value};

use crate::deadline::Deadline;

thread_local! {
    static CURRENT_BUDGET: Cell<Option<Budget>> = const { Cell::new(None) };
    static REMAINING_ERROR_COUNT: Cell<usize> = const { Cell::new(0) };
}

#[derive(Clone, Copy)]
pub struct Budget {
    deadline: Deadline,
    stack_start: usize,
    max_stack_bytes: usize,
}

impl Budget {
    pub fn new(max_stack_bytes: usize) -> Self {
        Self { deadline: Deadline::new(), stack_start: get_stack_address(), max_stack_bytes }
    }

    /// Returns `None` if `validate` exceeds the budget or creates more than `max_errors` errors.
    pub fn run_validation<T>(self, max_errors: usize, validate: impl FnOnce() -> T) -> Option<T> {
        CURRENT_BUDGET.set(Some(self));
        REMAINING_ERROR_COUNT.set(max_errors);
        catch_unwind(AssertUnwindSafe(validate)).ok()
    }

    fn is_exceeded(self) -> bool {
        self.deadline.check_expiry().is_err() || self.stack_start.abs_diff(get_stack_address()) > self.max_stack_bytes
    }
}

fn get_stack_address() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Unwinds without calling the panic hook, so nothing is printed.
fn abort_validation() -> ! {
    resume_unwind(Box::new(()))
}

pub struct MeteredJson;

pub struct Metered<'a, T: ?Sized>(pub &'a T);

impl<T: ?Sized> Clone for Metered<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<'a, T: ?Sized> Metered<'a, T> {
    /// Returns the wrapped value, or aborts the validation if the budget is exceeded.
    fn get_value(&self) -> &'a T {
        if CURRENT_BUDGET.get().is_some_and(Budget::is_exceeded) { abort_validation() } else { self.0 }
    }
}

impl Json for MeteredJson {
    type Node<'a> = Metered<'a, Value>;
    type PreparedKey = String;
    type StringBuffer = ();

    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.into()
    }

    fn with_string_node<T>((): &mut (), string: &str, callback: impl FnOnce(Metered<'_, Value>) -> T) -> T {
        callback(Metered(&string.into()))
    }
}

impl<'a> Node<'a, MeteredJson> for Metered<'a, Value> {
    type Object = Metered<'a, Map<String, Value>>;
    type Array = Metered<'a, [Value]>;
    type Number = &'a Number;

    fn as_object(&self) -> Option<Self::Object> {
        self.get_value().as_object().map(Metered)
    }

    fn as_array(&self) -> Option<Self::Array> {
        self.get_value().as_array().map(|items| Metered(&items[..]))
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.get_value().as_str().map(Cow::Borrowed)
    }

    fn as_number(&self) -> Option<&'a Number> {
        Value::as_number(self.get_value())
    }

    fn as_boolean(&self) -> Option<bool> {
        self.get_value().as_bool()
    }

    fn is_null(&self) -> bool {
        Value::is_null(self.get_value())
    }

    fn json_type(&self) -> JsonType {
        Node::<SerdeJson>::json_type(&self.get_value())
    }

    fn equals_value(&self, expected: &Value) -> bool {
        cmp::equal(self.get_value(), expected)
    }

    /// The validator calls this once for each error that it creates.
    fn to_value(&self) -> Cow<'a, Value> {
        REMAINING_ERROR_COUNT.set(REMAINING_ERROR_COUNT.get().checked_sub(1).unwrap_or_else(|| abort_validation()));
        Cow::Borrowed(self.get_value())
    }

    fn identity(&self) -> Option<NodeIdentity> {
        Node::<SerdeJson>::identity(&self.get_value())
    }
}

type Member<'a> = (&'a str, Metered<'a, Value>);

impl<'a> Object<'a, MeteredJson> for Metered<'a, Map<String, Value>> {
    type Node = Metered<'a, Value>;
    type MemberName = &'a str;
    type MembersIter = std::iter::Map<serde_json::map::Iter<'a>, fn((&'a String, &'a Value)) -> Member<'a>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn get(&self, key: &String) -> Option<Self::Node> {
        self.0.get(key).map(Metered)
    }

    fn members(&self) -> Self::MembersIter {
        self.0.iter().map(|(key, member)| (key, Metered(Metered(member).get_value())))
    }
}

impl<'a> Array<'a, MeteredJson> for Metered<'a, [Value]> {
    type Node = Metered<'a, Value>;
    type ElementsIter = std::iter::Map<std::slice::Iter<'a, Value>, fn(&'a Value) -> Metered<'a, Value>>;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        self.0.iter().map(Metered)
    }

    fn is_unique(&self) -> bool {
        unique::is_unique(self.0)
    }
}
