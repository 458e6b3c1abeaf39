//! Follows a log file through rotation, and detects truncation and deletion.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use super::source::LogSource;
use super::state::GateState;
use super::store::MAX_TAIL_BYTES;
use super::stream::LogStream;
use crate::backlog::{self, MAX_BACKLOG_BYTES, MIN_BACKLOG_BYTES};
use crate::lines::{BLOCK_BYTES, MAX_LINE_BYTES};
use crate::records::Classifier;

/// Files are polled: a notification for each line costs more than the line, and bind mounts and
/// network file systems give none. No verdict waits for a poll, because each wait drains the sources.
pub const FILE_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The bytes before the offset are kept, because a file that was truncated and has regrown lacks them.
const FINGERPRINT_BYTES: usize = 1 << 10;
/// A writer may keep using a file after it is renamed, so this many rotated files are still read.
const MAX_GENERATIONS: usize = 16;
/// The number of consecutive polls that prove an empty file was written and emptied again. One
/// is not enough, because a write updates the modification time before the size.
const EMPTIED_POLL_THRESHOLD: u32 = 5;
/// File times come from a clock that lags by up to this much.
const FILE_TIME_RESOLUTION: Duration = Duration::from_millis(10);
const TRUNCATION_MESSAGE: &str = "was truncated during the run, so lines may be lost; rotate it by renaming";

/// An open file and an offset in it.
pub struct FileCursor {
    file: File,
    initial_metadata: Metadata,
    offset: u64,
    fingerprint: Vec<u8>,
}

impl FileCursor {
    pub fn open_at_end(path: &Path) -> io::Result<Self> {
        let mut cursor = Self::open_at_start(path)?;
        cursor.offset = cursor.initial_metadata.len();
        cursor.fingerprint = cursor.read_preceding_bytes(FINGERPRINT_BYTES)?;
        Ok(cursor)
    }

    fn open_at_start(path: &Path) -> io::Result<Self> {
        // Opening a FIFO would otherwise block until it has a writer.
        let file = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(path)?;
        let initial_metadata = file.metadata()?;
        if !initial_metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self { file, initial_metadata, offset: 0, fingerprint: Vec::new() })
    }

    /// An application may empty its log file as it starts.
    pub fn rewind_if_rewritten(mut self) -> Self {
        let Ok(metadata) = self.file.metadata() else { return self };
        if !self.has_intact_fingerprint() || self.is_modified_without_growth(&metadata) {
            self.rewind_to_start();
            self.initial_metadata = metadata;
        }
        self
    }

    fn rewind_to_start(&mut self) {
        self.offset = 0;
        self.fingerprint.clear();
    }

    /// Reads `length` bytes on every core. Returns false, with the offset unchanged, if the file was truncated.
    fn read_backlog(&mut self, length: u64, classifier: &Classifier, stream: &mut LogStream) -> bool {
        let range = self.offset..self.offset + length;
        let mut fingerprint = vec![0; FINGERPRINT_BYTES];
        let result = self
            .file
            .read_exact_at(&mut fingerprint, range.end - FINGERPRINT_BYTES as u64)
            .and_then(|()| backlog::find_clean_blocks(&self.file, range.clone(), classifier, false))
            .and_then(|clean_blocks| backlog::read_backlog(&self.file, range.clone(), &clean_blocks, stream));
        let is_complete = result.is_ok() && self.has_intact_fingerprint();
        if is_complete {
            self.offset = range.end;
            self.fingerprint = fingerprint;
        }
        is_complete
    }

    fn has_intact_fingerprint(&self) -> bool {
        self.read_preceding_bytes(FINGERPRINT_BYTES).is_ok_and(|bytes| bytes == self.fingerprint)
    }

    fn is_modified_without_growth(&self, metadata: &Metadata) -> bool {
        metadata.len() == self.offset && metadata.modified().ok() != self.initial_metadata.modified().ok()
    }

    fn read_preceding_bytes(&self, max_bytes: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.offset.min(max_bytes as u64) as usize];
        let start = self.offset - bytes.len() as u64;
        self.file.read_exact_at(&mut bytes, start).map(|()| bytes)
    }

    fn is_same_file(&self, metadata: &Metadata) -> bool {
        (self.initial_metadata.dev(), self.initial_metadata.ino()) == (metadata.dev(), metadata.ino())
    }
}

