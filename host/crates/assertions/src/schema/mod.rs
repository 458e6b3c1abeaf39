//! JSON Schema checks. Formats are enforced, and no reference is fetched.

mod budget;
mod constraints;
mod error;
mod ignored_keywords;

use std::sync::{Arc, mpsc};

use jsonschema::paths::LocationSegment;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::Value;

use self::budget::{Budget, Metered, MeteredJson};
use self::constraints::RootConstraints;
use self::error::SchemaError;
use self::ignored_keywords::reject_ignored_keywords;
use crate::cache::Cache;
use crate::deadline::TimeoutError;
use crate::diff::{PathSegment, format_path, summarize_value};
use crate::failure::{CheckResult, attach_diff, create_failure, create_mismatch};
use crate::json;
use crate::limits::{CHECK_TIMEOUT, MAX_COMPILED_PATTERN_BYTES, MAX_DIFFERENCES, MAX_SCHEMA_BYTES, MAX_SCHEMA_NODES};

/// The validator recurses along a chain of references, which can be as long as the schema, at each
/// level of the value.
const STACK_BYTES: usize = 256 << 20;
/// The total size of the compiled patterns of one schema.
const MAX_TOTAL_PATTERN_BYTES: usize = 256 << 20;
/// The cache weight of a validator, and of each of its patterns.
const ENTRY_OVERHEAD_BYTES: usize = 32 << 10;
/// A validation error can hold a copy of a part of the schema, so these two limit how many are created.
const MAX_TOTAL_ERROR_BYTES: usize = 16 << 20;
const MAX_CREATED_ERRORS: usize = 20_000;

static SCHEMA_CACHE: Cache<CompiledSchema> = Cache::new(2 * MAX_SCHEMA_BYTES);

struct CompiledSchema {
    validator: Validator<MeteredJson>,
    constraints: RootConstraints,
}

pub fn check_schema(actual: &str, schema: &str) -> CheckResult {
    if schema.len() > MAX_SCHEMA_BYTES {
        return Err(create_failure(SchemaError::TooLong));
    }
    let value = parse_value(actual, "the actual value").map_err(|error| create_mismatch(error, actual, schema))?;
    // A separate thread has a stack of known size. After a timeout it is detached, and its `Budget` ends it.
    let (sender, receiver) = mpsc::sync_channel(1);
    let schema = schema.to_owned();
    let thread_builder = std::thread::Builder::new().name("schema".into()).stack_size(STACK_BYTES);
    thread_builder.spawn(move || drop(sender.send(validate_value(&value, &schema)))).map_err(create_failure)?;
    receiver.recv_timeout(CHECK_TIMEOUT).unwrap_or_else(|error| match error {
        mpsc::RecvTimeoutError::Timeout => Err(create_failure(TimeoutError)),
        mpsc::RecvTimeoutError::Disconnected => Err(create_failure(SchemaError::ValidatorPanicked)),
    })
}

/// The validator needs a `Value`, which is many times larger than a `Tree`, so the node limit is checked first.
fn parse_value(text: &str, label: &'static str) -> Result<Value, SchemaError> {
    let tree = json::parse_json(text, label)?;
    if tree.count_nodes() > MAX_SCHEMA_NODES {
        return Err(SchemaError::TooManyNodes { label });
    }
    Ok(serde_json::to_value(tree.get_root_value())?)
}

fn validate_value(value: &Value, schema: &str) -> CheckResult {
    let budget = Budget::new(STACK_BYTES / 4);
    let CompiledSchema { validator, constraints } = &*compile_schema(schema).map_err(create_failure)?;
    constraints.check_applicability(value).map_err(|error| create_mismatch(error, value, schema))?;
    match budget.run_validation(usize::MAX, || validator.is_valid(Metered(value))) {
        Some(true) => return Ok(()),
        Some(false) => {}
        None => return Err(create_failure(SchemaError::BudgetExceeded)),
    }
    let max_errors = (MAX_TOTAL_ERROR_BYTES / schema.len()).clamp(MAX_DIFFERENCES, MAX_CREATED_ERRORS);
    let list_all_errors =
        || validator.iter_errors(Metered(value)).take(MAX_DIFFERENCES).map(|error| format_error(&error)).collect();
    let list_first_error = || validator.validate(Metered(value)).err().iter().map(format_error).collect();
    let errors: Vec<String> = budget
        .run_validation(max_errors, list_all_errors)
        .or_else(|| budget.run_validation(max_errors, list_first_error))
        .unwrap_or_default();
    Err(attach_diff(create_mismatch("the value is not valid under the schema", value, schema), errors.join("\n")))
}

fn compile_schema(source: &str) -> Result<Arc<CompiledSchema>, SchemaError> {
    SCHEMA_CACHE.get_or_compile(source, || {
        let schema = parse_value(source, "the schema")?;
        reject_ignored_keywords(&schema)?;
        let pattern_count = count_patterns(&schema);
        let max_pattern_bytes = (MAX_TOTAL_PATTERN_BYTES / pattern_count.max(1)).min(MAX_COMPILED_PATTERN_BYTES);
        let validator = jsonschema::options_for::<MeteredJson>()
            .offline()
            .should_validate_formats(true)
            .with_pattern_options(PatternOptions::fancy_regex().size_limit(max_pattern_bytes))
            .build(&schema)
            .map_err(|error| SchemaError::Compilation { reason: format_error(&error) })?;
        let weight = source.len() + (1 + pattern_count) * ENTRY_OVERHEAD_BYTES;
        Ok((CompiledSchema { validator, constraints: RootConstraints::from_schema(&schema) }, weight))
    })
}

fn count_patterns(schema: &Value) -> usize {
    match schema {
        Value::Array(items) => items.iter().map(count_patterns).sum(),
        Value::Object(members) => {
            let pattern_properties = members.get("patternProperties").and_then(Value::as_object);
            usize::from(members.contains_key("pattern"))
                + pattern_properties.map_or(0, |properties| properties.len())
                + members.values().map(count_patterns).sum::<usize>()
        }
        _ => 0,
    }
}

fn format_error(error: &ValidationError<'_>) -> String {
    let location: Vec<LocationSegment<'_>> = error.instance_path().into_iter().collect();
    let path = location.iter().map(|segment| match segment {
        LocationSegment::Property(key) => PathSegment::Key(key),
        LocationSegment::Index(index) => PathSegment::Index(*index),
    });
    format!("{}: {}", format_path(&path.collect::<Vec<_>>()), error.masked_with(summarize_value(&**error.instance())))
}
