//! Finds secrets in the output of `xxd`, `hexdump -C` and similar tools.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::wrapped::FragmentIndex;

/// Sixteen bytes. Any further digits belong to the text column.
const MAX_ROW_DIGITS: usize = 32;

/// The row's offset, the groups of digits, and the text column up to a raw or escaped line break.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    let offset = "(?:00[0-9a-f]{4,5}0:?|0x[0-9a-f]{3}0:)";
    let group = "[0-9a-f]{2}(?:[0-9a-f]{2})?";
    let pattern = format!(r"(?i-u){offset} {{1,2}}((?:{group} {{1,2}})*{group})\b(?:[^\r\n\\]|\\+[^rn\\\r\n])*");
    Regex::new(&pattern).expect("the pattern is valid")
});

struct Row {
    /// The digits and the text column, in the searched text.
    range: Range<usize>,
    /// The offset after its last digit, among the digits of all rows.
    digits_end: usize,
}

/// Returns each row of a dump in `text` that shows a part of a secret, with the index of that secret.
pub(crate) fn find_secret_rows(fragment_index: &FragmentIndex, text: &[u8]) -> Vec<(Range<usize>, usize)> {
    let mut digits = Vec::new();
    let mut rows = Vec::new();
    for captures in ROW.captures_iter(text) {
        let groups = captures.get(1).expect("the group is not optional");
        digits.extend(groups.as_bytes().iter().filter(|byte| **byte != b' ').take(MAX_ROW_DIGITS));
        rows.push(Row { range: groups.start()..captures.get_match().end(), digits_end: digits.len() });
    }
    let mut secret_rows = Vec::new();
    for (fragment, secret_index) in fragment_index.find_fragments(&digits) {
        let first_index = rows.partition_point(|row| row.digits_end <= fragment.start);
        let last_index = rows.partition_point(|row| row.digits_end < fragment.end);
        secret_rows.extend(rows[first_index..=last_index].iter().map(|row| (row.range.clone(), secret_index)));
    }
    secret_rows
}
