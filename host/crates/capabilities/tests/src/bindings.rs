//! The host side of the `tests` interface.

use std::sync::Arc;
use std::time::Duration;

use tapgate_capability::Capability;
use tapgate_events::{EventKind, Failure, FailureCause, format_count};
use tapgate_sandbox::types::Position;
use tapgate_sandbox::{GuestState, GuestTermination, HostBindings};
use wasmtime::bail;
use wasmtime::component::{HasSelf, Linker};

use self::tapgate::scenario::tests;
use crate::declaration::DeclaredTest;
use crate::session::TestSession;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/tests@0.1.1;",
    imports: {
        "tapgate:scenario/tests.begin-test": async | trappable,
        "tapgate:scenario/tests.end-test": async | trappable,
        default: trappable,
    },
    with: { "tapgate:scenario/types": tapgate_sandbox::types },
});

pub struct TestsCapability;

impl Capability for TestsCapability {}

impl HostBindings for TestsCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        tests::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

impl tests::Host for GuestState {
    fn list_files(&mut self) -> wasmtime::Result<Vec<String>> {
        Ok(self.capabilities.find_state::<TestSession>().map(|session| session.files.clone()).unwrap_or_default())
    }

    fn declare_test(
        &mut self,
        file: String,
        titles: Vec<String>,
        at: Option<Position>,
        is_focused: bool,
    ) -> wasmtime::Result<u32> {
        let session = get_session(self)?;
        let file_index = session.get_file_index(&file)?;
        let position = at.map(|position| self.resolve_position(position));
        session.declare_test(&self.case, DeclaredTest { file_index, titles, position, is_focused })
    }

    fn select_tests(&mut self) -> wasmtime::Result<Vec<u32>> {
        let session = get_session(self)?;
        let declared_tests = session.finish_collection()?;
        self.case.recorder.close_open_scopes();
        if self.case.recorder.is_failing() {
            return Err(GuestTermination::FailureRecorded.into());
        }
        session.driver.select_tests(declared_tests)
    }

    async fn begin_test(&mut self, index: u32, timeout_ms: Option<u64>) -> wasmtime::Result<()> {
        let session = get_session(self)?;
        session.begin_test()?;
        let timeout = timeout_ms.filter(|&milliseconds| milliseconds > 0).map(Duration::from_millis);
        session.driver.begin_test(self, index, timeout).await
    }

    fn count_assertions(&mut self, count: u32) -> wasmtime::Result<()> {
        let recorder = &self.case.recorder;
        // A poll attempt, and a scenario that is not a test file, need a check in order to pass.
        let needs_check = !self.polls.is_empty() || self.capabilities.find_state::<TestSession>().is_none();
        if !needs_check {
            recorder.count_assertions(count);
        } else if count > 0 {
            let name = format_count(count.into(), "assertion") + " passed";
            recorder.record_event(EventKind::Check { name, count: Some(count.into()) });
        }
        self.check_limits()
    }

    fn fail_test(
        &mut self,
        name: String,
        message: Option<String>,
        expected: Option<String>,
        actual: Option<String>,
        at: Option<Position>,
    ) -> wasmtime::Result<()> {
        let cause = if expected.is_some() || actual.is_some() { FailureCause::Check } else { FailureCause::Error };
        self.case.recorder.record_failure(Failure {
            message,
            expected,
            actual,
            at: at.map(|position| self.resolve_position(position)),
            exchange: self.format_latest_exchange(),
            ..Failure::new(cause, name)
        });
        self.check_limits()
    }

    fn disable_retry(&mut self) -> wasmtime::Result<()> {
        self.case.recorder.disable_retry();
        Ok(())
    }

    async fn end_test(&mut self, skip_reason: Option<String>) -> wasmtime::Result<()> {
        let session = get_session(self)?;
        session.end_test()?;
        self.check_limits()?;
        session.driver.end_test(self, skip_reason).await
    }
}

fn get_session(state: &GuestState) -> wasmtime::Result<Arc<TestSession>> {
    let Some(session) = state.capabilities.find_state() else {
        bail!("a file with a scenario's entry point is one case and cannot declare tests; remove the entry point");
    };
    Ok(session)
}
