//! Finds an encoded secret whose lines are separated by other text, such as a log prefix, or appear alone.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use indexmap::IndexMap;
use memchr::{memchr, memchr_iter, memmem};

/// The number of digits in one key of a [`FragmentIndex`].
const GRAM_LENGTH: usize = 8;
/// A shorter run of digits may equal a part of a secret by chance.
const MIN_FRAGMENT_LENGTH: usize = 2 * GRAM_LENGTH;
/// The shortest first or last line that is found without its neighbours. A hexadecimal digit has fewer bits.
const BASE64_EDGE_LENGTH: usize = 6;
const HEX_EDGE_LENGTH: usize = 8;
const FILTER_BITS_PER_GRAM: usize = 64;
/// The most text that may follow the digits on one line, and that may precede them on the next.
const MAX_GAP_BYTES: usize = 1024;

/// An index of every substring of [`GRAM_LENGTH`] digits of the encoded secrets.
///
/// A fragment contains such a substring at any alignment, so a search samples one offset in [`GRAM_LENGTH`].
#[derive(Debug)]
pub(crate) struct FragmentIndex {
    /// The index of the secret for each substring.
    secret_indices: HashMap<u64, usize>,
    /// A Bloom filter with one hash function. Its length is a power of two.
    filter: Vec<u64>,
    /// Finds the first and the last digits of each encoding.
    edge_searcher: AhoCorasick,
    /// For each pattern of `edge_searcher`, the encodings that start or end with it.
    edges: Vec<Vec<Edge>>,
}

/// Up to [`MIN_FRAGMENT_LENGTH`] digits at one end of an encoding.
#[derive(Debug)]
struct Edge {
    secret_index: usize,
    digits: Vec<u8>,
    is_start: bool,
}

impl Edge {
    /// Extends `found` toward the middle of the encoding. It is a wrapped line if the digits stop there.
    fn extend_match(&self, text: &[u8], found: Range<usize>) -> Option<Range<usize>> {
        if self.is_start {
            let end = found.start + count_common_prefix(&text[found.start..], &self.digits);
            return (!is_digit_at(text, end)).then_some(found.start..end);
        }
        let pairs = text[..found.end].iter().rev().zip(self.digits.iter().rev());
        let start = found.end - pairs.take_while(|(left, right)| left == right).count();
        (start == 0 || !is_digit_at(text, start - 1) || text[..start].ends_with(br"\n")).then_some(start..found.end)
    }
}

impl FragmentIndex {
    /// `encodings` yields the index of a secret with one of its encodings.
    pub fn new<'a>(encodings: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let mut secret_indices = HashMap::new();
        let mut edges: IndexMap<&[u8], Vec<Edge>> = IndexMap::new();
        for (secret_index, digits) in encodings {
            let digits = digits.as_bytes();
            let grams = (0..digits.len()).filter_map(|offset| read_gram(digits, offset));
            secret_indices.extend(grams.map(|gram| (gram, secret_index)));
            let pattern_length =
                if digits.iter().all(u8::is_ascii_hexdigit) { HEX_EDGE_LENGTH } else { BASE64_EDGE_LENGTH };
            if digits.len() < pattern_length {
                continue;
            }
            let edge_length = digits.len().min(MIN_FRAGMENT_LENGTH);
            let start = Edge { secret_index, digits: digits[..edge_length].into(), is_start: true };
            let end = Edge { secret_index, digits: digits[digits.len() - edge_length..].into(), is_start: false };
            edges.entry(&digits[..pattern_length]).or_default().push(start);
            edges.entry(&digits[digits.len() - pattern_length..]).or_default().push(end);
        }
        let word_count = (secret_indices.len() * FILTER_BITS_PER_GRAM / 64).next_power_of_two();
        let mut filter = vec![0; word_count];
        for gram in secret_indices.keys() {
            let (word_index, bit) = locate_filter_bit(*gram, word_count);
            filter[word_index] |= bit;
        }
        let edge_searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(edges.keys());
        let edge_searcher = edge_searcher.expect("the patterns are far below the automaton's size limit");
        Self { secret_indices, filter, edge_searcher, edges: edges.into_values().collect() }
    }

    /// Returns each fragment in `text` with the index of its secret.
    pub fn find_fragments(&self, text: &[u8]) -> Vec<(Range<usize>, usize)> {
        let mut fragments = Vec::new();
        let mut offset = 0;
        while offset < text.len() {
            let Some(secret_index) = self.get_secret_index(text, offset) else {
                offset += GRAM_LENGTH;
                continue;
            };
            let is_indexed = |offset: &usize| self.get_secret_index(text, *offset).is_some();
            let first = (0..offset).rev().take_while(is_indexed).last().unwrap_or(offset);
            let last = (offset..text.len()).take_while(is_indexed).last().unwrap_or(offset);
            if last + GRAM_LENGTH - first >= MIN_FRAGMENT_LENGTH {
                fragments.push((first..last + GRAM_LENGTH, secret_index));
            }
            offset = last + 1;
        }
        for found in self.edge_searcher.find_iter(text) {
            let edges = self.edges[found.pattern().as_usize()].iter();
            fragments
                .extend(edges.filter_map(|edge| Some((edge.extend_match(text, found.range())?, edge.secret_index))));
        }
        fragments
    }

    fn get_secret_index(&self, text: &[u8], offset: usize) -> Option<usize> {
        let gram = read_gram(text, offset)?;
        let (word_index, bit) = locate_filter_bit(gram, self.filter.len());
        if self.filter[word_index] & bit == 0 { None } else { self.secret_indices.get(&gram).copied() }
    }
}

