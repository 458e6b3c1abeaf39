//! The part of a run that holds the stack's lock: start-up, the cases and shutdown.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tapgate_application::Stack;
use tapgate_capability::{Capability, RunContext};
use tapgate_diagnostics::CommandError;
use tapgate_events::EventKind;
use tapgate_http_client::Transport;
use tapgate_logs::Gate;
use tapgate_policy::Grants;
use tokio_util::sync::CancellationToken;

use crate::capabilities::{RunServices, create_capabilities};
use crate::case_runner::CaseRunner;
use crate::dispatch::dispatch_cases;
use crate::prepare::PreparedRun;
use crate::request::RunSettings;
use crate::workers::WorkerPool;

/// Once the lock is held, an error becomes an event and the shutdown continues.
pub async fn run_session(
    run: Arc<RunContext>,
    prepared: PreparedRun,
    settings: RunSettings,
    has_report_failed: &AtomicBool,
    cancellation: CancellationToken,
) -> Result<(), CommandError> {
    let mut workers = WorkerPool::start_workers(settings.get_job_count().min(prepared.case_list.groups.len()))?;
    let locking = Stack::acquire_lock(run.clone(), Gate::new(run.clone(), prepared.is_shard), settings.lock_timeout);
    let Some(mut stack) = cancellation.run_until_cancelled(locking).await.transpose()? else { return Ok(()) };
    tracing::debug!("acquired the lock");

    let emit_error =
        |result: Result<(), CommandError>| result.map_err(|error| run.events.emit(EventKind::Problem(error))).is_ok();
    let registry = &run.suite.registry;
    let mut capabilities: Arc<[Box<dyn Capability>]> = Arc::default();
    let start_up = async {
        let transport = Arc::new(Transport::new(run.suite.clone()));
        stack.start_services(transport.clone(), &prepared.list_required_surfaces(registry)).await?;
        let services = RunServices { run: run.clone(), transport, gate: stack.gate(), adapter: stack.adapter() };
        capabilities = create_capabilities(&services);
        for capability in capabilities.iter() {
            capability.start_run().await?;
        }
        Ok(())
    };
    if cancellation.run_until_cancelled(start_up).await.is_some_and(emit_error) {
        tracing::debug!("the stack is healthy");
        let create_grants =
            |lane: &String| (lane.clone(), Arc::new(Grants::new(run.suite.clone(), lane, stack.surfaces())));
        let runner = Arc::new(CaseRunner {
            grants_by_lane: prepared.list_lanes(registry).into_iter().map(create_grants).collect(),
            run: run.clone(),
            prepared,
            settings,
            adapter: stack.adapter(),
            gate: stack.gate(),
            capabilities: capabilities.clone(),
            cancellation: cancellation.clone(),
            has_failed_case: AtomicBool::new(false),
        });
        let has_dispatched = emit_error(dispatch_cases(&runner, &stack, &mut workers, has_report_failed).await);
        for capability in capabilities.iter() {
            capability.finish_cases().await;
        }
        if has_dispatched {
            cancellation.run_until_cancelled(stack.wait_for_pending_logs()).await.map(emit_error);
        }
    }

    tracing::debug!("shutting down");
    for capability in capabilities.iter() {
        capability.prepare_shutdown(stack.has_started_application()).await;
    }
    let stop_result = stack.stop_application().await;
    for capability in capabilities.iter() {
        capability.finish_run().await;
    }
    stack.close().await;
    stop_result
}
