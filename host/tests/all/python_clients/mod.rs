//! Python's stock HTTP clients, asyncio and threads. The pytest files that these tests run are under `suite`.

mod compatibility;
mod grants;
mod guards;
mod overlap;
mod scenarios;

use std::fs;
use std::path::PathBuf;

use crate::support::{CommandOutput, MockResponse, Project, ReceivedRequest, check_prerequisite, get_repository_root};

/// The keys of `CLIENTS` in suite/clients.py.
const CLIENTS: [&str; 7] = ["http_client", "urllib", "urllib3", "requests", "httpx", "async_httpx", "aiohttp"];

/// Returns the virtual environment that has pytest and the client libraries.
fn find_environment() -> Option<PathBuf> {
    let directory = get_repository_root().join(".tools/pytest");
    check_prerequisite("the pytest environment", directory.exists()).then(|| directory.canonicalize().unwrap())
}

/// Creates a project whose row `suite` runs `file_name`. `registry` has the surface `api` and the lane
/// `runtime`, and `variables` are further entries of the row's `env`.
fn create_project(registry: &str, file_name: &str, variables: &str) -> Option<Project> {
    let project = Project::new(&format!(
        "roots = ['tests', {:?}]\n{registry}\n\
         [scenarios.suite]\nsource = 'tests/{file_name}'\nlane = 'runtime'\n\
         [scenarios.suite.env]\nBASE_URL = {{ surface = 'api' }}\n{variables}",
        find_environment()?
    ));
    let suite_directory = get_repository_root().join("host/tests/all/python_clients/suite");
    for name in ["clients.py", file_name] {
        project.write_file(&format!("tests/{name}"), fs::read(suite_directory.join(name)).unwrap());
    }
    Some(project)
}

/// Responds to `/redirect?URL` with a redirect, to `/error` with 500, and to anything else with an echo.
fn respond_to_request(request: &ReceivedRequest) -> MockResponse {
    match request.target.strip_prefix("/redirect?") {
        Some(location) => MockResponse::redirect(307, location),
        None if request.target.starts_with("/error") => MockResponse::new(500, "down"),
        None => MockResponse::echo(request),
    }
}

#[track_caller]
fn assert_passed_for_each_client(mut output: CommandOutput, test_name: &str) -> CommandOutput {
    for client in CLIENTS {
        output = output.assert_case_passed(&format!("suite > {test_name}[{client}]"));
    }
    output
}

#[track_caller]
fn assert_failed_for_each_client(mut output: CommandOutput, test_name: &str, cause: &str) -> CommandOutput {
    for client in CLIENTS {
        output = output.assert_case_failed(&format!("suite > {test_name}[{client}]"), cause);
    }
    output
}
