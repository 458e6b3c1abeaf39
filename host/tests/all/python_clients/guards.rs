//! What would be a false green or a hang fails by name.

use super::{create_project, respond_to_request};
use crate::support::Server;

const EXPECTED_FAILURES: [(&str, &str); 13] = [
    ("test_unread_server_error[http_client]", "/error returned 500"),
    ("test_unread_server_error[urllib3]", "/error returned 500"),
    ("test_unread_server_error[requests]", "/error returned 500"),
    ("test_unread_server_error[httpx]", "/error returned 500"),
    ("test_unread_server_error[aiohttp]", "/error returned 500"),
    ("test_one_of_two_server_errors_is_read", "/error?unread returned 500"),
    ("test_response_is_never_requested", "/error returned 500"),
    ("test_task_deadlock", "deadlock: every task"),
    ("test_thread_deadlock", "deadlock: every task"),
    ("test_threads_that_cannot_overlap", "the requests of these threads cannot overlap"),
    ("test_connect_without_a_request", "`connect()` is not supported"),
    ("test_proxy_in_the_client", "set `proxy` on the surface"),
    ("test_path_with_dot_segments", "the host would normalize"),
];

#[test]
fn unread_errors_deadlocks_and_unsupported_uses_fail() {
    let api = Server::start(respond_to_request);
    let Some(project) = create_project(&api.format_registry(), "test_guards.py", "") else { return };
    let mut output = project.run_suite(&[]).assert_exit_code(1).assert_output_excludes("?read returned");
    for (test_name, cause) in EXPECTED_FAILURES {
        output = output.assert_case_failed(&format!("suite > {test_name}"), cause);
    }
    output.assert_case_passed("suite > test_chunked_body_arrives_whole");
}

#[test]
fn failed_assertions_that_no_caller_receives_fail_their_test() {
    let api = Server::start_echo();
    let Some(project) = create_project(&api.format_registry(), "test_background.py", "") else { return };
    project
        .run_suite(&[])
        .assert_case_failed("suite > test_thread", "raised in a thread")
        .assert_case_failed("suite > test_future", "`result` was never called")
        .assert_case_failed("suite > test_task", "raised in a task")
        .assert_case_failed("suite > test_callback", "raised in a task or a callback")
        .assert_case_failed("suite > test_pending_task", "`verify_status_later` was never awaited")
        .assert_case_failed("suite > test_gather", "`asyncio.gather` was never awaited")
        .assert_case_failed("suite > test_process", "does not offer processes")
        .assert_case_passed("suite > test_received_future_error")
        .assert_case_passed("suite > test_other_thread_error")
        .assert_case_passed("suite > test_received_and_cancelled_tasks");
}
