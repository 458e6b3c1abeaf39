//! The `http`, `inbox` and `crypto` capabilities, against real sockets.

mod bodies;
mod compatibility;
mod connections;
mod errors;
mod grants;
mod redirects;
mod signing;
mod tls;
mod trust;

pub use trust::start_self_signed_frontend;

use crate::support::{CommandOutput, Project, Server};

/// Runs one scenario, `it`, in which `api` is a client for the server.
fn run_api_scenario(server: &Server, body: &str) -> CommandOutput {
    Project::new(&server.format_registry()).add_scenario("it", "runtime", &prepend_api_client(body)).run_suite(&[])
}

fn prepend_api_client(body: &str) -> String {
    format!("const api = http.surface('api'); {body}")
}
