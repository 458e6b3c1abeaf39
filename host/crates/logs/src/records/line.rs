//! Parses one line: its envelope, its level and its role in a record.

use serde_json::{Map, Value};

use super::level::Level;
use super::level_detection;
use super::rules::{RULES, Rule, RuleKind};
use crate::text::{decode_json_escapes, to_readable_text};

/// The fields in which JSON loggers put the message.
const MESSAGE_KEYS: [&str; 10] =
    ["msg", "message", "Message", "@m", "@mt", "event", "log", "body", "short_message", "text"];
/// For example, Compose's prefix, then a timestamp, then a request tag.
const MAX_ENVELOPE_DEPTH: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineRole {
    Blank,
    /// It has a level or is JSON, so it starts a record.
    Header,
    /// The type and message of an exception.
    Exception,
    /// Part of a stack trace.
    Trace,
    /// An indented line, or one that a `continuation` rule matches.
    Continuation,
    Plain,
}

#[derive(Debug, Clone)]
pub struct LogLine {
    /// The writer, as the envelope identifies it.
    pub stream: String,
    /// The readable line without its envelope and its newline, with JSON escapes decoded.
    pub text: String,
    pub role: LineRole,
    pub level: Option<Level>,
    /// The message of a JSON record, which is empty if it has none. `None` for a line of text.
    pub json_message: Option<String>,
    /// It is indented or matches a `continuation` rule, whatever its role.
    pub is_continuation: bool,
    /// The number of following plain lines that may be part of its message.
    pub message_lines: usize,
}

impl LogLine {
    pub fn parse_line(raw_line: &[u8]) -> Self {
        let (stream, body) = remove_envelopes(to_readable_text(raw_line).trim_end_matches(['\n', '\r']));
        let text = decode_json_escapes(&body).into_owned();
        let role = LineRole::Plain;
        let mut line =
            Self { stream, text, role, level: None, json_message: None, is_continuation: false, message_lines: 0 };
        if body.contains('\r') {
            // A carriage return separates the lines of an old Mac file, and a progress bar from what follows it.
            line.level = body.split('\r').filter_map(|part| Self::parse_line(part.as_bytes()).level).max();
            line.role = if line.level.is_some() { LineRole::Header } else { LineRole::Plain };
            line.text = line.text.replace('\r', "\n");
            // The stack trace among these lines may belong to none that has a level.
            line.level = line.level.filter(|level| *level >= Level::Error);
        } else if line.text.trim().is_empty() {
            line.role = LineRole::Blank;
        } else if let Some(fields) = parse_json_record(&body) {
            line.role = LineRole::Header;
            line.level = level_detection::find_json_level(&fields)
                .or_else(|| level_detection::find_highest_nested_level(&line.text));
            line.json_message = Some(find_message(&fields).unwrap_or_default().into());
        } else {
            line.parse_text();
        }
        line
    }

    pub fn is_indented(&self) -> bool {
        self.text.starts_with([' ', '\t'])
    }

    fn parse_text(&mut self) {
        let first_line = self.text.lines().next().unwrap_or_default().as_bytes();
        let candidate_rules = RULES.select_candidate_rules(first_line);
        let has_message =
            |rule: &&Rule| rule.message_lines > 0 && rule.kind == RuleKind::Crash && rule.is_match(first_line);
        self.message_lines = candidate_rules.iter().copied().find(has_message).map_or(0, |rule| rule.message_lines);

        let matches_continuation_rule = RULES.has_match(RuleKind::Continuation, first_line);
        self.is_continuation = matches_continuation_rule || self.is_indented();
        if let Some(rule) = RULES.select_rules(RuleKind::Exception).find(|rule| rule.is_match(first_line)) {
            self.role = LineRole::Exception;
            self.message_lines = rule.message_lines;
            return;
        }

        let level_match = level_detection::find_text_level(&self.text).filter(|_| !matches_continuation_rule);
        // In an indented line, a level after other words or in a field is source code or a nested value.
        let header_match = level_match.filter(|found| {
            let prefix = &self.text.as_bytes()[..found.offset];
            !self.is_indented() || !(found.is_field || prefix.iter().any(u8::is_ascii_alphabetic))
        });
        self.level = header_match.or(level_match.filter(|found| found.is_field)).map(|found| found.level);
        if header_match.is_some() {
            self.role = LineRole::Header;
            self.is_continuation = false;
        } else if candidate_rules.iter().any(|rule| rule.kind == RuleKind::Trace && rule.is_match(first_line)) {
            self.role = LineRole::Trace;
        } else if self.is_continuation {
            self.role = LineRole::Continuation;
        }
    }
}

/// Returns the stream that the envelopes identify, and the line inside them.
fn remove_envelopes(line: &str) -> (String, String) {
    let mut stream = String::new();
    let mut body = line.to_owned();
    for _ in 0..MAX_ENVELOPE_DEPTH {
        let Some((inner_stream, inner_body)) = remove_prefix_envelope(&body).or_else(|| remove_json_envelope(&body))
        else {
            break;
        };
        stream.push_str(&inner_stream);
        body = inner_body;
    }
    (stream, body)
}

fn remove_prefix_envelope(line: &str) -> Option<(String, String)> {
    let rule = RULES.select_rules(RuleKind::Envelope).find(|rule| rule.is_match(line.as_bytes()))?;
    let captures = rule.select_regex(line.as_bytes())?.captures(line.as_bytes())?;
    let stream = captures.name("stream").map_or(&b""[..], |group| group.as_bytes());
    // `fatal | disk full` has a level where Compose has a service name.
    if RULES.parse_level_name(stream).is_some_and(|level| level >= Level::Warning) {
        return None;
    }
    Some((String::from_utf8_lossy(stream).into(), line.get(captures.get_match().end()..)?.into()))
}

/// Unwraps Docker's `json-file` format, and a line that journald captured from standard output.
fn remove_json_envelope(line: &str) -> Option<(String, String)> {
    if !line.starts_with('{') || !(line.contains("\"stream\"") || line.contains("\"MESSAGE\"")) {
        return None;
    }
    let fields: Map<String, Value> = serde_json::from_str(line).ok()?;
    let get_text = |key: &str| fields.get(key)?.as_str();
    let (stream, body) = match get_text("MESSAGE") {
        Some(message) => (get_text("_PID").unwrap_or_default(), message),
        None => (get_text("stream")?, get_text("log")?),
    };
    let has_own_level = level_detection::find_json_level(&fields).is_some();
    (!has_own_level).then(|| (stream.into(), to_readable_text(body.as_bytes()).trim_end_matches(['\n', '\r']).into()))
}

/// Parses a JSON object that ends the line, unless the text before it has a level or is indented.
fn parse_json_record(line: &str) -> Option<Map<String, Value>> {
    let (prefix, json) = line.split_at(line.find('{')?);
    if prefix.starts_with([' ', '\t']) {
        return None;
    }
    let fields = serde_json::from_str(json).ok()?;
    let is_payload =
        || level_detection::find_text_level(prefix).is_some() || level_detection::find_json_level(&fields).is_none();
    (prefix.is_empty() || !is_payload()).then_some(fields)
}

fn find_message(fields: &Map<String, Value>) -> Option<&str> {
    let top_level_message = MESSAGE_KEYS.iter().find_map(|key| fields.get(*key)?.as_str());
    // tracing-subscriber nests it.
    top_level_message.or_else(|| fields.get("fields")?.get("message")?.as_str())
}
