//! The gate's window: when it opens and closes, and when its sources are read.

use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tapgate_capability::RunContext;
use tapgate_config::text;
use tapgate_events::{CaseId, EventKind};
use tokio::time::{sleep, timeout};

use super::feed::{Feed, create_feed};
use super::file::{FILE_POLL_INTERVAL, FileCursor, FileSource};
use super::source::LogSource;
use super::state::GateState;
use super::stream::LogStream;

/// How long to wait for a lagging log to show the closing marker.
const CLOSING_MARKER_TIMEOUT: Duration = Duration::from_secs(5);
/// How long to wait for a lagging log to grow at all.
const FIRST_GROWTH_TIMEOUT: Duration = Duration::from_secs(2);
const MARKER_RESEND_INTERVAL: Duration = Duration::from_millis(25);

#[derive(Clone)]
pub struct Gate {
    pub(super) state: Arc<GateState>,
    sources: Arc<Mutex<Sources>>,
}

#[derive(Default)]
struct Sources {
    active: Vec<Box<dyn LogSource>>,
    /// The end of each of `gate.files` before the application was launched.
    launch_cursors: Option<Vec<io::Result<FileCursor>>>,
}

impl Gate {
    /// `is_shard` says that other runs have the remaining cases of the plan.
    pub fn new(run: Arc<RunContext>, is_shard: bool) -> Self {
        Self { state: Arc::new(GateState::new(run, is_shard)), sources: Arc::default() }
    }

    pub fn is_enabled(&self) -> bool {
        self.state.config().off.is_none()
    }

    pub fn add_source(&self, source: impl LogSource + 'static) {
        self.sources.lock().active.push(Box::new(source));
    }

    /// Streams with the same `name`, such as stdout and stderr, are reported as one source.
    pub fn create_stream(&self, name: &str) -> LogStream {
        LogStream::new(&self.state, name, false)
    }

    /// Adds a source for a log that the caller reads asynchronously, and returns its writing end.
    pub fn create_feed(&self, name: &str) -> Feed {
        let (feed, source) = create_feed(&self.state, name);
        self.add_source(source);
        feed
    }

    /// Creates the feed of a scenario's own container. It can fail the gate, but does not count as
    /// the application's log.
    pub fn create_sidecar_feed(&self, name: &str) -> Feed {
        self.state.completeness.lock().mark_sidecar(name);
        self.create_feed(name)
    }

    /// Makes the gate incomplete.
    pub fn add_gap(&self, reason: String) {
        self.state.add_gap(reason);
    }

    /// Makes the gate incomplete, unless the application is being stopped, which may remove the source.
    pub fn report_broken_source(&self, name: &str, reason: &str) {
        self.state.report_broken_source(name, reason);
    }

    pub fn start_case(&self, id: CaseId, scenario: &str) {
        if self.state.active_cases.lock().does_start_change_verdicts(scenario) {
            self.drain_sources();
        }
        self.state.active_cases.lock().start_case(id, scenario);
    }

    pub fn finish_case(&self, id: CaseId) {
        if self.state.active_cases.lock().does_finish_change_verdicts(id) {
            self.drain_sources();
        }
        self.state.active_cases.lock().finish_case(id);
    }

    /// Returns the id for a health request. It is a marker only inside the window.
    pub fn create_marker(&self, surface: &str, path: &str) -> String {
        if self.state.is_open.load(Ordering::Relaxed) {
            self.state.completeness.lock().create_marker(surface, path)
        } else {
            text::generate_random_hex::<16>()
        }
    }

    pub fn has_shown_marker(&self, source_name: &str) -> bool {
        self.state.completeness.lock().has_shown_marker(source_name)
    }

    /// Records that the cases begin without any sign that the source has attached to its log.
    pub fn mark_silent_at_opening(&self, source_name: &str) {
        self.state.completeness.lock().mark_silent_at_opening(source_name);
    }

    /// Call it before the application starts. What its files gain from then on is inside the window.
    pub fn mark_launch(&self) {
        if self.is_enabled() {
            self.sources.lock().launch_cursors = Some(self.open_cursors());
        }
    }

    /// Starts to follow `gate.files`.
    pub fn open_window(&self) {
        if !self.is_enabled() || self.state.is_open.swap(true, Ordering::Relaxed) {
            return;
        }
        let cursors = match self.sources.lock().launch_cursors.take() {
            Some(cursors) => cursors.into_iter().map(|cursor| cursor.map(FileCursor::rewind_if_rewritten)).collect(),
            None => self.open_cursors(),
        };
        for (file, cursor) in self.state.config().files.iter().zip(cursors) {
            self.add_source(FileSource::new(&self.state, self.state.run.suite.resolve_path(file), cursor));
        }
        if !self.state.config().files.is_empty() {
            let sources = Arc::downgrade(&self.sources);
            thread::spawn(move || poll_sources(&sources));
        }
    }

