//! Tests of the public checks.

mod comparisons;
mod paths;
mod patterns;
mod schemas;
mod support;
