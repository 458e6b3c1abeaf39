//! The tests that run on one instance, each as a case.
//!
//! One case is current at any time. The next becomes current as soon as a test has ended, and the last stays
//! current through teardown, so that every failure has a case.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tapgate_capability::{Case, CaseContext, CaseCounts, async_trait};
use tapgate_events::{CaseId, Failure, FailureCause};
use tapgate_sandbox::{GuestExit, GuestState, GuestTermination};
use tapgate_tests::{DeclaredTest, TestDriver, TestSession, match_declarations};
use wasmtime::bail;

use crate::case_list::CaseGroup;
use crate::case_runner::CaseRunner;
use crate::outcome::{AttemptExit, record_verification};
use crate::output_files::attach_output_files;
use crate::timer::Timer;

pub struct PendingTest {
    pub case_index: usize,
    listed_index: usize,
    /// Its index on the current instance, once that has selected its tests.
    declared_index: u32,
    /// Whether its current attempt has a `CaseStarted` event.
    has_started: bool,
}

impl PendingTest {
    pub fn new(case_index: usize, listed_index: usize) -> Self {
        Self { case_index, listed_index, declared_index: 0, has_started: false }
    }
}

#[derive(Default)]
pub struct TestQueues {
    /// The tests that have not finished this attempt. The first is the current one.
    pub pending_tests: VecDeque<PendingTest>,
    /// The tests that failed and get another attempt.
    pub retried_tests: Vec<PendingTest>,
}

/// How far the current test has come.
#[derive(Clone)]
enum Progress {
    /// No test has begun on this instance.
    Collecting,
    Waiting,
    /// It has the counts at the test's beginning.
    Running(CaseCounts),
    /// The last test has ended, with this result and this number of failures.
    Ended(GuestExit, u64),
    /// It may not begin, for this reason.
    Stopped(&'static str),
}

struct TestSequence {
    runner: Arc<CaseRunner>,
    case: Arc<CaseContext>,
    /// The guest paths of the instance's files.
    files: Vec<String>,
    listed_tests: Arc<[DeclaredTest]>,
    timer: Timer,
    queues: Mutex<TestQueues>,
    progress: Mutex<Progress>,
    start_time: Mutex<Instant>,
}

/// Runs `pending_tests` until the instance ends, and returns what remains to run.
pub async fn run_test_sequence(
    runner: &Arc<CaseRunner>,
    group: &CaseGroup,
    listed_tests: Arc<[DeclaredTest]>,
    pending_tests: VecDeque<PendingTest>,
    attempt: u32,
) -> TestQueues {
    let unit = runner.get_unit(group);
    let files = &unit.test_files.as_ref().expect("the unit consists of test files").guest_paths;
    let sequence = Arc::new(TestSequence {
        runner: runner.clone(),
        case: runner.create_context(unit, pending_tests[0].case_index, attempt),
        files: files.clone(),
        listed_tests,
        timer: Timer::default(),
        queues: Mutex::new(TestQueues { pending_tests, retried_tests: Vec::new() }),
        progress: Mutex::new(Progress::Collecting),
        start_time: Mutex::new(Instant::now()),
    });
    sequence.start_current_case();
    let session = TestSession::new(files.clone(), sequence.clone());
    let exit = runner.run_instance(unit, &sequence.case, &sequence.timer, Some(session)).await;
    sequence.finish_instance(exit).await;
    std::mem::take(&mut *sequence.queues.lock())
}

#[async_trait]
impl TestDriver for TestSequence {
    fn select_tests(&self, declared_tests: Vec<DeclaredTest>) -> wasmtime::Result<Vec<u32>> {
        let declared_indices = match_declarations(&self.listed_tests, &declared_tests).map_err(|mismatch| {
            let message = format!("{mismatch}\nthe number of tests must not depend on the time or on random values");
            let name = format!("the tests of {} differ from those that were listed", self.files[mismatch.file_index]);
            self.record_error(&name, &message);
            GuestTermination::FailureRecorded
        })?;
        let selected_indices = {
            let tests = &mut self.queues.lock().pending_tests;
            tests.iter_mut().for_each(|test| test.declared_index = declared_indices[test.listed_index]);
            tests.make_contiguous().sort_by_key(|test| test.declared_index);
            tests.iter().map(|test| test.declared_index).collect()
        };
        self.move_to_current_case();
        Ok(selected_indices)
    }

    async fn begin_test(&self, guest: &mut GuestState, index: u32, timeout: Option<Duration>) -> wasmtime::Result<()> {
        let position = self.queues.lock().pending_tests.iter().position(|test| test.declared_index == index);
        let has_ended = matches!(*self.progress.lock(), Progress::Ended(..));
        let Some(omitted_count) = position.filter(|_| !has_ended) else {
            bail!("`begin-test` was called with the index {index}, which is not selected or is out of order");
        };
        self.keep_outside_failures();
        *self.progress.lock() = Progress::Waiting;
        for _ in 0..omitted_count {
            self.timer.pause_timeout();
            self.record_error("the test did not run", "its framework began a later test instead");
            self.advance_to_next_test(guest, GuestExit::Finished).await;
        }
        if let Some(reason) = self.runner.get_stop_reason(self.case.attempt) {
            *self.progress.lock() = Progress::Stopped(reason);
            return Err(GuestTermination::Skip(reason.into()).into());
        }
        *self.progress.lock() = Progress::Running(self.case.recorder.get_counts());
        self.timer.start_test_timeout(&self.case, timeout);
        Ok(())
    }