fn read_gram(text: &[u8], offset: usize) -> Option<u64> {
    text.get(offset..)?.first_chunk::<GRAM_LENGTH>().map(|gram| u64::from_le_bytes(*gram))
}

fn locate_filter_bit(gram: u64, word_count: usize) -> (usize, u64) {
    // Fibonacci hashing, whose high bits are the well-mixed ones.
    let hash = gram.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 36) as usize & (word_count - 1), 1 << (hash >> 58))
}

/// Returns the pieces of each occurrence of `digits` that continues over several lines of `text`.
///
/// This covers a first or last line that is too short for a [`FragmentIndex`].
pub(crate) fn find_wrapped(digits: &[u8], text: &[u8]) -> Vec<Vec<Range<usize>>> {
    let mut occurrences = Vec::new();
    let mut resume_offset = 0;
    for start in memchr_iter(digits[0], text) {
        if start < resume_offset {
            continue;
        }
        let first = start..start + count_common_prefix(&text[start..], digits);
        if first.len() == digits.len() {
            resume_offset = first.end;
        } else if !is_digit_at(text, first.end)
            && let Some(pieces) = collect_pieces(digits, text, first)
        {
            // The first piece can be a chance match, so the text between the pieces is searched too.
            resume_offset = pieces[0].end;
            occurrences.push(pieces);
        }
    }
    occurrences
}

fn collect_pieces(digits: &[u8], text: &[u8], first: Range<usize>) -> Option<Vec<Range<usize>>> {
    let mut remaining = &digits[first.len()..];
    let mut offset = first.end;
    let delimiter = get_delimiter(text, first.start);
    let mut pieces = vec![first];
    while !remaining.is_empty() {
        let piece = find_continuation(remaining, text, offset, delimiter)?;
        remaining = &remaining[piece.len()..];
        offset = piece.end;
        pieces.push(piece);
    }
    Some(pieces)
}

/// Returns the last two bytes of the log prefix before the run of digits that includes `offset`.
fn get_delimiter(text: &[u8], offset: usize) -> &[u8] {
    let digit_count = (0..offset).rev().take(MAX_GAP_BYTES).take_while(|index| is_digit_at(text, *index)).count();
    let run_start = offset - digit_count;
    &text[run_start.saturating_sub(2)..run_start]
}

/// Returns the longest prefix of `remaining` after the first line break past `offset`. A short one may
/// also occur in a timestamp, so the one after `delimiter` is preferred.
fn find_continuation(remaining: &[u8], text: &[u8], offset: usize, delimiter: &[u8]) -> Option<Range<usize>> {
    let get_window = |start: usize| &text[start..text.len().min(start + MAX_GAP_BYTES)];
    let raw_break_end = memchr(b'\n', get_window(offset)).map(|index| index + 1);
    let escaped_break_end = memmem::find(get_window(offset), br"\n").map(|index| index + 2);
    let line_start = offset + raw_break_end.into_iter().chain(escaped_break_end).min()?;
    memchr_iter(remaining[0], get_window(line_start))
        .map(|index| line_start + index)
        .map(|start| start..start + count_common_prefix(&text[start..], remaining))
        .filter(|piece| piece.len() == remaining.len() || (piece.len() >= GRAM_LENGTH && !is_digit_at(text, piece.end)))
        .max_by_key(|piece| (piece.len(), text[..piece.start].ends_with(delimiter), Reverse(piece.start)))
}

fn count_common_prefix(left: &[u8], right: &[u8]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}

fn is_digit_at(text: &[u8], index: usize) -> bool {
    text.get(index).is_some_and(|byte| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte))
}
