//! Escaping of untrusted text from scenarios, responses and logs, so that no terminal, CI runner or
//! parser interprets it as syntax.

use std::borrow::Cow;
use std::fmt::Write;

/// Returns whether `character` can move a terminal's cursor, reorder or break a line, or is invalid in XML.
fn is_unprintable(character: char) -> bool {
    (character.is_control() && character != '\t')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn contains_log_command(text: &str) -> bool {
    text.contains('#') && text.match_indices('[').any(|(offset, _)| ends_with_command_prefix(&text[..offset]))
}

/// Whether a `[` after `text` would open a CI runner's log command, which takes effect anywhere in
/// a line: `##[` on GitHub, `##vso[` on Azure, `##teamcity[` on TeamCity, `##octopus[` and the like.
fn ends_with_command_prefix(text: &str) -> bool {
    text.trim_end_matches(|character: char| character.is_ascii_alphabetic()).ends_with("##")
}

/// Returns `text` as one line, with unprintable characters and log commands escaped. The result is
/// safe after any prefix that is not blank.
pub fn escape_line(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) && !contains_log_command(text) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match character {
            '[' if ends_with_command_prefix(&escaped) => escaped.push_str("\\["),
            _ if is_unprintable(character) => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped.into()
}

/// Escapes each line of `text` and puts `prefix` before it. If `prefix` is blank, a line that starts
/// with `::` gets a backslash, because GitHub Actions would execute it as a workflow command.
pub fn escape_lines(prefix: &str, text: &str) -> String {
    let mut escaped = String::new();
    for line in text.lines() {
        let backslash = if line.trim_start().starts_with("::") && prefix.trim().is_empty() { "\\" } else { "" };
        let _ = writeln!(escaped, "{prefix}{backslash}{}", escape_line(line));
    }
    escaped
}

/// Replaces each tab with four spaces, so that a stack trace keeps its indentation in formats that escape tabs.
pub fn expand_tabs(text: &str) -> String {
    text.replace('\t', "    ")
}

/// Escapes the description of a TAP test point, or the reason of a directive.
pub fn escape_tap(text: &str) -> Cow<'_, str> {
    let line = escape_line(text);
    if line.contains(['\\', '#']) { line.replace('\\', "\\\\").replace('#', "\\#").into() } else { line }
}

/// Encodes `text` losslessly as a JSON string, which is also a valid YAML scalar.
pub fn quote_json_string(text: &str) -> String {
    let json = serde_json::to_string(text).expect("a string is serializable");
    escape_json_line(&json).into_owned()
}

/// Returns JSON with the same value as `json`, in which unprintable characters and log commands are `\u` escapes.
pub fn escape_json_line(json: &str) -> Cow<'_, str> {
    if !json.contains(is_unprintable) && !contains_log_command(json) {
        return json.into();
    }
    let mut escaped = String::new();
    for character in json.chars() {
        if is_unprintable(character) || character == '#' {
            let _ = write!(escaped, "\\u{:04x}", character as u32);
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Escapes `text` for a text node or a double-quoted attribute of XML or HTML. The result has no line break.
pub fn escape_markup(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '"' => escaped.push_str("&quot;"),
            '[' if ends_with_command_prefix(&escaped) => escaped.push_str("&#91;"),
            '\n' => escaped.push_str("&#10;"),
            _ if is_unprintable(character) => escaped.extend(character.escape_default()),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_control_characters_and_log_commands() {
        assert_eq!(escape_line("a\u{1b}[m\n##vso[x] #[y]"), r"a\u{1b}[m\n##vso\[x] #[y]");
        assert_eq!(escape_tap("a # SKIP \\"), r"a \# SKIP \\");
        assert_eq!(escape_markup("<a>&\"\n##["), "&lt;a&gt;&amp;&quot;&#10;##&#91;");
    }

    #[test]
    fn escapes_a_workflow_command_only_after_a_blank_prefix() {
        assert_eq!(escape_lines("  ", "::error\nb"), "  \\::error\n  b\n");
        assert_eq!(escape_lines("# ", "::error"), "# ::error\n");
    }

    #[test]
    fn quoting_is_lossless() {
        let text = "##[error]\u{202e}\u{85}\"\n";
        let json = quote_json_string(text);
        assert!(json.is_ascii() && !json.contains("##["), "{json}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), text);
    }
}
