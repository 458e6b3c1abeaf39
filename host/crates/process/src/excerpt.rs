//! Formats the last lines of a process's output for an error message.

use std::collections::HashMap;

use tapgate_redaction::{MAX_ENCODED_SECRET_BYTES, Redactor, strip_control_sequences};

/// Much more output is retained than shown, so that a secret which extends into the shown part is complete.
pub(crate) const RETAINED_BYTES: usize = MAX_EXCERPT_BYTES + MAX_ENCODED_SECRET_BYTES;
const MAX_EXCERPT_BYTES: usize = 4 << 10;
const MAX_EXCERPT_LINES: usize = 20;
/// Fewer similar lines, such as those of a stack trace, are all shown.
const MIN_COLLAPSED_LINES: usize = 5;

/// Returns the last lines of `output` under `title`, to append to a message. It is empty if there are none.
pub(crate) fn format_excerpt(title: &str, output: &[u8], redactor: &Redactor) -> String {
    // It is redacted before it is truncated, and here, because a scenario may receive it in an error.
    // The first pass finds a secret that contains a control sequence, and the second one that such a sequence splits.
    let output = redactor.redact(output);
    let output = strip_control_sequences(&output);
    let text = redactor.redact_text(&String::from_utf8_lossy(&output)).into_owned();
    let (omitted, tail) = text.split_at(text.floor_char_boundary(text.len().saturating_sub(MAX_EXCERPT_BYTES)));
    let tail = tail.trim_end();
    let complete_lines = tail.split_once('\n').filter(|_| !omitted.is_empty()).map_or(tail, |(_, lines)| lines);
    let lines = collapse_similar_lines(complete_lines);
    match &lines[lines.len().saturating_sub(MAX_EXCERPT_LINES)..] {
        [] => String::new(),
        last_lines => format!("\n{title}:\n  {}", last_lines.join("\n  ")),
    }
}

/// Keeps only the last of many lines that differ only in timestamps and ids, such as those of health requests.
fn collapse_similar_lines(text: &str) -> Vec<String> {
    let mut indices_by_template: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, line) in text.lines().enumerate() {
        indices_by_template.entry(extract_template(line)).or_default().push(index);
    }
    let format_line = |(index, line): (usize, &str)| {
        let template = extract_template(line);
        let indices = &indices_by_template[&template];
        if indices.len() < MIN_COLLAPSED_LINES || template.is_empty() {
            return Some(line.into());
        }
        (indices.last() == Some(&index)).then(|| format!("{line}  (and {} like it)", indices.len() - 1))
    };
    text.lines().enumerate().filter_map(format_line).collect()
}

/// Returns the words of `line` that have no digit.
fn extract_template(line: &str) -> String {
    let words = line.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.contains(|character: char| character.is_ascii_digit())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn excerpt_is_redacted_and_collapses_similar_lines() {
        let requests: String = (1..=5).map(|index| format!("GET /up id={index}\n")).collect();
        let output = format!("\x1b[31mpassword=hunter2\x1b[0m\n{requests}");
        let excerpt = format_excerpt("stderr", output.as_bytes(), &Redactor::default());
        assert_eq!(excerpt, "\nstderr:\n  password=[masked]\n  GET /up id=5  (and 4 like it)");
    }

    #[test]
    fn secret_that_contains_a_control_sequence_is_redacted() {
        let mut redactor = Redactor::default();
        redactor.add_secret("key", "Zq7w\x1b[1m9Kx2", "placeholder0000".into()).unwrap();
        assert_eq!(format_excerpt("stderr", b"got Zq7w\x1b[1m9Kx2", &redactor), "\nstderr:\n  got [secret:key]");
    }

    #[test]
    fn excerpt_omits_a_truncated_first_line_and_blank_output() {
        let output = format!("{}\nlast line\n", "x".repeat(MAX_EXCERPT_BYTES));
        assert_eq!(format_excerpt("stderr", output.as_bytes(), &Redactor::default()), "\nstderr:\n  last line");
        assert_eq!(format_excerpt("stderr", b" \n", &Redactor::default()), "");
    }
}
