//! Formats a record for a report: redacted, bounded, and with its exception's type and message.

use std::sync::LazyLock;

use regex::Regex;
use tapgate_redaction::Redactor;

use crate::records::{LineRole, LogLine, Record};
use crate::text::{decode_json_escapes, drop_first_word, drop_last_word, to_readable_text};

const MAX_EXCERPT_LINES: usize = 24;
/// With the omission notes, an excerpt stays within the 4 KiB of a TAP diagnostic value.
const MAX_EXCERPT_BYTES: usize = 3_200;
/// The limit for each line of a record that has many.
const MIN_LINE_BYTES: usize = 600;
/// The same for the first line, which has all the fields of a structured record.
const MIN_FIRST_LINE_BYTES: usize = 1_400;
/// The number of bytes kept before a match in a line that is too long.
const LEADING_CONTEXT_BYTES: usize = 40;

static EXCEPTION_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:[\w.]*(?:Error|Exception)\b)").expect("a valid pattern"));
/// The fields of a structured record that describe its failure.
static MESSAGE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u:"(?:msg|message|event|err|error|exception|type)" ?: ?"|\b(?:msg|err|error)=)"#)
        .expect("a valid pattern")
});
const MAX_MESSAGE_KEYS: usize = 6;

/// `matched_text` is the part of the record that decided its class.
pub fn format_excerpt(record: &Record, matched_text: &str, redactor: &Redactor) -> String {
    let mut raw_bytes = record.raw_bytes.trim_ascii_end();
    if record.is_start_cut && redactor.has_secrets() {
        raw_bytes = drop_first_word(raw_bytes);
    }
    if record.is_end_cut && redactor.has_secrets() {
        raw_bytes = drop_last_word(raw_bytes);
    }
    // Decoding can both join a secret and alter one, so the text is redacted before and after it.
    let redacted = redactor.redact(raw_bytes);
    let readable = to_readable_text(&redacted);
    let readable = redactor.redact_text(&readable);
    let decode_line = |line| match decode_json_escapes(line) {
        decoded if decoded.contains('\n') || line.contains("\\u") => decoded,
        _ => line.into(),
    };
    let decoded: Vec<_> = readable.lines().map(decode_line).collect();
    abridge_lines(&redactor.redact_text(&decoded.join("\n")), matched_text.lines().next().unwrap_or_default().trim())
}

fn abridge_lines(text: &str, matched_text: &str) -> String {
    let lines: Vec<&str> = text.lines().collect();
    if lines.len() <= MAX_EXCERPT_LINES && text.len() <= MAX_EXCERPT_BYTES {
        return text.into();
    }
    let max_line_bytes = MIN_LINE_BYTES.max(MAX_EXCERPT_BYTES / lines.len());
    let mut selected_lines: Vec<Option<String>> = vec![None; lines.len()];
    let mut line_count = 0;
    let mut byte_count = 0;
    for index in rank_lines(&lines, matched_text) {
        if selected_lines[index].is_none() {
            let line = abridge_line(
                lines[index],
                matched_text,
                max_line_bytes.max(if index == 0 { MIN_FIRST_LINE_BYTES } else { 0 }),
            );
            line_count += 1;
            byte_count += line.len();
            if line_count > MAX_EXCERPT_LINES || (byte_count > MAX_EXCERPT_BYTES && line_count > 1) {
                break;
            }
            selected_lines[index] = Some(line);
        }
    }
    let format_run = |run: &[Option<String>]| match run {
        [Some(line)] => line.clone(),
        omitted => format!("… ({})", tapgate_events::format_count(omitted.len() as u64, "more line")),
    };
    selected_lines
        .chunk_by(|left, right| left.is_none() && right.is_none())
        .map(format_run)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Returns the indices of `lines`, the most informative first. An index may repeat.
fn rank_lines(lines: &[&str], matched_text: &str) -> Vec<usize> {
    let is_message = |index: &usize| {
        let line = LogLine::parse_line(lines[*index].as_bytes());
        match line.role {
            LineRole::Exception | LineRole::Header | LineRole::Plain => true,
            LineRole::Continuation => {
                line.text.contains(": ") && (!line.is_indented() || EXCEPTION_NAME.is_match(&line.text))
            }
            LineRole::Blank | LineRole::Trace => false,
        }
    };
    let message_indices: Vec<usize> = (1..lines.len()).filter(is_message).collect();
    let exception_indices = message_indices.iter().filter(|index| EXCEPTION_NAME.is_match(lines[**index]));

    let mut indices = vec![0];
    indices.extend(exception_indices.clone().next_back());
    indices.extend(message_indices.last());
    indices.extend(message_indices.first());
    indices.extend(lines.iter().position(|line| line.contains(matched_text)));
    indices.extend(exception_indices);
    indices.extend(message_indices.iter().take(MAX_EXCERPT_LINES / 2));
    // Python prints the innermost frame last, and other languages print it first.
    if lines.iter().any(|line| line.contains("(most recent call last)")) {
        indices.extend((0..lines.len()).rev());
    } else {
        indices.extend(0..lines.len());
    }
    indices
}

/// Keeps the start of `line`, and the text around `matched_text`, an exception's name and each message field.
fn abridge_line(line: &str, matched_text: &str, max_bytes: usize) -> String {
    if line.len() <= max_bytes {
        return line.into();
    }
    let exception_offset = EXCEPTION_NAME.find(line).map(|found| found.start());
    let mut offsets: Vec<usize> = [Some(0), line.find(matched_text), exception_offset].into_iter().flatten().collect();
    offsets.extend(MESSAGE_KEY.find_iter(line).take(MAX_MESSAGE_KEYS).map(|key| key.start() + LEADING_CONTEXT_BYTES));
    offsets.sort_unstable();
    offsets.dedup();
    let mut abridged = String::new();
    let mut end = 0;
    for offset in &offsets {
        let start = line.floor_char_boundary(offset.saturating_sub(LEADING_CONTEXT_BYTES)).max(end);
        if start > end {
            abridged.push('…');
        }
        end = line.floor_char_boundary(start + max_bytes / offsets.len());
        abridged.push_str(&line[start..end]);
    }
    if end < line.len() {
        abridged.push('…');
    }
    abridged
}