    async fn end_test(&self, guest: &mut GuestState, skip_reason: Option<String>) -> wasmtime::Result<()> {
        self.timer.start_collection_timeout(&self.case);
        guest.close_test_scope().await;
        guest.check_limits()?;
        let progress = self.progress.lock().clone();
        if let (Progress::Running(initial_counts), None) = (progress, &skip_reason)
            && let Err(failure) = record_verification(&self.case, initial_counts)
        {
            self.record_failure(*failure);
        }
        let exit = skip_reason.map_or(GuestExit::Finished, GuestExit::Skipped);
        let is_last_test = self.queues.lock().pending_tests.len() == 1;
        if is_last_test {
            *self.progress.lock() = Progress::Ended(exit, self.case.recorder.get_counts().failure_count);
        } else {
            self.timer.pause_timeout();
            self.advance_to_next_test(guest, exit).await;
        }
        self.timer.start_collection_timeout(&self.case);
        Ok(())
    }
}

impl TestSequence {
    /// A failure between two tests or after the last can come from any earlier test. A retry runs only the
    /// current one, so it could pass although the cause remains.
    fn keep_outside_failures(&self) {
        let own_failure_count = match *self.progress.lock() {
            Progress::Waiting | Progress::Stopped(_) => 0,
            Progress::Ended(_, failure_count) => failure_count,
            Progress::Collecting | Progress::Running(_) => return,
        };
        if self.case.recorder.get_counts().failure_count > own_failure_count {
            self.case.recorder.make_failures_permanent();
        }
    }

    /// If the future is dropped, the test stays current.
    async fn advance_to_next_test(&self, guest: &mut GuestState, exit: GuestExit) {
        for capability in guest.capabilities.iter() {
            capability.finish_test().await;
        }
        guest.attach_output();
        attach_output_files(&self.case, self.case.take_written_files());
        self.finish_current_case(AttemptExit::Guest(exit)).await;
        *self.progress.lock() = Progress::Waiting;
        self.move_to_current_case();
    }

    async fn finish_instance(&self, exit: AttemptExit) {
        self.keep_outside_failures();
        let progress = self.progress.lock().clone();
        let has_returned = matches!(exit, AttemptExit::Guest(GuestExit::Finished));
        let was_skipped = matches!(exit, AttemptExit::Guest(GuestExit::Skipped(_)));
        let exit = match &progress {
            Progress::Ended(test_exit, _) if has_returned || was_skipped => AttemptExit::Guest(test_exit.clone()),
            Progress::Stopped(reason) if has_returned || was_skipped => AttemptExit::Cancelled(reason),
            _ if has_returned && !self.case.recorder.is_failing() => {
                let has_begun = matches!(progress, Progress::Running(_));
                let name = if has_begun { "the test did not end" } else { "the test did not run" };
                self.record_error(name, "its file exited first");
                exit
            }
            _ => exit,
        };
        let first_case = self.get_current_case();
        // A trap or a timeout has no position of its own.
        if let (Progress::Running(_), Some(position)) = (&progress, &first_case.position) {
            self.case.recorder.set_failure_position(position);
        }
        let has_failed = self.case.recorder.is_failing();
        self.finish_current_case(exit.clone()).await;

        // If the instance reached no test, a new one would end in the same way.
        if matches!(progress, Progress::Collecting) && !matches!(exit, AttemptExit::Cancelled(_)) {
            while self.start_current_case().is_some() {
                if has_failed {
                    let message = format!("its file failed before any test began; see `{}`", first_case.name);
                    self.record_error("the test did not run", &message);
                }
                self.finish_current_case(exit.clone()).await;
            }
        }
    }

    async fn finish_current_case(&self, exit: AttemptExit) {
        let start_time = *self.start_time.lock();
        let is_retrying = self.runner.finish_case(&self.case, exit, start_time).await;
        let mut queues = self.queues.lock();
        let test = queues.pending_tests.pop_front().expect("a case is current");
        if is_retrying {
            queues.retried_tests.push(PendingTest::new(test.case_index, test.listed_index));
        }
    }

    /// Like `start_current_case`, while the guest runs. The gate sees the row as running throughout.
    fn move_to_current_case(&self) {
        let previous_id = self.case.recorder.case_id();
        if let Some(id) = self.start_current_case().filter(|id| *id != previous_id) {
            self.runner.gate.start_case(id, &self.case.case.scenario);
            self.runner.gate.finish_case(previous_id);
        }
    }

    /// Directs further events to the first pending test, and returns its id.
    fn start_current_case(&self) -> Option<CaseId> {
        let mut queues = self.queues.lock();
        let test = queues.pending_tests.front_mut()?;
        let id = test.case_index as CaseId;
        if id != self.case.recorder.case_id() {
            self.case.switch_case(id, &self.runner.prepared.cases()[test.case_index]);
            *self.start_time.lock() = Instant::now();
        }
        if !std::mem::replace(&mut test.has_started, true) {
            self.runner.start_case(&self.case);
        }
        Some(id)
    }

    fn record_error(&self, name: &str, message: &str) {
        self.record_failure(Failure::new(FailureCause::Error, name).with_message(message));
    }

    /// Records `failure` at the declaration of the current test.
    fn record_failure(&self, failure: Failure) {
        self.case.recorder.record_failure(Failure { at: self.get_current_case().position.clone(), ..failure });
    }

    fn get_current_case(&self) -> &Case {
        &self.runner.prepared.cases()[self.case.recorder.case_id() as usize]
    }
}
