//! Patterns over whole path segments.

use std::borrow::Cow;
use std::str::FromStr;

use percent_encoding::percent_decode_str;
use tapgate_diagnostics::Diagnostic;

use crate::error_codes::INVALID_PATH_PATTERN;

/// `*` matches within one segment that is not empty, and `**` matches any number of segments.
#[derive(Debug, Clone, PartialEq)]
pub struct PathPattern {
    pub segments: Vec<Vec<u8>>,
}

impl FromStr for PathPattern {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let create_error = |message: String, help: &str| Diagnostic::new(INVALID_PATH_PATTERN, message).with_help(help);
        let Some(path) = text.strip_prefix('/') else {
            return Err(create_error(format!("`{text}` does not start with a slash"), &format!("write \"/{text}\"")));
        };
        if text.contains(['?', '#', '{', '[', ';', '\\']) || text.contains("//") || text.to_lowercase().contains("%2a")
        {
            return Err(create_error(format!("`{text}` can match no path"), "the only wildcards are `*` and `**`"));
        }
        let parse_segment = |segment: &str| match segment {
            "." | ".." => Err(create_error(format!("`{text}` has a dot segment"), "write the normalized path")),
            _ if segment != "**" && segment.contains("**") => {
                Err(create_error(format!("in `{text}`, `**` must be a whole segment"), "write it like \"/tenants/**\""))
            }
            _ => Ok(percent_decode_str(segment).collect()),
        };
        Ok(Self { segments: path.split('/').map(parse_segment).collect::<Result<_, _>>()? })
    }
}

impl PathPattern {
    /// `path` holds decoded segments. If it is empty, it is matched as `/`.
    pub fn matches_path(&self, path: &[Cow<'_, [u8]>]) -> bool {
        let root = [Cow::Borrowed(&[][..])];
        let path = if path.is_empty() { &root } else { path };
        let matches_segment = |pattern: &Vec<u8>, segment: &Cow<'_, [u8]>| {
            pattern.is_empty() == segment.is_empty()
                && matches_wildcard(pattern, segment, |byte| *byte == b'*', |expected, actual| expected == actual)
        };
        matches_wildcard(&self.segments, path, |pattern| pattern == b"**", matches_segment)
    }
}

/// Matches `items` against a `pattern` in which a wildcard matches any number of items. The worst case is quadratic.
pub fn matches_wildcard<P, T>(
    pattern: &[P],
    items: &[T],
    is_wildcard: impl Fn(&P) -> bool,
    matches_item: impl Fn(&P, &T) -> bool,
) -> bool {
    let mut pattern_index = 0;
    let mut item_index = 0;
    // The pattern index after the last wildcard, and the index of the first item that it has not consumed.
    let mut backtrack_point = None;
    while item_index < items.len() {
        match (pattern.get(pattern_index), backtrack_point) {
            (Some(element), _) if is_wildcard(element) => {
                pattern_index += 1;
                backtrack_point = Some((pattern_index, item_index));
            }
            (Some(element), _) if matches_item(element, &items[item_index]) => {
                pattern_index += 1;
                item_index += 1;
            }
            (_, Some((after_wildcard, unconsumed_index))) => {
                pattern_index = after_wildcard;
                item_index = unconsumed_index + 1;
                backtrack_point = Some((pattern_index, item_index));
            }
            (_, None) => return false,
        }
    }
    pattern[pattern_index..].iter().all(is_wildcard)
}
