//! Finds the candidate lines of a block, and assigns a class to a record.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};
use tapgate_events::RecordClass;
use tapgate_redaction::strip_control_sequences;

use super::level::Level;
use super::level_detection::blank_data;
use super::line::{LineRole, LogLine};
use super::patterns::UserPattern;
use super::record::{Record, list_views};
use super::rules::{RULES, RuleKind};
use crate::lines::{find_line_end, find_line_start, iterate_line_ranges};
use crate::text::to_readable_text;

/// Of UTF-8 and UTF-16.
const BYTE_ORDER_MARKS: [&[u8]; 3] = [b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"];

/// When a record was written, which decides whether an interruption is expected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Running,
    /// tapgate is stopping the application.
    Stopping,
    /// The log is an existing file, which may include a shutdown.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Classification {
    pub class: RecordClass,
    /// The name of the rule, or the entry of `gate.patterns`, that decided the class.
    pub reason: String,
    /// The text that it matched, which an excerpt must show. It may be empty.
    pub matched_text: String,
}

impl Classification {
    fn new(class: RecordClass, reason: &str, matched_text: &[u8]) -> Self {
        Self { class, reason: reason.into(), matched_text: String::from_utf8_lossy(matched_text).into() }
    }
}

#[derive(Debug, Default)]
pub struct Candidates {
    /// The start offsets of the lines that may make a record fatal or an error, in ascending order.
    pub line_starts: Vec<usize>,
    pub has_marker: bool,
}

pub struct Classifier {
    patterns: Vec<UserPattern>,
}

impl Classifier {
    /// `patterns` is the validated `gate.patterns`.
    pub fn new(patterns: &[String]) -> Self {
        Self { patterns: patterns.iter().map(|source| UserPattern::new(source)).collect() }
    }

    /// `block` starts at the start of a line.
    pub fn find_candidates(&self, block: &[u8]) -> Candidates {
        let rules = &*RULES;
        let stripped = strip_control_sequences(block);
        let mut candidates = Candidates::default();
        let mut offsets = Vec::new();
        let mut add_keyword = |id: usize, offset: usize| match id == rules.get_marker_id() {
            true => candidates.has_marker = true,
            false => offsets.push(offset),
        };
        // A keyword may start before its line, where the first line has nothing.
        let first_line = &stripped[..find_line_end(&stripped, 0)];
        let first_line = BYTE_ORDER_MARKS.iter().find_map(|mark| first_line.strip_prefix(*mark)).unwrap_or(first_line);
        rules.keywords.find_in_line(first_line, |id| add_keyword(id, 0));
        rules.keywords.find_all(&stripped, &mut add_keyword);

        offsets.sort_unstable();
        candidates.line_starts = map_to_line_starts(block, &stripped, &offsets);
        if !self.patterns.is_empty() {
            candidates.line_starts.extend(self.find_pattern_candidates(block));
            candidates.line_starts.sort_unstable();
        }
        candidates.line_starts.dedup();
        candidates
    }

    fn find_pattern_candidates(&self, block: &[u8]) -> Vec<usize> {
        if self.patterns.iter().any(|pattern| pattern.has_text_anchor) {
            return iterate_line_ranges(block).map(|range| range.start).collect();
        }
        let readable = to_readable_text(block);
        let has_readable_view = matches!(readable, Cow::Owned(_));
        let mut line_starts = Vec::new();
        for view in [block].into_iter().chain(has_readable_view.then_some(readable.as_bytes())) {
            for pattern in &self.patterns {
                let find_from = |start: usize| Some(pattern.regex.find_at(view, start)?.start());
                line_starts.extend(map_to_line_starts(block, view, &find_first_in_each_line(view, find_from)));
            }
        }
        let find_backslash = |start: usize| Some(start + memchr(b'\\', &block[start..])?);
        for offset in find_first_in_each_line(block, find_backslash) {
            let start = find_line_start(block, offset);
            line_starts.extend(self.match_patterns(&block[start..find_line_end(block, offset)]).map(|_| start));
        }
        // A match may have started in an earlier block, in the record that the first line continues.
        if self.patterns.iter().any(|pattern| pattern.can_span_lines)
            && LogLine::parse_line(&block[..find_line_end(block, 0)]).role != LineRole::Header
        {
            line_starts.push(0);
        }
        line_starts
    }

