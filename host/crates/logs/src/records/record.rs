//! A record: a line and its continuation lines.

use tapgate_policy::{AllowMatch, Allowlist};

use super::level::Level;
use super::level_detection::blank_data;
use super::line::{LineRole, LogLine};
use super::rules::{RULES, Rule, RuleKind};
use crate::lines::MAX_LINE_BYTES;
use crate::text::{decode_json_escapes, to_readable_text};

/// The lines beyond either limit start a new record.
const MAX_RECORD_BYTES: usize = MAX_LINE_BYTES;
const MAX_RECORD_LINES: usize = 10_000;
/// Nothing marks the end of a Python exception's message, so this many plain lines are taken as part of it.
const MAX_PYTHON_MESSAGE_LINES: usize = 6;

#[derive(Debug, Clone, Default)]
pub struct Record {
    /// The bytes as they were read.
    pub raw_bytes: Vec<u8>,
    /// The record is a fragment of a line, or its last line was never completed.
    pub is_start_cut: bool,
    pub is_end_cut: bool,
    pub(super) lines: Vec<LogLine>,
    pub(super) level: Option<Level>,
    /// The index in `lines` of the latest exception.
    exception_index: Option<usize>,
    has_trace: bool,
    /// A Python traceback is open. Its exception follows the frames.
    expects_exception: bool,
    /// The latest line announced another stack trace, such as that of a cause.
    expects_trace: bool,
    remaining_message_lines: usize,
    /// The writer paused after the latest line, so what follows is a separate write.
    pub(super) is_stale: bool,
}

impl Record {
    /// Returns the `gate.allow` entry that matches, and counts the hit. See [`Allowlist::record_match`].
    pub fn match_allowlist<'a>(
        &self,
        allowlist: &'a Allowlist,
        is_running: impl Fn(&str) -> bool,
    ) -> Option<AllowMatch<'a>> {
        let views = if allowlist.is_empty() { Vec::new() } else { list_views(&self.raw_bytes) };
        allowlist.record_match(&views.iter().map(Vec::as_slice).collect::<Vec<_>>(), is_running)
    }

    /// Creates a record that serves only to be formatted.
    pub fn from_text(text: String) -> Self {
        Self { raw_bytes: text.into(), ..Self::default() }
    }

    /// Frees all that an excerpt does not need.
    pub fn without_parsed_lines(self) -> Self {
        Self { lines: Vec::new(), ..self }
    }

    pub(super) fn append_line(&mut self, raw_line: &[u8], line: LogLine) {
        self.raw_bytes.extend_from_slice(raw_line);
        // A level on a later line is a field of a pretty-printed object.
        if self.lines.is_empty() || (self.level.is_none() && !self.has_trace && self.exception_index.is_none()) {
            self.level = line.level;
        }
        if line.role != LineRole::Blank {
            let is_python_exception = self.expects_exception && !line.is_indented();
            let is_python_trace = line.text.starts_with("Traceback (") || line.text.starts_with("  File \"");
            self.expects_exception = is_python_trace || (self.expects_exception && !is_python_exception);
            self.expects_trace =
                line.is_continuation && line.text.trim_end().ends_with([':', '"']) && !line.is_indented();
            if line.role == LineRole::Exception || is_python_exception {
                self.exception_index = Some(self.lines.len());
            }
            self.has_trace |= line.role == LineRole::Trace;
            self.remaining_message_lines = match line.role {
                LineRole::Trace => 0,
                _ if is_python_exception => {
                    if line.text.contains(':') {
                        MAX_PYTHON_MESSAGE_LINES
                    } else {
                        0
                    }
                }
                _ => line.message_lines.max(self.remaining_message_lines.saturating_sub(1)),
            };
            self.is_stale = false;
        }
        self.lines.push(line);
    }

    /// Returns whether `line` continues this record.
    pub(super) fn accepts_line(&self, line: &LogLine) -> bool {
        let header = &self.lines[0];
        let is_full = self.raw_bytes.len() >= MAX_RECORD_BYTES || self.lines.len() >= MAX_RECORD_LINES;
        if is_full || header.json_message.is_some() || header.role == LineRole::Blank {
            return false;
        }
        if line.role != LineRole::Blank && line.stream != header.stream {
            return false;
        }
        match line.role {
            LineRole::Blank | LineRole::Continuation => true,
            LineRole::Header => self.expects_exception && starts_with_qualified_name(&line.text),
            LineRole::Exception | LineRole::Plain if self.expects_exception => true,
            // A pretty-printed payload follows the line that announces it.
            LineRole::Plain if line.text == "{" => self.lines.len() == 1 && header.text.trim_end().ends_with(':'),
            LineRole::Plain => self.remaining_message_lines > 0 && !self.is_stale && !is_separate_event(line),
            LineRole::Exception if self.has_trace => line.is_continuation || self.expects_trace,
            LineRole::Trace if self.has_trace => !starts_new_trace(line) || self.expects_trace,
            LineRole::Trace if self.exception_index.is_some() && !starts_new_trace(line) => true,
            LineRole::Exception if self.level.is_some() && is_separate_event(line) => false,
            LineRole::Trace if is_uncaught_ruby_exception(line) => {
                self.is_warning_about_failure() && self.can_own_trace()
            }
            LineRole::Exception | LineRole::Trace => self.can_own_trace(),
        }
    }

    /// A stack trace that the record does not own becomes a record without a level, which is fatal.
    fn can_own_trace(&self) -> bool {
        !self.is_stale
            && !RULES.has_match(RuleKind::Standalone, self.lines[0].text.as_bytes())
            && (self.level.is_none_or(|level| level >= Level::Warning) || self.mentions_failure())
    }

    /// Call it after each line. If that was a program's entry point as the first frame of a Python
    /// traceback, nothing caught the exception, and the traceback is returned as a record of its own.
    pub(super) fn split_uncaught_trace(&mut self) -> Option<Self> {
        let [_, .., opening, frame] = &self.lines[..] else { return None };
        let is_uncaught = self.level.is_some()
            && self.exception_index.is_none()
            && opening.text.starts_with("Traceback (")
            && RULES.has_match(RuleKind::EntryPoint, frame.text.as_bytes());
        if !is_uncaught || self.is_warning_about_failure() {
            return None;
        }
        let Self { raw_bytes, lines, .. } = std::mem::take(self);
        let header_line_count = lines.len() - 2;
        let mut trace = Self::default();
        for (index, (raw_line, line)) in raw_bytes.split_inclusive(|byte| *byte == b'\n').zip(lines).enumerate() {
            if index < header_line_count { &mut *self } else { &mut trace }.append_line(raw_line, line);
        }
        Some(trace)
    }

    pub(super) fn get_last_exception(&self) -> Option<&LogLine> {
        self.lines.get(self.exception_index?)
    }

    fn is_warning_about_failure(&self) -> bool {
        self.level == Some(Level::Warning) && self.mentions_failure()
    }

    fn mentions_failure(&self) -> bool {
        let mut message_lines = self.lines.iter().take_while(|line| line.role != LineRole::Trace);
        message_lines
            .any(|line| RULES.failure_mention.get_regex().is_match(&blank_data(line.text.as_bytes(), self.level)))
    }
}

