//! The data of a guest's store, which backs its imports.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tapgate_capability::{
    CaseCapabilities, CaseContext, DeferredFailure, DeferredFailures, DeferredId, DiscardAction, FormatExchange,
    OperationError, Poll,
};
use tapgate_config::limits;
use tapgate_diagnostics::HostCallError;
use tapgate_events::{Exchange, Failure, FailureCause, Position};
use wasmtime::component::{Linker, Resource, ResourceTable};
use wasmtime_wasi::WasiCtx;

use crate::bindings::types;
use crate::extensions::Extensions;
use crate::limiter::MemoryLimiter;
use crate::output::GuestOutput;
use crate::termination::GuestTermination;

/// Implemented by each capability, to define its WIT interface.
pub trait HostBindings {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()>;
}

/// The outer error traps. The guest receives the inner result.
pub type HostResult<T> = wasmtime::Result<Result<T, types::Error>>;

pub struct GuestState {
    pub case: Arc<CaseContext>,
    pub capabilities: CaseCapabilities,
    pub table: ResourceTable,
    pub extensions: Extensions,
    /// The guest's `EntryPoint`, for the private imports of a script engine.
    pub entry_point: Arc<dyn Any + Send + Sync>,
    /// The innermost is last.
    pub polls: Vec<Poll>,
    pub deferred: DeferredFailures,
    /// Shown with a failure that refers to no response.
    pub latest_exchange: Option<Arc<dyn FormatExchange>>,
    /// The guest has reported an error and can only exit by trapping, as after a Rust panic.
    pub is_aborting: bool,
    pub(crate) source_root: Option<PathBuf>,
    pub(crate) wasi: WasiCtx,
    pub(crate) limiter: MemoryLimiter,
    pub(crate) output: GuestOutput,
    /// The name of the failure that `reject_argument` recorded last.
    pub(crate) rejected_argument: Option<String>,
}

impl types::Host for GuestState {}

impl GuestState {
    /// Traps once the case has exceeded one of its limits.
    pub fn check_limits(&self) -> wasmtime::Result<()> {
        if self.case.recorder.has_fatal_limit() { Err(GuestTermination::FailureRecorded.into()) } else { Ok(()) }
    }

    pub fn to_host_result<T>(&self, result: Result<T, impl Into<OperationError>>) -> HostResult<T> {
        let result = match result.map_err(Into::into) {
            Ok(value) => Ok(value),
            Err(OperationError::Call(error)) => Err(error.into()),
            Err(OperationError::MissingPrerequisite(reason)) => {
                return Err(GuestTermination::MissingPrerequisite(reason).into());
            }
        };
        self.check_limits()?;
        Ok(result)
    }