    pub fn classify_record(&self, record: &Record, phase: Phase) -> Classification {
        if let Some(classification) = self.match_patterns(&record.raw_bytes) {
            return classification;
        }
        let evidence = find_strongest_evidence(record);
        let is_explicit = record.level == Some(Level::Fatal) || matches!(evidence, Some((RuleKind::Token, _)));
        let classification = match evidence {
            Some((_, classification)) => classification,
            None if record.level == Some(Level::Fatal) => Classification::new(RecordClass::Fatal, "a fatal level", b""),
            None if record.level == Some(Level::Error) => {
                Classification::new(RecordClass::Error, "an error level", b"")
            }
            None if record.level.is_none() && record.get_last_exception().is_some() => {
                Classification::new(RecordClass::Error, "an exception", b"")
            }
            None => return Classification::new(RecordClass::Benign, "", b""),
        };
        if phase == Phase::Running {
            return classification;
        }
        // A fatal level states a failure of its own, whatever exception accompanies it.
        let exception = record.get_last_exception().filter(|_| !is_explicit);
        let outcome = exception.unwrap_or(&record.lines[0]).text.as_bytes();
        if RULES.has_match(RuleKind::Interruption, outcome) {
            Classification::new(RecordClass::Benign, "", b"")
        } else if phase == Phase::Stopping && !is_explicit && RULES.has_match(RuleKind::StopEffect, outcome) {
            Classification { class: RecordClass::Error, ..classification }
        } else {
            classification
        }
    }

    fn match_patterns(&self, raw_bytes: &[u8]) -> Option<Classification> {
        if self.patterns.is_empty() {
            return None;
        }
        let views = list_views(raw_bytes);
        self.patterns.iter().find_map(|pattern| {
            let lines = views.iter().flat_map(|view| view.split(|byte| *byte == b'\n')).map(<[u8]>::trim_ascii_end);
            let mut haystacks = views.iter().map(Vec::as_slice).chain(lines.take_while(|_| pattern.has_text_anchor));
            let found = haystacks.find_map(|haystack| pattern.regex.find(haystack))?;
            Some(Classification::new(RecordClass::Fatal, &pattern.source, found.as_bytes()))
        })
    }
}

/// Returns the best reason for which `record` is fatal apart from its level: a token, else a crash,
/// else a stack trace.
fn find_strongest_evidence(record: &Record) -> Option<(RuleKind, Classification)> {
    let is_informational = record.level.is_some_and(|level| level <= Level::Info);
    let is_trace_fatal = record.level.is_none_or(|level| level >= Level::Error);
    let mut evidence: [Option<(RuleKind, Classification)>; 3] = Default::default();
    let mut is_inside_trace = false;
    for line in &record.lines {
        let statement = line.json_message.as_ref().filter(|_| is_informational).unwrap_or(&line.text);
        // The frames of a stack trace quote source code, which states nothing.
        is_inside_trace |= line.role == LineRole::Trace;
        let is_source_code = is_inside_trace && line.is_indented() && line.role != LineRole::Exception;
        for text in statement.lines().map(str::as_bytes) {
            let mut blanked = None;
            for rule in RULES.select_candidate_rules(text).into_iter().filter(|rule| rule.applies_at(record.level)) {
                let rank = match rule.kind {
                    RuleKind::Token if !is_source_code => 0,
                    RuleKind::Crash if !is_source_code => 1,
                    RuleKind::Trace if is_trace_fatal => 2,
                    _ => continue,
                };
                if evidence[rank].is_some() {
                    continue;
                }
                let haystack = match rule.kind {
                    RuleKind::Trace => text,
                    _ => &**blanked.get_or_insert_with(|| blank_data(text, record.level)),
                };
                let classify_match = |found| (rule.kind, Classification::new(RecordClass::Fatal, &rule.name, found));
                evidence[rank] = rule.find_match(haystack).map(classify_match);
            }
        }
    }
    evidence.into_iter().flatten().next()
}

/// Returns the first offset that `find_from` gives in each line of `bytes`.
fn find_first_in_each_line(bytes: &[u8], find_from: impl Fn(usize) -> Option<usize>) -> Vec<usize> {
    let find_in_bounds = |start: usize| find_from(start).filter(|offset| *offset < bytes.len());
    std::iter::successors(find_in_bounds(0), |offset| find_in_bounds(find_line_end(bytes, *offset))).collect()
}

/// Converts ascending offsets in `view`, which has the same lines as `block`, to line starts in `block`.
fn map_to_line_starts(block: &[u8], view: &[u8], offsets: &[usize]) -> Vec<usize> {
    let mut line_starts = Vec::with_capacity(offsets.len());
    let mut view_offset = 0;
    let mut block_offset = 0;
    for &offset in offsets {
        if std::ptr::eq(block, view) {
            block_offset = memchr::memrchr(b'\n', &view[view_offset..offset])
                .map_or(block_offset, |index| view_offset + index + 1);
        } else {
            let line_count = memchr_iter(b'\n', &view[view_offset..offset]).count();
            block_offset = (0..line_count).fold(block_offset, |start, _| find_line_end(block, start));
        }
        view_offset = offset;
        line_starts.push(block_offset);
    }
    line_starts
}
