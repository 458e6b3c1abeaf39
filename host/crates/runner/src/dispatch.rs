//! Runs the cases concurrently against a stack that has started.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tapgate_application::Stack;
use tapgate_capability::Case;
use tapgate_config::{KeyPath, ValidationErrors};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{CaseOutcome, EventKind};
use tokio::task::JoinSet;

use crate::case_runner::CaseRunner;
use crate::error_codes;
use crate::group_runner::run_tests;
use crate::scheduler::Scheduler;
use crate::workers::WorkerPool;

/// Returns once every case that started has been torn down.
pub async fn dispatch_cases(
    runner: &Arc<CaseRunner>,
    stack: &Stack,
    workers: &mut WorkerPool,
    has_report_failed: &AtomicBool,
) -> Result<(), CommandError> {
    verify_adapter_capabilities(runner)?;
    let mut scheduler = schedule_included_cases(runner);
    let mut tasks = JoinSet::new();
    let mut running_groups = HashMap::new();
    let mut fatal_error = std::pin::pin!(stack.wait_for_fatal_error());
    let cancellation = &runner.cancellation;
    loop {
        if has_report_failed.load(Ordering::Relaxed) {
            cancellation.cancel();
        }
        if let Some(reason) = runner.get_stop_reason(1) {
            for group_index in scheduler.drain_waiting_groups() {
                finish_unstarted_group(runner, group_index, CaseOutcome::Cancelled, reason);
            }
        }
        while let Some(scheduled) = scheduler.start_next_group() {
            let (worker_index, handle) = workers.acquire_worker();
            let task_id = tasks.spawn_on(run_group(runner.clone(), scheduled.group_index), handle).id();
            running_groups.insert(task_id, (scheduled, worker_index));
        }
        let joined = tokio::select! {
            joined = tasks.join_next_with_id() => joined,
            error = &mut fatal_error, if !cancellation.is_cancelled() => {
                abort_run(runner, error);
                continue;
            }
        };
        let task_id = match joined {
            None => return Ok(()),
            Some(Ok((task_id, ()))) => task_id,
            Some(Err(error)) => {
                let message = format!("tapgate failed while running a case: {error}");
                abort_run(runner, CommandError::unverified(Diagnostic::new(error_codes::INTERNAL, message)));
                error.id()
            }
        };
        let Some((scheduled, worker_index)) = running_groups.remove(&task_id) else { continue };
        workers.release_worker(worker_index);
        scheduler.finish_group(&scheduled);
        if scheduled.is_exclusive
            && let Some(Err(error)) = cancellation.run_until_cancelled(stack.check_health()).await
        {
            let case_list = &runner.prepared.case_list;
            let name = &case_list.cases[case_list.groups[scheduled.group_index].case_indices.end - 1].name;
            abort_run(runner, error.with_context(format_args!("after {name}")));
        }
    }
}

async fn run_group(runner: Arc<CaseRunner>, group_index: usize) {
    let group = &runner.prepared.case_list.groups[group_index];
    match &group.tests {
        Some(tests) => run_tests(&runner, group, tests).await,
        None => runner.run_scenario(group).await,
    }
}

/// Fails if a scenario that is not excluded `needs` a capability which the adapter does not offer.
fn verify_adapter_capabilities(runner: &CaseRunner) -> Result<(), CommandError> {
    let suite = &runner.run.suite;
    let description = runner.adapter.as_ref().map(|adapter| adapter.description());
    let is_offered = |name: &String| description.is_some_and(|description| description.capabilities.contains(name));
    let mut errors = ValidationErrors::default();
    let mut seen_rows = HashSet::new();
    for case in runner.prepared.case_list.iterate_first_cases().filter(|case| seen_rows.insert(&case.scenario)) {
        let config = case.scenario_config(&suite.registry);
        if config.excluded.is_some() || get_adapter_exclusion(runner, case).is_some() {
            continue;
        }
        for (index, name) in config.needs.iter().enumerate().filter(|(_, name)| !is_offered(name)) {
            let key_path = KeyPath::from("scenarios").join_key(&case.scenario).join_key("needs").join_index(index);
            let message =
                format!("drift: no adapter offers `{name}`, and no reason is written for leaving the row out");
            let help = "add the capability to the adapter, or give a reason in its `excluded` or in the row's";
            errors.add_error(key_path, Diagnostic::new(error_codes::ADAPTER_DRIFT, message).with_help(help));
        }
    }
    errors.into_result(&suite.documents)
}

/// Reports the excluded cases, and schedules the others.
fn schedule_included_cases(runner: &CaseRunner) -> Scheduler {
    let registry = &runner.run.suite.registry;
    let mut included_cases = Vec::new();
    for (group_index, case) in runner.prepared.case_list.iterate_first_cases().enumerate() {
        let adapter_exclusion = get_adapter_exclusion(runner, case).filter(|_| !case.is_selected_by_name);
        match case.get_exclusion_reason(registry).or(adapter_exclusion) {
            Some(reason) => finish_unstarted_group(runner, group_index, CaseOutcome::Excluded, reason),
            None => included_cases.push((group_index, case)),
        }
    }
    Scheduler::new(included_cases, registry, &runner.settings)
}

fn get_adapter_exclusion<'a>(runner: &'a CaseRunner, case: &Case) -> Option<&'a String> {
    runner.adapter.as_ref()?.description().excluded.get(&case.scenario)
}

fn finish_unstarted_group(runner: &CaseRunner, group_index: usize, outcome: CaseOutcome, reason: &str) {
    for case_index in runner.prepared.case_list.groups[group_index].case_indices.clone() {
        runner.finish_unstarted_case(case_index, outcome, reason);
    }
}

fn abort_run(runner: &CaseRunner, error: CommandError) {
    runner.run.events.emit(EventKind::Problem(error));
    runner.cancellation.cancel();
}