/// The file at the path, or one that was rotated away from it.
struct Generation {
    cursor: FileCursor,
    stream: LogStream,
    /// The number of consecutive polls that found it empty but modified.
    emptied_poll_count: u32,
}

impl Generation {
    /// Reads up to the current size only, so that a fast writer cannot keep it from returning.
    fn read_new_bytes(&mut self, buffer: &mut [u8], classifier: &Classifier) -> io::Result<()> {
        let Self { cursor, stream, .. } = self;
        let metadata = cursor.file.metadata()?;
        // An empty file has no fingerprint.
        let seems_emptied = cursor.offset == 0 && cursor.is_modified_without_growth(&metadata);
        self.emptied_poll_count = if seems_emptied { self.emptied_poll_count + 1 } else { 0 };
        loop {
            // One read returns the fingerprint and the new bytes, so no truncation falls between them.
            let fingerprint_length = cursor.fingerprint.len();
            let read_offset = cursor.offset - fingerprint_length as u64;
            let length = cursor.file.read_at(&mut buffer[..fingerprint_length + BLOCK_BYTES], read_offset)?;
            let Some(new_bytes) = buffer[..length].strip_prefix(&cursor.fingerprint[..]) else {
                stream.report_gap(TRUNCATION_MESSAGE);
                stream.flush_pending();
                cursor.rewind_to_start();
                continue;
            };
            stream.push_polled_bytes(new_bytes);
            cursor.offset += new_bytes.len() as u64;
            cursor.fingerprint = buffer[length.saturating_sub(FINGERPRINT_BYTES)..length].to_vec();
            if new_bytes.is_empty() || cursor.offset >= metadata.len() {
                return Ok(());
            }
            // The end of the file is read sequentially, because the store keeps it.
            let backlog_end = metadata.len().saturating_sub(MAX_TAIL_BYTES as u64);
            while let length @ MIN_BACKLOG_BYTES.. = backlog_end.saturating_sub(cursor.offset) {
                // After a failure, the sequential read finds the cause.
                if !cursor.read_backlog(length.min(MAX_BACKLOG_BYTES), classifier, stream) {
                    break;
                }
            }
        }
    }
}

pub struct FileSource {
    state: Arc<GateState>,
    path: PathBuf,
    name: String,
    /// The oldest first.
    generations: Vec<Generation>,
    buffer: Vec<u8>,
    last_poll_time: Instant,
}

impl FileSource {
    /// A file that does not exist yet is read from its start once it appears.
    pub(super) fn new(state: &Arc<GateState>, path: PathBuf, cursor: io::Result<FileCursor>) -> Self {
        let mut source = Self {
            state: state.clone(),
            name: state.run.suite.format_path(&path),
            path,
            generations: Vec::new(),
            buffer: vec![0; FINGERPRINT_BYTES + BLOCK_BYTES],
            last_poll_time: Instant::now(),
        };
        source.add_generation(cursor);
        source
    }

