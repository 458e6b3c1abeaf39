//! Scenarios that are a `command`, which runs in the container of the case's variant.

use tapgate_capability::{CaseCapabilities, CaseContext, OperationError};
use tapgate_config::text;
use tapgate_diagnostics::HostErrorCode;
use tapgate_events::{Failure, FailureCause};
use tapgate_sandbox::GuestExit;

use crate::driver::DockerDriver;
use crate::operations::RunContainer;
use crate::outcome::Outcome;
use crate::spec::{ContainerSpec, MountSource};

/// `EX_CONFIG` of sysexits.h.
const SKIP_EXIT_CODE: i32 = 78;
const FAILURE_LINE_COUNT: usize = 20;

/// The caller applies the case's timeout.
pub async fn run_command_scenario(case: &CaseContext, capabilities: &CaseCapabilities) -> GuestExit {
    let driver = capabilities.get_state::<DockerDriver>();
    match Box::pin(case.execute_operation(&*driver, RunContainer(build_spec(case)))).await {
        Ok(outcome) if outcome.exit_code == SKIP_EXIT_CODE => {
            let reason = extract_last_lines(&outcome, 1);
            return GuestExit::Skipped(reason.unwrap_or_else(|| format!("the command exited with {SKIP_EXIT_CODE}")));
        }
        Ok(outcome) => {
            let result = if outcome.exit_code == 0 { Ok(()) } else { Err(Box::new(describe_exit(&outcome))) };
            case.recorder.record_check("the command exits with 0".into(), result);
        }
        Err(OperationError::MissingPrerequisite(description)) => return GuestExit::MissingPrerequisite(description),
        // These two have failed the case already.
        Err(OperationError::Call(error)) if matches!(error.code, HostErrorCode::Denied | HostErrorCode::Limit) => {}
        Err(OperationError::Call(error)) => {
            case.recorder
                .record_failure(Failure::new(FailureCause::Error, "the command did not run").with_message(error));
        }
    }
    GuestExit::Finished
}

fn build_spec(case: &CaseContext) -> ContainerSpec {
    let mut spec = ContainerSpec { command: case.scenario_config().command.clone(), ..ContainerSpec::default() };
    spec.add_mount("/out".into(), MountSource::OutputDirectory);
    if case.fixtures_directory.is_some() {
        spec.add_mount("/fixtures".into(), MountSource::Fixtures(".".into()));
    }
    spec.process.env.insert("TAPGATE_REFERENCE".into(), case.case.reference.clone());
    spec.process.env.insert("TAPGATE_VARIANT".into(), case.case.variant.clone().unwrap_or_default());
    spec
}

fn describe_exit(outcome: &Outcome) -> Failure {
    Failure {
        expected: Some("0".into()),
        actual: Some(outcome.exit_code.to_string()),
        message: extract_last_lines(outcome, FAILURE_LINE_COUNT),
        ..Failure::default()
    }
}

/// Uses standard error, or standard output if that is blank.
fn extract_last_lines(outcome: &Outcome, line_count: usize) -> Option<String> {
    let bytes = [&outcome.stderr, &outcome.stdout].into_iter().find(|bytes| !bytes.trim_ascii().is_empty())?;
    let output = text::decode_lossy(bytes);
    let mut lines: Vec<&str> = output.trim_end().lines().rev().take(line_count).collect();
    lines.reverse();
    Some(lines.join("\n"))
}