/// Returns the forms of a record that `gate.patterns` and `gate.allow` see: readable with JSON
/// escapes decoded, readable, and raw.
pub(super) fn list_views(raw_bytes: &[u8]) -> Vec<Vec<u8>> {
    let raw_bytes = raw_bytes.strip_suffix(b"\n").unwrap_or(raw_bytes);
    let readable = to_readable_text(raw_bytes);
    let decoded = decode_json_escapes(&readable);
    let mut views = [decoded.as_bytes(), readable.as_bytes(), raw_bytes].map(<[u8]>::to_vec).to_vec();
    views.dedup();
    views
}

/// Unlike a frame, these lines open a stack trace.
fn starts_new_trace(line: &LogLine) -> bool {
    is_uncaught_ruby_exception(line) || line.text.starts_with("Traceback (") || line.text.starts_with("** (")
}

/// Ruby prints it as `main.rb:1:in 'load': message (Class)`.
fn is_uncaught_ruby_exception(line: &LogLine) -> bool {
    !line.is_indented() && line.text.contains("': ") && line.text.ends_with(')')
}

/// Recognises `module.Exception: message` when the message has a level in it.
fn starts_with_qualified_name(text: &str) -> bool {
    let name = text.split_once(": ").map_or("", |(name, _)| name);
    let is_identifier = name.chars().all(|character| character.is_alphanumeric() || matches!(character, '.' | '_'));
    is_identifier && name.contains(char::is_lowercase) && name.contains(char::is_uppercase)
}

/// Such a line is not part of a preceding message, so an `allow` entry for that must not cover it.
fn is_separate_event(line: &LogLine) -> bool {
    let text = line.text.as_bytes();
    let is_event_rule = |rule: &&Rule| {
        matches!(rule.kind, RuleKind::Crash | RuleKind::Standalone)
            || (rule.kind == RuleKind::Token && line.role == LineRole::Plain)
    };
    RULES.select_candidate_rules(text).into_iter().filter(is_event_rule).any(|rule| rule.is_match(text))
}