    fn add_generation(&mut self, cursor: io::Result<FileCursor>) {
        match cursor.and_then(|cursor| Ok((cursor.read_preceding_bytes(BLOCK_BYTES)?, cursor))) {
            Ok((mut earlier_bytes, cursor)) => {
                if earlier_bytes.len() == BLOCK_BYTES && !earlier_bytes.contains(&b'\n') {
                    earlier_bytes = cursor.read_preceding_bytes(MAX_LINE_BYTES).unwrap_or(earlier_bytes);
                }
                let mut stream = LogStream::new(&self.state, &self.name, false);
                stream.resume_after(&earlier_bytes);
                self.generations.push(Generation { cursor, stream, emptied_poll_count: 0 });
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => self.report_gap(&format!("cannot be read: {error}")),
        }
    }

    fn is_following(&self, metadata: &Metadata) -> bool {
        self.generations.iter().any(|generation| generation.cursor.is_same_file(metadata))
    }

    /// Adds the files that were created at the path and rotated away since the previous poll.
    fn add_missed_generations(&mut self, previous_poll_time: Instant) {
        let Some(directory) = self.path.parent().filter(|_| self.path.exists()) else { return };
        let earliest_time = SystemTime::now() - previous_poll_time.elapsed() - FILE_TIME_RESOLUTION;
        let entries = fs::read_dir(directory).into_iter().flatten().flatten();
        let rotated_paths: Vec<PathBuf> =
            entries.map(|entry| entry.path()).filter(|path| is_rotated_name(path, &self.path)).collect();
        for path in rotated_paths {
            let is_missed = |cursor: &FileCursor| {
                let metadata = &cursor.initial_metadata;
                metadata.created().is_ok_and(|time| time >= earliest_time) && !self.is_following(metadata)
            };
            if let Some(cursor) = FileCursor::open_at_start(&path).ok().filter(is_missed) {
                self.add_generation(Ok(cursor));
            }
        }
    }

    fn report_gap(&self, predicate: &str) {
        self.state.add_gap(format!("{} {predicate}", self.name));
    }
}

impl LogSource for FileSource {
    fn drain(&mut self) {
        let previous_poll_time = std::mem::replace(&mut self.last_poll_time, Instant::now());
        if !fs::metadata(&self.path).is_ok_and(|metadata| self.is_following(&metadata)) {
            self.add_missed_generations(previous_poll_time);
            self.add_generation(FileCursor::open_at_start(&self.path));
        }
        for generation in &mut self.generations {
            generation.stream.set_earliest_write_time(previous_poll_time);
            if let Err(error) = generation.read_new_bytes(&mut self.buffer, &self.state.classifier) {
                generation.stream.report_gap(&format!("cannot be read: {error}"));
            }
            if generation.emptied_poll_count == EMPTIED_POLL_THRESHOLD {
                generation.stream.report_gap(TRUNCATION_MESSAGE);
            }
        }
        self.generations.drain(..self.generations.len().saturating_sub(MAX_GENERATIONS));
    }

    fn check_liveness(&mut self) {
        let is_deleted =
            |latest: &Generation| latest.cursor.file.metadata().is_ok_and(|metadata| metadata.nlink() == 0);
        if self.generations.last().is_some_and(is_deleted) {
            self.report_gap("was deleted during the run");
        }
    }

    fn finish(mut self: Box<Self>) {
        self.drain();
        let is_undecided =
            |generation: &Generation| (1..EMPTIED_POLL_THRESHOLD).contains(&generation.emptied_poll_count);
        while self.generations.iter().any(is_undecided) {
            std::thread::sleep(FILE_POLL_INTERVAL);
            self.drain();
        }
        self.generations.iter_mut().for_each(|generation| generation.stream.finish());
        if self.generations.is_empty() && !self.path.exists() {
            self.report_gap("does not exist; check `files` under [gate]");
        }
    }
}

/// Recognises `app.log.1` and `app-2027-01-06.log` as rotations of `app.log`.
fn is_rotated_name(candidate: &Path, log: &Path) -> bool {
    let get_letters = |path: &Path| {
        let name = path.file_name().unwrap_or_default().as_encoded_bytes();
        // `T` and `Z` are the letters of a timestamp.
        name.iter()
            .copied()
            .filter(|byte| byte.is_ascii_alphabetic() && !matches!(byte, b'T' | b'Z'))
            .collect::<Vec<_>>()
    };
    candidate != log && get_letters(candidate) == get_letters(log)
}
