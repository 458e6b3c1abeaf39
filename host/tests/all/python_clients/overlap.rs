//! The requests of threads and of tasks are in progress at the same time.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::{assert_passed_for_each_client, create_project};
use crate::support::{MockResponse, Server};

const DEFAULT_TIMEOUT_MS: u64 = 20_000;

/// Responds to `/barrier/COUNT/NAME` with 200 once COUNT requests have that path, and with 408 after a timeout.
pub fn start_barrier_server() -> Server {
    let arrival_counts = Mutex::new(HashMap::<String, usize>::new());
    let arrival = Condvar::new();
    Server::start(move |request| {
        let (path, timeout_ms) = match request.target.split_once("?timeout_ms=") {
            Some((path, timeout_ms)) => (path, timeout_ms.parse().unwrap()),
            None => (request.target.as_str(), DEFAULT_TIMEOUT_MS),
        };
        let expected_count: usize = path.split('/').nth(2).unwrap().parse().unwrap();
        let mut counts = arrival_counts.lock().unwrap();
        *counts.entry(path.into()).or_default() += 1;
        arrival.notify_all();
        let timeout = Duration::from_millis(timeout_ms);
        let (_counts, result) =
            arrival.wait_timeout_while(counts, timeout, |counts| counts[path] < expected_count).unwrap();
        MockResponse::new(if result.timed_out() { 408 } else { 200 }, "")
    })
}

#[test]
fn requests_of_threads_and_tasks_overlap() {
    let Some(project) = create_project(&start_barrier_server().format_registry(), "test_overlap.py", "") else {
        return;
    };
    assert_passed_for_each_client(
        project.run_suite(&[]).assert_exit_code(0),
        "test_every_request_of_a_thread_overlaps",
    );
}
