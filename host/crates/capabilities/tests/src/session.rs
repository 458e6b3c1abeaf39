//! The order of a test file's calls.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_capability::{CaseCapability, CaseContext, MAX_TEST_TEXT_BYTES, MAX_TESTS, async_trait};
use tapgate_config::{Size, limits};
use tapgate_sandbox::{GuestState, GuestTermination};
use wasmtime::bail;

use crate::declaration::DeclaredTest;

/// Receives the calls of one instance, in a valid order. An error traps.
#[async_trait]
pub trait TestDriver: Send + Sync {
    /// Returns the indices of the tests to run, ascending.
    fn select_tests(&self, declared_tests: Vec<DeclaredTest>) -> wasmtime::Result<Vec<u32>>;

    /// `index` comes from the guest, so it need not be a selected one.
    async fn begin_test(&self, guest: &mut GuestState, index: u32, timeout: Option<Duration>) -> wasmtime::Result<()>;

    async fn end_test(&self, guest: &mut GuestState, skip_reason: Option<String>) -> wasmtime::Result<()>;
}

/// The state of the `tests` interface for one instance of a test file.
pub struct TestSession {
    /// Absolute guest paths.
    pub(crate) files: Vec<String>,
    pub(crate) driver: Arc<dyn TestDriver>,
    phase: Mutex<Phase>,
}

enum Phase {
    Collecting { tests: Vec<DeclaredTest>, byte_count: u64 },
    BetweenTests,
    InTest,
}

impl CaseCapability for TestSession {}

impl TestSession {
    pub fn new(files: Vec<String>, driver: Arc<dyn TestDriver>) -> Self {
        Self { files, driver, phase: Mutex::new(Phase::Collecting { tests: Vec::new(), byte_count: 0 }) }
    }

    pub(crate) fn get_file_index(&self, file: &str) -> wasmtime::Result<usize> {
        let Some(index) = self.files.iter().position(|known_file| known_file == file) else {
            bail!("`declare-test` was called with the file {file:?}, which `list-files` did not return");
        };
        Ok(index)
    }

    pub(crate) fn declare_test(&self, case: &CaseContext, mut test: DeclaredTest) -> wasmtime::Result<u32> {
        let Phase::Collecting { tests, byte_count } = &mut *self.phase.lock() else {
            bail!("`declare-test` was called after `select-tests`");
        };
        if test.titles.is_empty() {
            bail!("`declare-test` was called with empty `titles`");
        }
        test.titles.iter_mut().for_each(|title| case.run.redactor.truncate_text(title, limits::MAX_NAME_BYTES));
        let texts = test.titles.iter().chain(test.position.iter().map(|position| &position.file));
        *byte_count += texts.map(|text| (text.len() + size_of::<String>()) as u64).sum::<u64>();
        if tests.len() >= MAX_TESTS || *byte_count > MAX_TEST_TEXT_BYTES {
            let max_size = Size(MAX_TEST_TEXT_BYTES);
            let message = format!("one instance can declare at most {MAX_TESTS} tests, with {max_size} of titles");
            case.recorder.record_fatal_limit(message);
            return Err(GuestTermination::FailureRecorded.into());
        }
        tests.push(test);
        Ok(tests.len() as u32 - 1)
    }

    pub(crate) fn finish_collection(&self) -> wasmtime::Result<Vec<DeclaredTest>> {
        match self.replace_phase(Phase::BetweenTests) {
            Phase::Collecting { tests, .. } => Ok(tests),
            _ => bail!("`select-tests` was called twice"),
        }
    }

    pub(crate) fn begin_test(&self) -> wasmtime::Result<()> {
        match self.replace_phase(Phase::InTest) {
            Phase::BetweenTests => Ok(()),
            Phase::Collecting { .. } => bail!("`begin-test` was called before `select-tests`"),
            Phase::InTest => bail!("`begin-test` was called before the previous test had ended"),
        }
    }

    pub(crate) fn end_test(&self) -> wasmtime::Result<()> {
        match self.replace_phase(Phase::BetweenTests) {
            Phase::InTest => Ok(()),
            _ => bail!("`end-test` was called outside a test"),
        }
    }

    fn replace_phase(&self, phase: Phase) -> Phase {
        std::mem::replace(&mut *self.phase.lock(), phase)
    }
}
