//! Lists the tests of test files, by running each in the sandbox with no grant.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_capability::{Capability, Case, CaseCapabilities, CaseContext, RunContext, async_trait};
use tapgate_config::{is_running_in_ci, text};
use tapgate_diagnostics::{CommandError, CommandErrorKind, Diagnostic};
use tapgate_events::{CaseId, Event, EventKind, EventSender, Failure, FailureCause, NAME_SEPARATOR};
use tapgate_http_client::Transport;
use tapgate_logs::Gate;
use tapgate_policy::{Grants, collect_declared_urls};
use tapgate_sandbox::{GuestExit, GuestState};
use tapgate_tests::{DeclaredTest, TestDriver, TestSession};
use wasmtime::bail;

use crate::capabilities::{RunServices, create_capabilities};
use crate::discovery::SourceUnit;
use crate::error_codes::{TEST_COLLECTION, TEST_FOCUSED, TESTS_MISSING};
use crate::error_list::ErrorList;
use crate::load::CompiledUnit;
use crate::parallel::map_in_parallel;
use crate::suite_locator::LoadedSuite;
use crate::timer::Timer;
use crate::workers::create_runtime;

const EVENT_CHANNEL_CAPACITY: usize = 64;

/// The tests of one unit.
pub struct Listing {
    pub tests: Arc<[DeclaredTest]>,
    /// One for each of `tests`.
    pub cases: Vec<Case>,
}

/// Returns the listings by unit index. The errors of every unit are added to `errors`.
pub fn list_tests(
    loaded: &LoadedSuite,
    units: &[SourceUnit],
    compiled_units: HashMap<usize, CompiledUnit>,
    errors: &mut ErrorList,
) -> Result<HashMap<usize, Listing>, CommandError> {
    let (sender, receiver) = mpsc::sync_channel(EVENT_CHANNEL_CAPACITY);
    let events = EventSender::new(sender);
    // Nothing is written while listing, so the run has no directory.
    let run = Arc::new(loaded.create_run_context(text::generate_random_hex::<8>(), "/dev/null".into(), events.clone()));
    let transport = Arc::new(Transport::new(run.suite.clone()));
    let services = RunServices { run: run.clone(), transport, gate: Gate::new(run.clone(), false), adapter: None };
    let capabilities = create_capabilities(&services);

    let mut compiled_units = Vec::from_iter(compiled_units);
    compiled_units.sort_unstable_by_key(|(index, _)| *index);
    let failure_collector = std::thread::spawn(move || collect_failures(&receiver));
    let results = map_in_parallel(compiled_units, |(index, compiled)| {
        let listing = run_listing_guest(&run, &capabilities, index as CaseId, &units[index].files[0], &compiled);
        create_runtime().map(|runtime| (index, runtime.block_on(listing)))
    });
    events.emit(EventKind::RunFinished);
    let mut failures_by_unit = failure_collector.join().expect("collecting failures does not panic");

    let mut reporter = ErrorReporter { run: &run, errors, seen_failures: HashSet::new() };
    let mut listings = HashMap::new();
    for result in results? {
        let (index, (exit, tests)) = result?;
        let unit = &units[index];
        let failures = failures_by_unit.remove(&(index as CaseId)).unwrap_or_default();
        if let Some(tests) = reporter.verify_collection(unit, exit, failures, tests) {
            let listing = create_listing(&run, unit, tests);
            reporter.verify_listing(unit, &listing);
            listings.insert(index, listing);
        }
    }
    Ok(listings)
}

/// Keeps the declared tests, and selects none.
#[derive(Default)]
struct ListingDriver(Mutex<Option<Vec<DeclaredTest>>>);

#[async_trait]
impl TestDriver for ListingDriver {
    fn select_tests(&self, declared_tests: Vec<DeclaredTest>) -> wasmtime::Result<Vec<u32>> {
        *self.0.lock() = Some(declared_tests);
        Ok(Vec::new())
    }

    async fn begin_test(&self, _: &mut GuestState, index: u32, _: Option<Duration>) -> wasmtime::Result<()> {
        bail!("`begin-test` was called with the index {index}, although no test is selected")
    }

    async fn end_test(&self, _: &mut GuestState, _: Option<String>) -> wasmtime::Result<()> {
        bail!("`end-test` was called although no test is selected")
    }
}

/// Returns no tests if the guest did not call `select-tests`.
async fn run_listing_guest(
    run: &Arc<RunContext>,
    capabilities: &[Box<dyn Capability>],
    id: CaseId,
    case: &Case,
    compiled: &CompiledUnit,
) -> (GuestExit, Option<Vec<DeclaredTest>>) {
    let guest = compiled.guest.as_ref().expect("a test file has a guest");
    let files = compiled.test_files.as_ref().expect("the unit consists of test files");
    // The lane supplies the limits. `is_listing` withholds its grants.
    let lane = &case.scenario_config(&run.suite.registry).lane;
    let grants = Grants::new(run.suite.clone(), lane, Arc::new(collect_declared_urls(&run.suite)));
    let mut context = CaseContext::new(run.clone(), id, case.clone(), 1, grants.into(), compiled.fixtures.clone());
    context.file_access = Some(files.access.clone());
    context.is_listing = true;
    let context = Arc::new(context);

    let driver = Arc::new(ListingDriver::default());
    let session = Arc::new(TestSession::new(files.guest_paths.clone(), driver.clone()));
    let states = CaseCapabilities::start_case(capabilities, &context).with_state(session);
    let timer = Timer::default();
    timer.start_collection_timeout(&context);
    let exit = timer.run_guest(&context, guest.run_scenario(&context, &states)).await;
    for state in states.iter() {
        state.tear_down().await;
    }
    context.recorder.flush_events();
    let tests = driver.0.lock().take();
    (exit, tests)
}

