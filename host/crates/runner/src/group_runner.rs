//! Runs a group of tests. It starts a new instance whenever one ends early, and for each round of retries.

use std::collections::VecDeque;
use std::sync::Arc;

use tapgate_events::CaseOutcome;

use crate::case_list::{CaseGroup, SelectedTests};
use crate::case_runner::CaseRunner;
use crate::sequence::{PendingTest, run_test_sequence};

pub async fn run_tests(runner: &Arc<CaseRunner>, group: &CaseGroup, tests: &SelectedTests) {
    let indices = group.case_indices.clone().zip(&tests.listed_indices);
    let mut pending_tests: VecDeque<PendingTest> =
        indices.map(|(case_index, &listed_index)| PendingTest::new(case_index, listed_index)).collect();
    let mut attempt = 1;
    while !pending_tests.is_empty() {
        let mut retried_tests = VecDeque::new();
        // Every instance finishes at least one test.
        while !pending_tests.is_empty() {
            if let Some(reason) = runner.get_stop_reason(attempt) {
                for test in pending_tests.drain(..) {
                    runner.finish_unstarted_case(test.case_index, CaseOutcome::Cancelled, reason);
                }
                break;
            }
            let remainder = run_test_sequence(runner, group, tests.listed.clone(), pending_tests, attempt).await;
            pending_tests = remainder.pending_tests;
            retried_tests.extend(remainder.retried_tests);
        }
        pending_tests = retried_tests;
        attempt += 1;
    }
}