    /// Call it once the stack is up.
    pub fn expect_output(&self) {
        self.state.expects_output.store(true, Ordering::Relaxed);
    }

    /// Waits for `gate.settle`, if there is a log to wait for. The next marker is the closing one.
    pub async fn wait_for_settle_period(&self) {
        let config = self.state.config();
        if self.is_enabled() && self.has_source() && !config.settle.0.is_zero() {
            sleep(config.settle.0).await;
        }
        self.state.completeness.lock().begin_closing();
    }

    /// Keeps reading, within timeouts, until the logs have grown and shown the closing marker.
    pub async fn wait_for_lagging_logs<F: Future>(&self, send_markers: impl Fn() -> F) {
        self.run_blocking(Self::drain_sources).await;
        let started_at = Instant::now();
        let mut last_sent_at = started_at;
        loop {
            let lagging_sources = self.state.completeness.lock().find_sources_missing_closing_marker();
            let has_failed = self.state.findings.has_fatal_record() || self.state.completeness.lock().has_gap();
            let is_awaiting_growth =
                self.state.is_growth_missing() && started_at.elapsed() < FIRST_GROWTH_TIMEOUT && !has_failed;
            if lagging_sources.is_empty() && !is_awaiting_growth {
                return;
            }
            if started_at.elapsed() >= CLOSING_MARKER_TIMEOUT {
                for source in lagging_sources {
                    let limit = humantime::format_duration(CLOSING_MARKER_TIMEOUT);
                    let message = format!("{} within {limit}", source.description);
                    match source.shows_every_marker {
                        true => self.add_gap(message),
                        false => self.state.run.events.emit_notice(message),
                    }
                }
                return;
            }
            // A log that samples requests shows one of many markers, and a buffer fills sooner.
            if !lagging_sources.is_empty() && last_sent_at.elapsed() >= MARKER_RESEND_INTERVAL {
                let _ = timeout(CLOSING_MARKER_TIMEOUT.saturating_sub(started_at.elapsed()), send_markers()).await;
                last_sent_at = Instant::now();
            }
            sleep((started_at.elapsed() / 4).min(FILE_POLL_INTERVAL)).await;
            self.run_blocking(Self::drain_sources).await;
        }
    }

    /// Call it before the application is stopped. From then on a source may end, and an interruption is benign.
    pub async fn begin_stopping(&self) {
        self.run_blocking(|gate| {
            // The application never became healthy, and its files may say why.
            if gate.sources.lock().launch_cursors.is_some() {
                gate.open_window();
            }
            for source in &mut gate.sources.lock().active {
                source.drain();
                source.check_liveness();
            }
            gate.state.is_stopping.store(true, Ordering::Relaxed);
        })
        .await;
    }

    /// Closes the window, stores the logs and emits the verdict.
    pub async fn close_window(&self) {
        self.run_blocking(|gate| {
            gate.finish_sources();
            gate.state.is_closed.store(true, Ordering::Relaxed);
            gate.state.run.events.emit(EventKind::GateFinished(Box::new(gate.state.build_report())));
        })
        .await;
    }

    pub(super) fn has_source(&self) -> bool {
        self.state.config().has_log_source() || self.state.completeness.lock().has_source()
    }

    fn open_cursors(&self) -> Vec<io::Result<FileCursor>> {
        let open_cursor = |file| FileCursor::open_at_end(&self.state.run.suite.resolve_path(file));
        self.state.config().files.iter().map(open_cursor).collect()
    }

    pub(super) fn drain_sources(&self) {
        self.sources.lock().active.iter_mut().for_each(|source| source.drain());
    }

    pub(super) fn finish_sources(&self) {
        self.sources.lock().active.drain(..).for_each(LogSource::finish);
    }

    /// Reading a backlog can take seconds, during which the run must still react to signals.
    pub(super) async fn run_blocking<T: Default + Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> T {
        let gate = self.clone();
        tokio::task::spawn_blocking(move || work(&gate)).await.unwrap_or_else(|error| {
            self.add_gap(format!("reading the logs failed: {error}"));
            T::default()
        })
    }
}

/// Returns when the window closes, which empties the sources.
fn poll_sources(sources: &Weak<Mutex<Sources>>) {
    while let Some(sources) = sources.upgrade().filter(|sources| !sources.lock().active.is_empty()) {
        sources.lock().active.iter_mut().for_each(|source| source.drain());
        drop(sources);
        thread::sleep(FILE_POLL_INTERVAL);
    }
}
