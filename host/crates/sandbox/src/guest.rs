//! One execution of a guest, from instantiation to its exit.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use tapgate_capability::{CaseCapabilities, CaseContext, DeferredFailures};
use tapgate_config::limits;
use tapgate_events::{Failure, FailureCause};
use wasmtime::component::{Instance, InstancePre, ResourceTable, ResourceTableError};
use wasmtime::{Store, Trap, UpdateDeadline, WasmBacktrace};

use crate::extensions::Extensions;
use crate::limiter::MemoryLimiter;
use crate::output::GuestOutput;
use crate::state::{GuestState, HostResult};
use crate::termination::GuestTermination;
use crate::wasi::create_wasi_context;

/// Starts a scenario in a new instance. A script language implements it to pass its script to its engine.
#[async_trait]
pub trait EntryPoint: Any + Send + Sync {
    async fn call_guest(&self, store: &mut Store<GuestState>, instance: Instance) -> HostResult<()>;

    /// Returns whether `call_guest` can call `CaseContext::add_reported_case`.
    fn reports_cases(&self) -> bool {
        false
    }
}

#[derive(Clone)]
pub struct Guest {
    linked_component: InstancePre<GuestState>,
    entry_point: Arc<dyn EntryPoint>,
    /// The directory that the file names in the guest's positions are relative to.
    source_root: Option<PathBuf>,
}

/// How a guest ended. A failure in the case's recorder takes precedence over each of these.
#[derive(Debug, Clone, PartialEq)]
pub enum GuestExit {
    Finished,
    Skipped(String),
    MissingPrerequisite(String),
}

impl Guest {
    pub fn new(
        linked_component: InstancePre<GuestState>,
        entry_point: impl EntryPoint,
        source_root: Option<PathBuf>,
    ) -> Self {
        Self { linked_component, entry_point: Arc::new(entry_point), source_root }
    }

    pub fn reports_cases(&self) -> bool {
        self.entry_point.reports_cases()
    }

    /// The future yields every few milliseconds and can be dropped at any point, which is how a case
    /// times out. Whatever needs teardown is in `capabilities`.
    pub async fn run_scenario(&self, case: &Arc<CaseContext>, capabilities: &CaseCapabilities) -> GuestExit {
        let mut store = self.create_store(case, capabilities);
        let result = match self.linked_component.instantiate_async(&mut store).await {
            Ok(instance) => self.entry_point.call_guest(&mut store, instance).await,
            Err(error) => Err(error),
        };
        let exit = record_result(store.data(), result);
        // This is not part of teardown: a cancelled case must not get here, and a screenshot depends on the result.
        store.data_mut().deferred.record_remaining(case, capabilities).await;
        exit
    }

    fn create_store(&self, case: &Arc<CaseContext>, capabilities: &CaseCapabilities) -> Store<GuestState> {
        let output = GuestOutput::new(case.clone());
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits::MAX_HANDLES);
        let state = GuestState {
            case: case.clone(),
            capabilities: capabilities.clone(),
            table,
            extensions: Extensions::default(),
            entry_point: self.entry_point.clone(),
            polls: Vec::new(),
            deferred: DeferredFailures::default(),
            latest_exchange: None,
            is_aborting: false,
            source_root: self.source_root.clone(),
            wasi: create_wasi_context(case, &output),
            limiter: MemoryLimiter::new(case.clone()),
            output,
            rejected_argument: None,
        };
        // One call can carry more than `max_body`, so that an oversized body gets the error that names that key.
        let max_call_bytes = case.lane().max_body.0.max(limits::DEFAULT_MAX_BODY_BYTES).saturating_mul(2);
        let mut store = Store::new(self.linked_component.engine(), state);
        store.limiter(|state| &mut state.limiter);
        store.set_hostcall_fuel(max_call_bytes as usize);
        store.set_max_component_handles(limits::MAX_HANDLES * 2);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().check_limits()?;
            // Unlike wasmtime's yield, tokio's polls timers and sockets before it resumes the task.
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        store
    }
}

fn record_result(state: &GuestState, result: HostResult<()>) -> GuestExit {
    let recorder = &state.case.recorder;
    let was_polling = recorder.close_open_scopes();
    match result {
        Ok(Ok(())) if was_polling => {
            let name = "the scenario returned before `eventually` had finished";
            recorder.record_failure(Failure::new(FailureCause::Error, name));
        }
        Ok(Ok(())) => {}
        Ok(Err(error)) => state.record_unhandled_error(error, None),
        Err(error) => match error.downcast::<GuestTermination>() {
            Ok(GuestTermination::Skip(reason)) => return GuestExit::Skipped(reason),
            Ok(GuestTermination::MissingPrerequisite(reason)) => return GuestExit::MissingPrerequisite(reason),
            Ok(GuestTermination::FailureRecorded) if recorder.is_failing() => {}
            Ok(termination) => recorder.record_failure(Failure::new(FailureCause::Trap, termination.to_string())),
            Err(_) if state.is_aborting && recorder.is_failing() => {}
            Err(error) => recorder.record_failure(describe_trap(&error, &state.output)),
        },
    }
    GuestExit::Finished
}

fn describe_trap(error: &wasmtime::Error, output: &GuestOutput) -> Failure {
    if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) {
        return Failure::new(FailureCause::Limit, format!("the case holds more than {} handles", limits::MAX_HANDLES));
    }
    let name = match (error.downcast_ref::<Trap>(), error.downcast_ref::<wasmtime_wasi::I32Exit>()) {
        (Some(trap), _) => trap.to_string(),
        (_, Some(exit)) => format!("the scenario exited with status {} before `run` returned", exit.0),
        _ => error.root_cause().to_string(),
    };
    let backtrace = error.downcast_ref::<WasmBacktrace>().map(ToString::to_string);
    let details: Vec<String> = output.get_stderr_excerpt().into_iter().chain(backtrace).collect();
    Failure { message: (!details.is_empty()).then(|| details.join("\n")), ..Failure::new(FailureCause::Trap, name) }
}
