//! Scenarios that exceed their grants. They use only servers and files that the test creates.

mod addresses;
mod files;
mod network;
mod planted;
mod secrets;
mod system;
mod undeclared;

use crate::support::{CommandOutput, Project};

/// A scenario's id, its code, and a part of the expected denial message.
type Attempt<'a> = (&'a str, &'a str, &'a str);

/// Each scenario catches the error and then passes a check, so only the denial can fail it.
fn add_attempts(project: &Project, lane: &str, prelude: &str, attempts: &[Attempt]) {
    for (id, code, _) in attempts {
        project.add_scenario(id, lane, &format!("{prelude}\ntry {{ {code}; }} catch {{}}\ncheck.ok(true);"));
    }
}

#[track_caller]
fn assert_denied(mut output: CommandOutput, attempts: &[Attempt]) -> CommandOutput {
    for (id, _, reason) in attempts {
        output = output.assert_case_failed(id, "denied: ").assert_case_failed(id, reason);
    }
    let denials = output.read_events("decision").into_iter().filter(|decision| decision["allowed"] == false);
    assert_eq!(denials.count(), attempts.len(), "each is recorded once");
    output.assert_exit_code(1)
}
