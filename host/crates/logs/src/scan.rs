//! Classifies an existing log, for `tapgate scan`.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use memchr::memchr_iter;
use tapgate_events::RecordClass;
use tapgate_policy::Allowlist;
use tapgate_redaction::Redactor;

use crate::backlog::{self, BacklogConsumer, CleanBlock, MAX_BACKLOG_BYTES, MIN_BACKLOG_BYTES};
use crate::excerpt::format_excerpt;
use crate::gate_level::get_failure_class;
use crate::lines::{BLOCK_BYTES, LineSplitter, Segment};
use crate::records::{Classification, Classifier, Phase, Record, RecordReader, RecordSink};

/// The magic numbers of formats in which no record would be found, whatever they contain.
const BINARY_FORMATS: [(&[u8], &str); 7] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ\0", "xz"),
    (b"BZh91AY", "bzip2"),
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"PK\x03\x04", "zip"),
    (b"LPKSHHRH", "systemd journal"),
];

#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is in {0} format, not text\nconvert it and pass the text on standard input, as `tapgate scan -`")]
    BinaryFormat(&'static str),
}

/// A fatal record or an error.
pub struct ScannedRecord<'a> {
    /// The 1-based number of the first line that made the record a candidate.
    pub line_number: usize,
    pub classification: Classification,
    /// It fails the scan: it is at `gate.level` or above, and no `allow` entry matches it.
    pub is_failure: bool,
    pub is_allowed: bool,
    record: &'a Record,
}

impl ScannedRecord<'_> {
    pub fn format_excerpt(&self, redactor: &Redactor) -> String {
        format_excerpt(self.record, &self.classification.matched_text, redactor)
    }
}

pub struct Scanner {
    classifier: Classifier,
    allowlist: Allowlist,
    failure_class: RecordClass,
}

impl Scanner {
    pub fn new(config: &tapgate_config::Gate) -> Self {
        Self {
            classifier: Classifier::new(&config.patterns),
            allowlist: Allowlist::new(config),
            failure_class: get_failure_class(config.level),
        }
    }

    /// Reads `file` to its end. It may be a pipe.
    pub fn scan_file(&self, mut file: &File, on_record: impl FnMut(ScannedRecord<'_>)) -> Result<(), ScanError> {
        let sink = ScanSink { scanner: self, on_record, line_count: 0, newline_offsets: Vec::new() };
        let mut consumer = ScanConsumer { splitter: LineSplitter::default(), reader: RecordReader::new(sink) };
        let mut buffer = Vec::with_capacity(BLOCK_BYTES);
        file.take(BLOCK_BYTES as u64).read_to_end(&mut buffer)?;
        if let Some((_, format)) = BINARY_FORMATS.iter().find(|(magic, _)| buffer.starts_with(magic)) {
            return Err(ScanError::BinaryFormat(format));
        }
        consumer.push_bytes(&buffer);

        let metadata = file.metadata()?;
        if metadata.is_file() {
            let mut offset = file.stream_position()?;
            while metadata.len().saturating_sub(offset) >= MIN_BACKLOG_BYTES {
                let range = offset..metadata.len().min(offset + MAX_BACKLOG_BYTES);
                let clean_blocks = backlog::find_clean_blocks(file, range.clone(), &self.classifier, true)?;
                backlog::read_backlog(file, range.clone(), &clean_blocks, &mut consumer)?;
                offset = file.seek(SeekFrom::Start(range.end))?;
            }
        }
        buffer.resize(BLOCK_BYTES, 0);
        while let length @ 1.. = file.read(&mut buffer)? {
            consumer.push_bytes(&buffer[..length]);
        }
        let ScanConsumer { splitter, reader } = &mut consumer;
        splitter.flush_partial_line(|segment| read_segment(reader, segment));
        reader.flush_record();
        Ok(())
    }
}

struct ScanSink<'a, Callback> {
    scanner: &'a Scanner,
    on_record: Callback,
    /// The number of lines before the current segment.
    line_count: usize,
    /// The newlines of the current segment, if a record can start in it.
    newline_offsets: Vec<usize>,
}

impl<Callback: FnMut(ScannedRecord<'_>)> RecordSink for ScanSink<'_, Callback> {
    type Context = usize;

    fn capture_context(&self, line_offset: usize) -> usize {
        self.line_count + self.newline_offsets.partition_point(|offset| *offset < line_offset) + 1
    }

    fn accept_record(&mut self, record: Record, line_number: usize) -> bool {
        let classification = self.scanner.classifier.classify_record(&record, Phase::Unknown);
        if classification.class == RecordClass::Benign {
            return false;
        }
        let is_allowed = record.match_allowlist(&self.scanner.allowlist, |_| false).is_some();
        let is_failure = !is_allowed && classification.class >= self.scanner.failure_class;
        (self.on_record)(ScannedRecord { line_number, classification, is_failure, is_allowed, record: &record });
        is_failure
    }
}

struct ScanConsumer<'a, Callback: FnMut(ScannedRecord<'_>)> {
    splitter: LineSplitter,
    reader: RecordReader<ScanSink<'a, Callback>>,
}

impl<Callback: FnMut(ScannedRecord<'_>)> BacklogConsumer for ScanConsumer<'_, Callback> {
    fn push_bytes(&mut self, bytes: &[u8]) {
        self.splitter.push_bytes(bytes, |segment| read_segment(&mut self.reader, segment));
    }

    fn try_skip_block(&mut self, block: &CleanBlock) -> bool {
        let can_skip = self.reader.try_skip_lines();
        self.reader.sink.line_count += if can_skip { block.line_count } else { 0 };
        can_skip
    }
}

fn read_segment(reader: &mut RecordReader<ScanSink<'_, impl FnMut(ScannedRecord<'_>)>>, segment: Segment<'_>) {
    let bytes = segment.as_bytes();
    let candidates = reader.sink.scanner.classifier.find_candidates(bytes);
    if !candidates.line_starts.is_empty() {
        reader.sink.newline_offsets = memchr_iter(b'\n', bytes).collect();
    }
    reader.read_segment(segment, &candidates);
    reader.sink.line_count += memchr_iter(b'\n', bytes).count();
}
