//! Runs a `wasi:cli` command, and reports each point of the TAP that it printed as a case.

use tapgate_capability::{CaseContext, async_trait};
use tapgate_config::text;
use tapgate_events::{CaseOutcome, Failure, FailureCause, ReportedCase};
use tapgate_sandbox::{EntryPoint, GuestState, GuestTermination, HostResult};
use wasmtime::Store;
use wasmtime::component::{Component, ComponentExportIndex, Instance};
use wasmtime_wasi::I32Exit;

use crate::tap::{PointStatus, TestPoint, parse_tap};

/// The lookup accepts every patch version.
const RUN_INTERFACE: &str = "wasi:cli/run@0.2.0";

pub struct WasiCommand {
    run_function: ComponentExportIndex,
}

impl WasiCommand {
    pub fn from_component(component: &Component) -> Option<Self> {
        let interface = component.get_export_index(None, RUN_INTERFACE)?;
        Some(Self { run_function: component.get_export_index(Some(&interface), "run")? })
    }
}

#[async_trait]
impl EntryPoint for WasiCommand {
    async fn call_guest(&self, store: &mut Store<GuestState>, instance: Instance) -> HostResult<()> {
        let run = instance.get_typed_func::<(), (Result<(), ()>,)>(&mut *store, self.run_function)?;
        let exit_result = match run.call_async(&mut *store, ()).await {
            Ok((result,)) => Ok(result.is_ok()),
            Err(error) => error.downcast().map(|I32Exit(status)| status == 0),
        };
        let state = store.data();
        let document = parse_tap(&text::decode_lossy(&state.copy_stdout()));
        let has_failed_point = document.points.iter().any(|point| point.status == PointStatus::Failed);
        document.points.into_iter().for_each(|point| report_point(&state.case, point));

        let record_error = |name: String| state.case.recorder.record_failure(Failure::new(FailureCause::Error, name));
        if !exit_result? && !has_failed_point {
            record_error("the command exited with a non-zero status".into());
        }
        document.errors.iter().for_each(|error| record_error(error.to_string()));
        match document.skip_reason {
            Some(reason) => Err(GuestTermination::Skip(reason).into()),
            None => Ok(Ok(())),
        }
    }

    fn reports_cases(&self) -> bool {
        true
    }
}

fn report_point(case: &CaseContext, TestPoint { title, status, details }: TestPoint) {
    let (outcome, reason, failure) = match status {
        PointStatus::Passed => (CaseOutcome::Passed, None, None),
        PointStatus::Skipped(reason) => (CaseOutcome::Skipped, Some(reason), None),
        PointStatus::Failed => {
            let message = Some(details).filter(|details| !details.trim().is_empty());
            (CaseOutcome::Failed, None, Some(Failure { message, ..Failure::new(FailureCause::Check, &title) }))
        }
    };
    case.add_reported_case(ReportedCase { title, outcome, reason, failure });
}
