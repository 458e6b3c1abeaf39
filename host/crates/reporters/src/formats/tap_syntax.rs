//! The syntax that `run.tap` and `scenario.tap` share. `prove` parses only a subset of YAML and fails a
//! stream that contains anything else, so the diagnostic blocks are written in that subset.

use std::fmt::{Display, Write};

use tapgate_diagnostics::escape::{escape_lines, quote_json_string};
use tapgate_events::Failure;
use tapgate_redaction::truncate_with_byte_count;

pub const VERSION_LINE: &str = "TAP version 13\n";
/// The regular expressions of Perl's TAP parser fail on a much longer quoted value.
const MAX_VALUE_BYTES: usize = 4 << 10;

/// Returns each line of `text` as a TAP comment.
pub fn format_comment(text: &str) -> String {
    escape_lines("# ", text)
}

/// The YAML diagnostic block under a test point.
pub struct YamlBlock {
    text: String,
    indent: usize,
    /// Whether the next key is the first of a list item.
    is_item_start: bool,
}

impl YamlBlock {
    pub fn new() -> Self {
        Self { text: "  ---\n".into(), indent: 2, is_item_start: false }
    }

    /// `value` is not escaped, so it must be a number or a fixed keyword.
    pub fn add_raw(&mut self, key: &str, value: impl Display) {
        let marker = if std::mem::take(&mut self.is_item_start) { "- " } else { "" };
        let _ = writeln!(self.text, "{marker:>0$}{key}: {value}", self.indent);
    }

    pub fn add_quoted(&mut self, key: &str, value: &str) {
        self.add_raw(key, quote_json_string(&truncate_value(value)));
    }

    /// Writes a multi-line `value` as a block scalar, and any other as a quoted string.
    pub fn add_text(&mut self, key: &str, value: &str) {
        // A block scalar takes its indentation from its first line, so that line cannot start with whitespace.
        if value.lines().nth(1).is_none() || value.starts_with(char::is_whitespace) {
            return self.add_quoted(key, value);
        }
        self.add_raw(key, '|');
        self.text += &escape_lines(&" ".repeat(self.indent + 2), truncate_value(value).trim_end());
    }

    pub fn add_optional_text(&mut self, key: &str, value: Option<&str>) {
        if let Some(value) = value {
            self.add_text(key, value);
        }
    }

    /// Writes nothing if `items` is empty. The first value that `add_item` writes must be on one line.
    pub fn add_list<T>(&mut self, key: &str, items: impl Iterator<Item = T>, add_item: impl Fn(&mut Self, T)) {
        let mut items = items.peekable();
        if items.peek().is_some() {
            let _ = writeln!(self.text, "{:1$}{key}:", "", self.indent);
        }
        self.indent += 4;
        for item in items {
            self.is_item_start = true;
            add_item(self, item);
        }
        self.indent -= 4;
    }

    /// Writes `failure` without its HTTP exchange.
    pub fn add_failure_summary(&mut self, failure: &Failure, steps: &[String]) {
        self.add_quoted("message", &failure.name);
        self.add_raw("cause", serde_json::json!(failure.cause).as_str().unwrap_or_default());
        if !steps.is_empty() {
            self.add_quoted("step", &steps.join(" > "));
        }
        if let Some(position) = &failure.at {
            self.add_quoted("at", &position.to_string());
        }
        self.add_optional_text("reason", failure.message.as_deref());
        if let Some(expected) = &failure.expected {
            self.add_quoted("expected", expected);
        }
        if let Some(actual) = &failure.actual {
            self.add_quoted("actual", actual);
        }
        self.add_optional_text("diff", failure.diff.as_deref());
    }

    /// `format_http_message` returns the part of a request or a response that the report includes.
    pub fn add_failure(&mut self, failure: &Failure, steps: &[String], format_http_message: fn(&str) -> String) {
        self.add_failure_summary(failure, steps);
        if let Some(exchange) = &failure.exchange {
            self.add_text("request", &format_http_message(&exchange.request));
            self.add_text("response", &format_http_message(&exchange.response));
            self.add_text("curl", &exchange.curl);
        }
    }

    pub fn into_string(self) -> String {
        self.text + "  ...\n"
    }
}

fn truncate_value(value: &str) -> String {
    let mut value = value.to_owned();
    truncate_with_byte_count(&mut value, MAX_VALUE_BYTES);
    value
}
