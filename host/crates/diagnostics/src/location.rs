//! A position in a source file, with the line that is shown for it.

use std::fmt;
use std::ops::Range;

/// The context that is kept on each side of the span. A minified file can be a single line.
const MAX_CONTEXT_BYTES: usize = 200;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceLocation {
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    pub(crate) excerpt: String,
    /// A byte range of `excerpt`.
    pub(crate) span: Range<usize>,
}

impl SourceLocation {
    /// Locates the byte range `span` of `source`. A span that covers several lines ends with its first line.
    pub fn from_span(path: impl fmt::Display, source: &str, span: Range<usize>) -> Self {
        let text = source.trim_start_matches('\u{feff}');
        let to_text_offset = |offset: usize| text.floor_char_boundary(offset.saturating_sub(source.len() - text.len()));
        let start = to_text_offset(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let excerpt_start = text.floor_char_boundary(start.saturating_sub(MAX_CONTEXT_BYTES)).max(line_start);
        let excerpt_end = text.floor_char_boundary(start + MAX_CONTEXT_BYTES).min(line_end);
        let end = to_text_offset(span.end).clamp(start, excerpt_end);
        Self {
            path: path.to_string(),
            line: text[..line_start].matches('\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            excerpt: text[excerpt_start..excerpt_end].to_owned(),
            span: start - excerpt_start..end - excerpt_start,
        }
    }

    /// Locates the character at `line` and `column` of `source`, both counted from 1.
    pub fn from_position(path: impl fmt::Display, source: &str, line: usize, column: usize) -> Self {
        let text = source.trim_start_matches('\u{feff}');
        let line_start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let line_text = text[line_start..].lines().next().unwrap_or_default();
        let offset = line_text.char_indices().nth(column.saturating_sub(1)).map_or(line_text.len(), |(index, _)| index);
        Self::from_span(path, text, line_start + offset..line_start + offset)
    }
}

impl fmt::Display for SourceLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", self.path, self.line, self.column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_columns_in_characters_after_a_byte_order_mark() {
        let source = "\u{feff}é = 1\r\nb = 2\r\n";
        let location = SourceLocation::from_span("a.toml", source, source.find('1').unwrap()..source.len());
        assert_eq!(location.to_string(), "a.toml:1:5");
        assert_eq!(location.excerpt, "é = 1");
        assert_eq!(&location.excerpt[location.span], "1");
        assert_eq!(SourceLocation::from_position("a.toml", source, 2, 5).to_string(), "a.toml:2:5");
    }

    #[test]
    fn bounds_the_excerpt_of_a_long_line() {
        let source = "é".repeat(100_000);
        let location = SourceLocation::from_span("a.js", &source, 50_001..usize::MAX);
        assert_eq!(location.column, 25_001);
        assert_eq!(location.excerpt.len(), 2 * MAX_CONTEXT_BYTES);
    }
}
