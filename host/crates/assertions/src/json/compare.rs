//! Equality, ordering and hashing of JSON values.

use std::cmp::Ordering;
use std::hash::{BuildHasher, RandomState};

use super::tree::Json;
use crate::number::{Decimal, compare_numbers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatchMode {
    Exact,
    /// An object in the actual value may have keys that the expected object lacks.
    Subset,
}

pub fn is_match(actual: Json<'_>, expected: Json<'_>, mode: MatchMode) -> bool {
    match (actual, expected) {
        (Json::Null, Json::Null) => true,
        (Json::Bool(actual), Json::Bool(expected)) => actual == expected,
        (Json::Number(actual), Json::Number(expected)) => compare_numbers(actual, expected).is_eq(),
        (Json::String(actual), Json::String(expected)) => actual == expected,
        (Json::Array(actual), Json::Array(expected)) => {
            actual.len() == expected.len()
                && actual.iter().zip(expected.iter()).all(|(actual, expected)| is_match(actual, expected, mode))
        }
        (Json::Object(actual), Json::Object(expected)) => {
            let has_member =
                |(key, expected)| actual.get_value(key).is_some_and(|actual| is_match(actual, expected, mode));
            (mode == MatchMode::Subset || actual.len() == expected.len()) && expected.iter().all(has_member)
        }
        _ => false,
    }
}

/// Orders two numbers by value, or two strings by code point. Returns `None` for any other pair.
pub fn compare_values(left: Json<'_>, right: Json<'_>) -> Option<Ordering> {
    match (left, right) {
        (Json::Number(left), Json::Number(right)) => Some(compare_numbers(left, right)),
        (Json::String(left), Json::String(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

/// Values that match under `MatchMode::Exact` have the same hash.
pub fn hash_value(value: Json<'_>, hasher: &RandomState) -> u64 {
    match value {
        Json::Null => 1,
        Json::Bool(value) => hasher.hash_one(value),
        Json::Number(number) => hasher.hash_one(Decimal::from(number)),
        Json::String(text) => hasher.hash_one(text),
        Json::Array(items) => items.iter().fold(2, |hash, item| hasher.hash_one((hash, hash_value(item, hasher)))),
        Json::Object(members) => {
            let member_hashes = members.iter().map(|(key, value)| hasher.hash_one((key, hash_value(value, hasher))));
            member_hashes.fold(3, u64::wrapping_add)
        }
    }
}

pub fn describe_type(value: Json<'_>) -> &'static str {
    match value {
        Json::Null => "null",
        Json::Bool(_) => "a boolean",
        Json::Number(_) => "a number",
        Json::String(_) => "a string",
        Json::Array(_) => "an array",
        Json::Object(_) => "an object",
    }
}
