//! Reads `events.jsonl`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{Event, EventKind, FORMAT_VERSION, RunPlan, RunStarted};

use crate::error_codes;
use crate::storage::layout::EVENTS_FILE;

/// The `planned` event is the longest line. This limit fits a plan of a million cases.
const MAX_LINE_BYTES: u64 = 256 << 20;

/// Returns the events of the run in `run_directory`, starting with `RunStarted`. The iterator ends after
/// the first error. A truncated last line is not an error, so callers must check for `RunFinished`.
pub fn read_events(
    run_directory: &Path,
) -> Result<impl Iterator<Item = Result<Event, CommandError>> + use<>, CommandError> {
    let (first_event, reader) = open_events_file(run_directory)?;
    Ok(std::iter::once(Ok(first_event)).chain(reader))
}

pub fn read_header(run_directory: &Path) -> Result<RunStarted, CommandError> {
    match open_events_file(run_directory)?.0.kind {
        EventKind::RunStarted(header) => Ok(header),
        _ => Err(create_missing_header_error(run_directory)),
    }
}

/// Returns `None` if no plan precedes the end of the file or the first invalid event.
pub fn read_plan(run_directory: &Path) -> Result<Option<Box<RunPlan>>, CommandError> {
    Ok(read_events(run_directory)?.flatten().find_map(|event| match event.kind {
        EventKind::Planned(plan) => Some(plan),
        _ => None,
    }))
}

/// Returns whether the file ends with `RunFinished`. Only its last bytes are read.
pub fn is_finished(run_directory: &Path) -> bool {
    const FINAL_EVENT_PREFIX: &[u8] = b"\n{\"type\":\"run-finished\"";
    let read_tail = || {
        let file = File::open(run_directory.join(EVENTS_FILE))?;
        let mut tail = [0; 96];
        let offset = file.metadata()?.len().saturating_sub(tail.len() as u64);
        file.read_at(&mut tail, offset).map(|_| tail)
    };
    read_tail().is_ok_and(|tail| memchr::memmem::find(&tail, FINAL_EVENT_PREFIX).is_some())
}

fn open_events_file(run_directory: &Path) -> Result<(Event, EventReader), CommandError> {
    #[derive(Deserialize)]
    struct FormatHeader {
        format: u32,
    }
    let path = run_directory.join(EVENTS_FILE);
    let file =
        File::open(&path).map_err(|error| create_not_a_run_error(run_directory, &format!("{EVENTS_FILE}: {error}")))?;
    let mut reader = EventReader { path, file: Some(BufReader::new(file)), line: Vec::new(), line_number: 0 };
    let first_event = reader.next();
    if let Ok(FormatHeader { format }) = serde_json::from_slice(&reader.line)
        && format != FORMAT_VERSION
    {
        let message = format!(
            "{} has events of format {format}, and this tapgate reads format {FORMAT_VERSION}",
            run_directory.display()
        );
        let diagnostic = Diagnostic::new(error_codes::UNSUPPORTED_FORMAT, message);
        return Err(CommandError::usage(diagnostic.with_help("use the version of tapgate that wrote the run")));
    }
    match first_event {
        Some(Ok(event @ Event { kind: EventKind::RunStarted(_), .. })) => Ok((event, reader)),
        _ => Err(create_missing_header_error(run_directory)),
    }
}

fn create_missing_header_error(directory: &Path) -> CommandError {
    create_not_a_run_error(directory, &format!("{EVENTS_FILE} does not begin with a `run-started` event"))
}

fn create_not_a_run_error(directory: &Path, cause: &str) -> CommandError {
    let message = format!("{} is not the directory of a run: {cause}", directory.display());
    let diagnostic = Diagnostic::new(error_codes::NOT_A_RUN_DIRECTORY, message);
    CommandError::usage(diagnostic.with_help("pass the --report-dir of a run, or a directory under .tapgate/runs"))
}

struct EventReader {
    path: PathBuf,
    /// `None` after an error.
    file: Option<BufReader<File>>,
    line: Vec<u8>,
    line_number: u64,
}

impl EventReader {
    fn read_event(&mut self) -> io::Result<Option<Event>> {
        let Some(file) = &mut self.file else { return Ok(None) };
        self.line.clear();
        self.line_number += 1;
        let length = file.take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)? as u64;
        match serde_json::from_slice(&self.line) {
            Ok(event) => Ok(Some(event)),
            Err(_) if !self.line.ends_with(b"\n") && length < MAX_LINE_BYTES => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

impl Iterator for EventReader {
    type Item = Result<Event, CommandError>;

    fn next(&mut self) -> Option<Self::Item> {
        let result = self.read_event().map_err(|error| {
            self.file = None;
            let message = format!("{}:{} is not a valid event: {error}", self.path.display(), self.line_number);
            CommandError::unverified(Diagnostic::new(error_codes::CORRUPT_EVENTS, message))
        });
        result.transpose()
    }
}