fn collect_failures(receiver: &Receiver<Vec<Event>>) -> HashMap<CaseId, Vec<Failure>> {
    let mut failures: HashMap<CaseId, Vec<Failure>> = HashMap::new();
    for event in receiver.iter().flatten().take_while(|event| event.kind != EventKind::RunFinished) {
        if let (Some(id), EventKind::Failure(failure)) = (event.case, event.kind) {
            failures.entry(id).or_default().push(*failure);
        }
    }
    failures
}

fn create_listing(run: &RunContext, unit: &SourceUnit, tests: Vec<DeclaredTest>) -> Listing {
    let redact_text = |text: &String| run.redactor.redact_known_values(text).into_owned();
    let mut duplicate_counts: HashMap<(usize, String), usize> = HashMap::new();
    let create_case = |test: &DeclaredTest| {
        let titles: Vec<String> = test.titles.iter().map(redact_text).collect();
        let duplicate_count = duplicate_counts.entry((test.file_index, titles.join("\0"))).or_default();
        *duplicate_count += 1;
        let mut position = test.position.clone();
        position.iter_mut().for_each(|position| position.file = redact_text(&position.file));
        unit.files[test.file_index].create_test_case(titles, *duplicate_count - 1, position)
    };
    Listing { cases: tests.iter().map(create_case).collect(), tests: tests.into() }
}

struct ErrorReporter<'a> {
    run: &'a RunContext,
    errors: &'a mut ErrorList,
    /// A failure in a shared file, such as `conftest.py`, recurs in every unit.
    seen_failures: HashSet<String>,
}

impl ErrorReporter<'_> {
    /// Returns `tests` if the guest declared them without an error.
    fn verify_collection(
        &mut self,
        unit: &SourceUnit,
        exit: GuestExit,
        mut failures: Vec<Failure>,
        tests: Option<Vec<DeclaredTest>>,
    ) -> Option<Vec<DeclaredTest>> {
        let subject = match &unit.files[..] {
            [file] => self.format_source(file),
            files => format!("the row `{}`", files[0].scenario),
        };
        let mut kind = CommandErrorKind::Usage;
        if failures.is_empty() {
            let name = match exit {
                GuestExit::Finished if tests.is_some() => return tests,
                GuestExit::Finished => "the guest ended before it called `select-tests`".into(),
                GuestExit::Skipped(reason) => format!("`skip` was called outside a test: {reason}"),
                GuestExit::MissingPrerequisite(reason) => {
                    kind = CommandErrorKind::Unverified;
                    reason
                }
            };
            failures.push(Failure::new(FailureCause::Error, name));
        }
        for Failure { name, message, at, .. } in failures {
            let location = at.map_or_else(|| subject.clone(), |position| position.to_string());
            let details = message.map(|message| format!("\n{}", message.trim_end())).unwrap_or_default();
            let text = format!("{location}: {name}{details}");
            if self.seen_failures.insert(text.clone()) {
                let help = format!("this occurred while the tests of {subject} were listed");
                self.add_error(kind, Diagnostic::new(TEST_COLLECTION, text).with_help(help));
            }
        }
        None
    }

    fn verify_listing(&mut self, unit: &SourceUnit, listing: &Listing) {
        let file_indices: HashSet<usize> = listing.tests.iter().map(|test| test.file_index).collect();
        for (_, file) in unit.files.iter().enumerate().filter(|(index, _)| !file_indices.contains(index)) {
            let message = format!("{} declares no test and is not a scenario", self.format_source(file));
            let help = "add a test, or a scenario's entry point (`export default`, `def run()`); \
                        if it is a helper, narrow the row's `source` or list it under [unregistered]";
            self.add_error(CommandErrorKind::Usage, Diagnostic::new(TESTS_MISSING, message).with_help(help));
        }
        let rejects_focus = is_running_in_ci();
        for (_, case) in listing.tests.iter().zip(&listing.cases).filter(|(test, _)| rejects_focus && test.is_focused) {
            let location = case.position.as_ref().map_or_else(|| self.format_source(case), ToString::to_string);
            let message = format!("{location}: `{}` is focused, and CI is set", case.titles.join(NAME_SEPARATOR));
            let help = "remove `only`, which keeps the other tests of the file from running";
            self.add_error(CommandErrorKind::Usage, Diagnostic::new(TEST_FOCUSED, message).with_help(help));
        }
    }

    fn format_source(&self, case: &Case) -> String {
        case.get_source(&self.run.suite.registry).map(|path| path.display().to_string()).unwrap_or_default()
    }

    fn add_error(&mut self, kind: CommandErrorKind, diagnostic: Diagnostic) {
        self.errors.add_error(CommandError::new(kind, diagnostic));
    }
}
