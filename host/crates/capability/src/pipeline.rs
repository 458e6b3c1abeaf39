//! The one path that all I/O of a scenario takes.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use tapgate_diagnostics::HostErrorCode;
use tapgate_events::{Failure, FailureCause, RequestEvent};

use crate::authorizer::Authorizer;
use crate::case_context::CaseContext;
use crate::operation::Operation;
use crate::operation_log::{OperationLog, RecordedOperation};
use crate::output::{OperationError, OperationOutput};
use crate::permit::OperationPermit;

impl CaseContext {
    /// Authorizes `operation`, looks up a replay, performs it with its secrets substituted, redacts the
    /// result, accounts for its memory, records it, and emits its event.
    pub async fn execute_operation<O: Operation>(
        &self,
        driver: &O::Driver,
        operation: O,
    ) -> Result<O::Output, OperationError> {
        let mut authorizer = Authorizer::new(self);
        operation
            .authorize_io(driver, &mut authorizer)
            .map_err(|error| self.redact_output(OperationError::from(error)))?;
        if O::IS_EXTERNAL || authorizer.connection_grant.is_some() {
            self.recorder.count_host_call();
        }
        // Dropping the permit emits the event, so an operation that times out has one too.
        let permit = OperationPermit::new(authorizer);

        let recording = match &self.operation_log {
            OperationLog::Disabled => None,
            OperationLog::Recording(entries) => Some((entries, self.serialize_redacted(&operation))),
            OperationLog::Replaying(entries) => {
                return self.account_for_memory(replay_operation(entries, &operation, &permit)?);
            }
        };
        let result = match operation.perform_io(driver, &permit).await {
            Ok(output) => self.account_for_memory(self.redact_output(output)),
            Err(error) => Err(self.redact_output(error)),
        };
        tracing::debug!(case = %self.case.name, error = result.as_ref().err().map(tracing::field::display), "{}", O::NAME);
        if let Some((entries, input)) = recording {
            let request =
                permit.get_request().map(|event| RequestEvent { url: self.redact_output(event.url), ..event });
            let result = self.serialize_redacted(&result);
            entries.lock().push(RecordedOperation { name: O::NAME.into(), input, result, request });
        }
        result
    }

    fn redact_output<T: OperationOutput>(&self, mut output: T) -> T {
        output.replace_secrets(&self.run.redactor);
        output
    }

    /// A value from the registry, such as the URL of a surface, can contain a secret.
    fn serialize_redacted(&self, value: &impl Serialize) -> Value {
        self.redact_output(serde_json::to_value(value).expect("operations and their results are serializable"))
    }

    fn account_for_memory<T: OperationOutput>(&self, mut output: T) -> Result<T, OperationError> {
        if let Some((byte_count, reservation)) = output.get_retained_memory() {
            self.reserve_memory(reservation, byte_count.saturating_sub(reservation.byte_count() as usize))?;
        }
        Ok(output)
    }
}

/// An operation without a usable entry fails the case, even if the scenario catches the error.
fn replay_operation<O: Operation>(
    entries: &Mutex<VecDeque<RecordedOperation>>,
    operation: &O,
    permit: &OperationPermit<'_>,
) -> Result<O::Output, OperationError> {
    let report_divergence = |message: String| {
        permit.case().recorder.record_failure(Failure::new(FailureCause::Error, &message));
        HostErrorCode::Failed.with_message(message)
    };
    let input = permit.case().serialize_redacted(operation);
    let mut entries = entries.lock();
    let index = entries.iter().position(|entry| entry.name == O::NAME && entry.input == input);
    let entry = index
        .and_then(|index| entries.remove(index))
        .ok_or_else(|| report_divergence(format!("the operation log has no `{}` with the input {input}", O::NAME)))?;
    if let Some(request) = entry.request {
        permit.start_request(request);
    }
    serde_json::from_value(entry.result)
        .map_err(|error| report_divergence(format!("the recorded result of `{}` is invalid: {error}", O::NAME)))?
}