    /// Like `to_host_result`, and gives the guest a handle to the value.
    pub fn push_resource<T: Send + 'static>(
        &mut self,
        result: Result<T, impl Into<OperationError>>,
    ) -> HostResult<Resource<T>> {
        match self.to_host_result(result)? {
            Ok(value) => Ok(Ok(self.table.push(value)?)),
            Err(error) => Ok(Err(error)),
        }
    }

    pub fn drop_resource<T: 'static>(&mut self, handle: Resource<T>) -> wasmtime::Result<()> {
        self.table.delete(handle)?;
        Ok(())
    }

    /// Counts `byte_count` against the lane's `max_output`, and traps if that is exceeded.
    pub fn count_output(&self, byte_count: usize) -> wasmtime::Result<()> {
        Ok(self.output.count_bytes(byte_count)?)
    }

    /// Returns what the guest has written to stdout since the previous test ended.
    pub fn copy_stdout(&self) -> Vec<u8> {
        self.output.copy_stdout()
    }

    /// Attaches stdout and stderr to the current test, and gives the next one the whole `max_output`.
    pub fn attach_output(&self) {
        self.output.attach_streams();
    }

    /// Records what the test that has just ended left open or did not inspect.
    pub async fn close_test_scope(&mut self) {
        if self.case.recorder.close_open_scopes() {
            let name = "the test ended before `eventually` had finished";
            self.case.recorder.record_failure(Failure::new(FailureCause::Error, name));
        }
        self.polls.clear();
        self.deferred.record_remaining(&self.case, &self.capabilities).await;
        self.latest_exchange = None;
        self.rejected_argument = None;
    }

    /// Stores `failure` until it is dismissed, its poll attempt is discarded, or the scenario ends.
    pub fn defer_failure(&mut self, failure: DeferredFailure) -> wasmtime::Result<DeferredId> {
        let id = self.deferred.add_failure(&self.case, failure).map_err(|_| GuestTermination::FailureRecorded)?;
        self.add_discard_actions([DiscardAction::DismissFailure(id)]);
        Ok(id)
    }

    /// Assigns `actions` to the current attempt of the innermost poll, if one is open.
    pub fn add_discard_actions(&mut self, actions: impl IntoIterator<Item = DiscardAction>) {
        if let Some(poll) = self.polls.last_mut() {
            poll.discard_actions.extend(actions);
        }
    }

    pub fn run_discard_actions(&mut self, actions: Vec<DiscardAction>) {
        for action in actions {
            match action {
                DiscardAction::DismissFailure(id) => self.deferred.dismiss_failure(Some(id)),
                DiscardAction::RunCallback(callback) => callback(),
            }
        }
    }

    /// Fails the case, or the current poll attempt, even if the scenario catches the returned error.
    pub fn reject_argument(&mut self, failure: Failure) -> HostCallError {
        let error =
            HostCallError::invalid(format_args!("{}\n{}", failure.name, failure.message.as_deref().unwrap_or("")));
        self.rejected_argument = Some(failure.name.clone());
        self.case.recorder.record_failure(failure);
        error
    }

    pub fn format_latest_exchange(&self) -> Option<Exchange> {
        self.latest_exchange.as_ref().map(|source| source.format_exchange(&self.case.run))
    }

    /// Converts a position that the guest reported to the form that reports show.
    pub fn resolve_position(&self, mut position: types::Position) -> Position {
        self.case.run.redactor.truncate_text(&mut position.file, limits::MAX_NAME_BYTES);
        let path = Path::new(&position.file);
        let file_access = self.case.file_access.as_ref().filter(|_| path.is_absolute());
        let host_path = file_access.and_then(|access| access.roots.to_host_path(path));
        let host_path = host_path.or_else(|| Some(self.source_root.as_ref()?.join(path)));
        let file = host_path.map_or(position.file, |path| self.case.run.suite.format_path(&path));
        Position { file, line: position.line, column: position.column }
    }

    /// Records an error that the scenario did not handle. If the host recorded its failure when it
    /// returned the error, that failure only receives `position`.
    pub fn record_unhandled_error(&self, error: types::Error, position: Option<types::Position>) {
        let recorder = &self.case.recorder;
        let position = position.map(|position| self.resolve_position(position));
        // An error that returns from the guest has no identity other than its code and its text.
        let is_recorded = ["denied", "limit", "stopped"].contains(&error.code.as_str())
            || self.rejected_argument.as_ref().is_some_and(|name| error.message.contains(name.as_str()));
        if is_recorded && recorder.is_failing() {
            return position.iter().for_each(|position| recorder.set_failure_position(position));
        }
        // It is redacted before it is split, since a masked value can contain a line break.
        let redacted = self.case.run.redactor.redact_text(&error.message);
        let text = redacted.trim();
        let (name, details) = text.split_once('\n').map_or((text, None), |(name, details)| (name, Some(details)));
        recorder.record_failure(Failure {
            message: details.map(Into::into),
            at: position,
            exchange: self.format_latest_exchange(),
            ..Failure::new(FailureCause::Error, if name.is_empty() { "the scenario raised an error" } else { name })
        });
    }
}
