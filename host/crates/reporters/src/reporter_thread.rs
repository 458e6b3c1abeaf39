//! The thread that writes the reports of a live run.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use tapgate_config::Suite;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{Event, EventSender, Exit};
use tapgate_redaction::Redactor;

use crate::console::Console;
use crate::dispatcher::Dispatcher;
use crate::model::excerpt::SourceExcerpts;
use crate::options::ReportOptions;
use crate::storage::layout::{CASES_DIRECTORY, EFFECTIVE_CONFIG_FILE, OUTPUT_DIRECTORY};
use crate::storage::run_directory::RunDirectory;
use crate::{error_codes, sink};

/// The number of event batches that can be queued before senders block.
const CHANNEL_CAPACITY: usize = 256;

pub struct ReporterThread {
    run_directory: PathBuf,
    redactor: Arc<Redactor>,
    write_failure_flag: Arc<AtomicBool>,
    shutdown_flag: Arc<AtomicBool>,
    sender: SyncSender<Vec<Event>>,
    thread: JoinHandle<Exit>,
}

impl ReporterThread {
    /// Creates the run directory, or removes the earlier run from it, and starts the thread.
    pub fn start(options: ReportOptions, redactor: Arc<Redactor>) -> Result<(Self, EventSender), CommandError> {
        let directory = RunDirectory::from_options(&options)?;
        let run_directory = directory.path().to_owned();
        let excerpts = SourceExcerpts::new(options.suite_directory, redactor.clone());
        let console = Console::from_process(options.format);
        let dispatcher = Dispatcher::new(directory, console, redactor.clone(), Some(excerpts))?;
        let write_failure_flag = dispatcher.get_write_failure_flag();
        let shutdown_flag = Arc::new(AtomicBool::new(false));
        let thread_shutdown_flag = shutdown_flag.clone();
        let (sender, receiver) = mpsc::sync_channel(CHANNEL_CAPACITY);
        let thread = thread::Builder::new()
            .name("reporters".into())
            .spawn(move || dispatcher.run_event_loop(&receiver, &thread_shutdown_flag))
            .map_err(|error| {
                let message = format!("cannot start the reporters: {error}");
                CommandError::unverified(Diagnostic::new(error_codes::THREAD_SPAWN_FAILED, message))
            })?;
        let events = EventSender::new(sender.clone());
        Ok((Self { run_directory, redactor, write_failure_flag, shutdown_flag, sender, thread }, events))
    }

    /// Returns the absolute path of the run directory.
    pub fn run_directory(&self) -> &Path {
        &self.run_directory
    }

    /// Writes `effective.json`: the registry with its overlays merged and its defaults applied.
    pub fn write_effective_config(&self, suite: &Suite) -> Result<(), CommandError> {
        let mut registry = suite.to_effective_json();
        self.redactor.redact_json(&mut registry);
        let mut json = serde_json::to_vec_pretty(&registry).expect("a JSON value is serializable");
        json.push(b'\n');
        sink::write_file(&self.run_directory.join(EFFECTIVE_CONFIG_FILE), |writer| writer.write_all(&json))
    }

    /// Fails if the case of one of these `directories` would start with files in its `out/`, on which it could pass.
    /// The earlier run's files have been removed, so any that remain are the user's.
    pub fn require_empty_outputs<'a>(&self, directories: impl Iterator<Item = &'a str>) -> Result<(), CommandError> {
        let cases_directory = self.run_directory.join(CASES_DIRECTORY);
        if !cases_directory.exists() {
            return Ok(());
        }
        let mut output_directories = directories.map(|path| cases_directory.join(path).join(OUTPUT_DIRECTORY));
        let Some(directory) = output_directories.find(|directory| directory.exists()) else { return Ok(()) };
        let message = format!("{} exists, and the earlier run did not write it", directory.display());
        let diagnostic = Diagnostic::new(error_codes::DIRECTORY_CONFLICT, message);
        Err(CommandError::usage(diagnostic.with_help("move it, or choose another --report-dir")))
    }

    /// Returns a flag that is set when a report or standard output cannot be written.
    pub fn get_write_failure_flag(&self) -> Arc<AtomicBool> {
        self.write_failure_flag.clone()
    }

    /// Completes the reports from the events sent so far, and joins the thread.
    pub fn finish(self) -> Exit {
        self.shutdown_flag.store(true, Ordering::Release);
        // An empty batch wakes the thread.
        let _ = self.sender.send(Vec::new());
        self.thread.join().unwrap_or(Exit::Unverified)
    }
}
