//! The WIT bindings of the `assert` interface.

use std::borrow::Cow;
use std::time::Duration;

use tapgate_assertions::{self as assertions, ComparisonOperator};
use tapgate_capability::{FindOutputFile, ReadOutputFile};
use tapgate_http_client::ResponseHandle;
use tapgate_sandbox::{GuestState, HostResult, types};
use wasmtime::Result;
use wasmtime::component::Resource;

use crate::attempt_result::check_attempt_result;
use crate::checks::{
    check_condition, check_with_placeholders, record_check, record_check_on, record_condition, record_file_check,
};
use crate::generated::assert;
use crate::output_paths::find_output_path;
use crate::polling::{self, PollOutcome};

impl assert::Host for GuestState {
    fn ok(&mut self, condition: bool, name: String) -> Result<bool> {
        record_condition(self, name, condition)
    }

    fn equal(&mut self, actual: String, expected: String, name: String) -> Result<bool> {
        record_check(self, name, "the values are equal", assertions::check_equal(&actual, &expected))
    }

    fn not_equal(&mut self, actual: String, unexpected: String, name: String) -> Result<bool> {
        let result = check_with_placeholders(self, [&actual, &unexpected], assertions::check_not_equal);
        record_check(self, name, "the values differ", result)
    }

    fn subset(&mut self, actual: String, expected: String, name: String) -> Result<bool> {
        record_check(self, name, "the value has the expected fields", assertions::check_subset(&actual, &expected))
    }

    fn same_items(&mut self, actual: String, expected: String, name: String) -> Result<bool> {
        record_check(self, name, "the arrays have the same items", assertions::check_same_items(&actual, &expected))
    }

    fn contains(&mut self, actual: String, expected: String, name: String) -> Result<bool> {
        record_check(self, name, "the value contains it", assertions::check_contains(&actual, &expected))
    }

    fn lacks(&mut self, actual: String, unexpected: String, name: String) -> Result<bool> {
        let result = check_with_placeholders(self, [&actual, &unexpected], assertions::check_lacks);
        record_check(self, name, "the value lacks it", result)
    }

    fn compare(&mut self, actual: String, order: assert::Order, bound: String, name: String) -> Result<bool> {
        let (operator, default_name) = match order {
            assert::Order::Less => (ComparisonOperator::Less, "the value is below the bound"),
            assert::Order::AtMost => (ComparisonOperator::AtMost, "the value is at most the bound"),
            assert::Order::AtLeast => (ComparisonOperator::AtLeast, "the value is at least the bound"),
            assert::Order::Greater => (ComparisonOperator::Greater, "the value is above the bound"),
        };
        record_check(self, name, default_name, assertions::check_comparison(&actual, operator, &bound))
    }

    fn sorted(&mut self, actual: String, descending: bool, name: String) -> Result<bool> {
        record_check(self, name, "the values are in order", assertions::check_sorted(&actual, descending))
    }

    fn matches(&mut self, text: String, pattern: String, name: String) -> Result<bool> {
        record_check(self, name, "the text matches", assertions::check_matches(&text, &pattern))
    }

    fn json_path(&mut self, document: String, path: String, expected: String, name: String) -> Result<bool> {
        let result = check_with_placeholders(self, [&document, &path], |document, path| {
            assertions::check_json_path(document, path, &expected)
        });
        record_check(self, name, &path, result)
    }

    fn schema(&mut self, actual: String, schema: String, name: String) -> Result<bool> {
        let result = check_with_placeholders(self, [&actual, &schema], assertions::check_schema);
        record_check(self, name, "the value fits the schema", result)
    }

    fn status(&mut self, response: Resource<ResponseHandle>, expected: u16, name: String) -> Result<bool> {
        let response = self.table.get(&response)?;
        self.deferred.dismiss_failure(response.deferred_id);
        let actual = response.status.as_u16();
        let result = check_condition(actual == expected, || expected.to_string(), || actual.to_string());
        let format_name = || format!("{} answers {expected}", response.format_summary());
        record_check_on(self, Some(&*response.value), name, format_name, result)
    }

    fn header(
        &mut self,
        response: Resource<ResponseHandle>,
        header: String,
        expected: Option<String>,
        name: String,
    ) -> Result<bool> {
        let response = self.table.get(&response)?;
        let actual = response.message.get_header(&header);
        let format_value = |value: &Option<String>| value.clone().unwrap_or_else(|| "(no such header)".into());
        let result = check_condition(actual == expected, || format_value(&expected), || format_value(&actual));
        let format_name = || format!("{} has the expected {header}", response.format_summary());
        record_check_on(self, Some(&*response.value), name, format_name, result)
    }

    async fn file_exists(&mut self, path: String, name: String) -> Result<bool> {
        let exists = self.case.execute_operation(&(), FindOutputFile { path: &path }).await;
        let result = exists.map(|exists| check_condition(exists, || "a file".into(), || "nothing".into()));
        record_file_check(self, name, format!("out/{path} exists"), result)
    }

    async fn file_absent(&mut self, path: String, name: String) -> Result<bool> {
        let exists = find_output_path(&self.case, &self.capabilities, &path).await;
        let result = exists.map(|exists| check_condition(!exists, || "nothing".into(), || "a file".into()));
        record_file_check(self, name, format!("out/{path} is absent"), result)
    }

    async fn file_matches(&mut self, path: String, pattern: String, name: String) -> Result<bool> {
        let contents = self.case.execute_operation(&(), ReadOutputFile { path: &path }).await;
        let result = contents.map(|bytes| assertions::check_matches_line(&bytes, &pattern));
        record_file_check(self, name, format!("a line of out/{path} matches"), result)
    }

    fn select(&mut self, document: String, path: String) -> HostResult<String> {
        let redactor = &self.case.run.redactor;
        // A filter that spells out a secret must be compared with the placeholder.
        self.to_host_result(match redactor.replace_secrets_in_text(&path) {
            Cow::Borrowed(path) => assertions::select_json_path(&document, path),
            Cow::Owned(path) => assertions::select_json_path(&redactor.replace_secrets_in_text(&document), &path),
        })
    }

    fn locate(&mut self, position: types::Position) -> Result<()> {
        self.case.recorder.set_failure_position(&self.resolve_position(position));
        Ok(())
    }

    fn raised(&mut self, error: types::Error, position: Option<types::Position>) -> Result<()> {
        self.is_aborting = ["panic", "stopped"].contains(&error.code.as_str());
        self.record_unhandled_error(error, position);
        self.check_limits()
    }

    fn begin_step(&mut self, name: String) -> Result<()> {
        self.case.recorder.begin_step(name);
        self.check_limits()
    }

    fn end_step(&mut self) -> Result<()> {
        self.case.recorder.end_step();
        self.check_limits()
    }

    fn begin_poll(&mut self, timeout_ms: Option<u64>, interval_ms: Option<u64>) -> Result<()> {
        polling::begin_poll(self, timeout_ms.map(Duration::from_millis), interval_ms.map(Duration::from_millis))
    }

    fn check_attempt_result(&mut self, result: assert::AttemptResult, name: String) -> Result<bool> {
        check_attempt_result(self, &result, name)
    }

    async fn end_attempt(&mut self) -> Result<assert::Attempt> {
        Ok(match polling::end_attempt(self).await? {
            PollOutcome::Passed => assert::Attempt::Passed,
            PollOutcome::Retry => assert::Attempt::Again,
            PollOutcome::Failed => assert::Attempt::GaveUp,
        })
    }
}
