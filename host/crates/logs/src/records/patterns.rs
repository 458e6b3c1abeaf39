//! The user's own fatal patterns: `gate.patterns`.

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind, Look};

pub struct UserPattern {
    pub source: String,
    /// `^` and `$` match at every line, so one search covers a block of lines.
    pub regex: Regex,
    /// It has `\A` or `\z`, which a search of a block cannot evaluate.
    pub has_text_anchor: bool,
    pub can_span_lines: bool,
}

impl UserPattern {
    /// Panics if `source` has not passed registry validation, which compiles it too.
    pub fn new(source: &str) -> Self {
        // A pasted line matches itself, whatever brackets it has.
        let alternation = format!("{}|{source}", regex::escape(source));
        let regex = RegexBuilder::new(&alternation).multi_line(true).crlf(true).build().expect("a validated pattern");
        let mut parser = regex_syntax::ParserBuilder::new().utf8(false).multi_line(true).build();
        let parsed = parser.parse(source).expect("a validated pattern");
        let looks = parsed.properties().look_set();
        Self {
            source: source.into(),
            regex,
            has_text_anchor: looks.contains(Look::Start) || looks.contains(Look::End),
            can_span_lines: can_match_newline(&parsed),
        }
    }
}

fn can_match_newline(pattern: &Hir) -> bool {
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().any(|range| (range.start()..=range.end()).contains(&'\n'))
        }
        HirKind::Class(Class::Bytes(class)) => class.iter().any(|range| (range.start()..=range.end()).contains(&b'\n')),
        other => other.subs().iter().any(can_match_newline),
    }
}
