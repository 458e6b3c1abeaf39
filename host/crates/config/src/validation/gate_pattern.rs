//! Rejects a pattern of the gate that would silently miss its record, or allow other records.

use std::fmt::Display;
use std::sync::LazyLock;

use regex::bytes::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::ast::{self, Ast};
use regex_syntax::hir::Hir;
use tapgate_diagnostics::Diagnostic;

use crate::error_codes::INVALID_GATE_PATTERN;

static BRACKETED_WORD: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?-u)(?:^|[^\\])\[[A-Za-z]{2}[^\]]+\]"));
/// A regular expression literal of JavaScript, Ruby or Perl.
static DELIMITED_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| compile_regex(r"^/(?<body>(?:[^/\\]|\\.)+)/(?<flags>[gimsux]*)$"));
/// An alternation in the basic syntax of grep and sed.
static ESCAPED_ALTERNATION: LazyLock<Regex> = LazyLock::new(|| compile_regex(r"(?:[^\s\\])\\\|\S"));

/// Records that contain only their class. `§` represents any message.
const GENERIC_RECORDS: [&str; 12] = [
    "FATAL: §§§",
    "FATAL §§§",
    "CRITICAL: §§§",
    "CRITICAL §§§",
    "ERROR: §§§",
    "ERROR §§§",
    "[§] [fatal] [critical] [error] [FATAL] [CRITICAL] [ERROR] §§§",
    "level=fatal level=critical level=error §§§",
    r#"{"level":"fatal","level":"critical","level":"error","level":50,"level":60,"§":"§§§"}"#,
    "panic: §§§",
    "Traceback (most recent call last):\n§Error: §§§",
    "§Exception: §§§",
];

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

fn create_error(message: impl Display, help: impl Display) -> Diagnostic {
    Diagnostic::new(INVALID_GATE_PATTERN, message).with_help(help)
}

/// Validates an entry of `gate.patterns`.
pub fn validate_fatal_pattern(pattern: &str) -> Result<(), Diagnostic> {
    parse_pattern(pattern)?;
    if ESCAPED_ALTERNATION.is_match(pattern.as_bytes()) {
        let alternation = pattern.replace(r"\|", "|");
        return Err(create_error(
            "`\\|` matches a literal bar",
            format!("for either side write '{alternation}', and for a bar `[|]`"),
        ));
    }
    Ok(())
}

/// Validates the `pattern` of a `gate.allow` entry. A line that is pasted from a log has bars and
/// brackets, with which it matches far more than itself.
pub fn validate_allow_pattern(pattern: &str) -> Result<(), Diagnostic> {
    let (regex, parsed) = parse_pattern(pattern)?;
    let cause = if matches!(ast::parse::Parser::new().parse(pattern), Ok(Ast::Alternation(_))) {
        "either side of `|` would allow a line on its own; if that is meant, put it all in parentheses"
    } else if BRACKETED_WORD.is_match(pattern.as_bytes()) {
        "a word in brackets stands for any one of its letters; if that is meant, write it like `(a|b|c)`"
    } else if parsed.properties().minimum_len().is_some_and(|bytes| bytes < 2) {
        return Err(create_error("this allows nearly every line", "name the line that is expected"));
    } else if GENERIC_RECORDS.iter().any(|record| regex.is_match(record.as_bytes())) {
        return Err(create_error(
            format!("'{pattern}' allows a whole class of records, whatever their message"),
            "name the expected message or exception, as in 'FATAL.*broker unreachable'",
        ));
    } else {
        return Ok(());
    };
    Err(create_error(cause, format!("to allow exactly this text, write '{}'", regex::escape(pattern))))
}

fn parse_pattern(pattern: &str) -> Result<(Regex, Hir), Diagnostic> {
    let regex = Regex::new(pattern).map_err(|error| Diagnostic::new(INVALID_GATE_PATTERN, error))?;
    if pattern.contains(['\x08', '\x0c']) {
        return Err(create_error("between double quotes, `\\b` and `\\f` are control characters", "use single quotes"));
    }
    let ends_with_escape = |escape: &str| pattern.strip_suffix(escape).filter(|rest| !rest.ends_with('\\'));
    let without_line_ending =
        pattern.strip_suffix(['\r', '\n']).or(ends_with_escape(r"\r")).or(ends_with_escape(r"\n"));
    if let Some(rest) = without_line_ending {
        let rest = rest.trim_end_matches('\r');
        return Err(create_error(
            "the pattern ends in a CR or a newline, which is not part of a record",
            format!("write '{rest}'"),
        ));
    }
    if let Some(captures) = DELIMITED_PATTERN.captures(pattern.as_bytes()) {
        let flags = if captures["flags"].contains(&b'i') { "(?i)" } else { "" };
        let body = String::from_utf8_lossy(&captures["body"]);
        let literal = pattern.replacen('/', "[/]", 1);
        return Err(create_error(
            "a pattern takes no `/` delimiters",
            format!("write '{flags}{body}', or '{literal}' to match the slashes"),
        ));
    }
    let parsed = ParserBuilder::new()
        .utf8(false)
        .build()
        .parse(pattern)
        .map_err(|error| Diagnostic::new(INVALID_GATE_PATTERN, error))?;
    Ok((regex, parsed))
}
