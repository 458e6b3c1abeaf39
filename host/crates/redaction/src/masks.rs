//! The masked values of a run. Thousands of them may be added while the run searches for them.

use std::collections::HashSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::encodings::list_mask_encodings;

/// An automaton takes about thirty bytes for each byte of a pattern, so it holds only the suffix
/// of a token, which is where tokens differ.
const SUFFIX_LENGTH: usize = 24;
/// Each match of a suffix costs a comparison of up to this many bytes. A longer value is indexed whole.
const MAX_SUFFIX_INDEXED_LENGTH: usize = 8 << 10;

#[derive(Debug, Default)]
pub(crate) struct MaskSet {
    values: HashSet<String>,
    /// Each suffix belongs to one pattern, so that a match needs one comparison.
    suffixes: HashSet<[u8; SUFFIX_LENGTH]>,
    /// Their sizes double, so adding a value rebuilds few patterns, and a search visits a logarithmic number of tiers.
    tiers: Vec<(Vec<MaskPattern>, AhoCorasick)>,
}

#[derive(Debug)]
struct MaskPattern {
    bytes: Vec<u8>,
    /// The offset in `bytes` of the part that the automaton holds.
    indexed_offset: usize,
}

impl MaskSet {
    pub fn contains_value(&self, value: &str) -> bool {
        self.values.contains(value)
    }

    /// Returns whether `value` is new.
    pub fn insert_value(&mut self, value: &str) -> bool {
        if !self.values.insert(value.into()) {
            return false;
        }
        let encodings = list_mask_encodings(value);
        let mut patterns: Vec<_> = encodings.into_iter().map(|encoding| self.create_pattern(encoding.into())).collect();
        while let Some((smaller_tier, _)) = self.tiers.pop_if(|(tier, _)| tier.len() <= patterns.len()) {
            patterns.extend(smaller_tier);
        }
        let indexed_parts = patterns.iter().map(|pattern| &pattern.bytes[pattern.indexed_offset..]);
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(indexed_parts);
        self.tiers.push((patterns, automaton.expect("the masks are far below the automaton's size limit")));
        true
    }

    pub fn find_ranges(&self, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
        self.tiers.iter().flat_map(move |(patterns, automaton)| {
            automaton.find_overlapping_iter(text).filter_map(move |found| {
                let MaskPattern { bytes, indexed_offset } = &patterns[found.pattern().as_usize()];
                let has_prefix = text[..found.start()].ends_with(&bytes[..*indexed_offset]);
                has_prefix.then(|| found.start() - indexed_offset..found.end())
            })
        })
    }

    fn create_pattern(&mut self, bytes: Vec<u8>) -> MaskPattern {
        let suffix = bytes.last_chunk().filter(|_| bytes.len() <= MAX_SUFFIX_INDEXED_LENGTH);
        let has_unique_suffix = suffix.is_some_and(|suffix| self.suffixes.insert(*suffix));
        let indexed_offset = if has_unique_suffix { bytes.len() - SUFFIX_LENGTH } else { 0 };
        MaskPattern { bytes, indexed_offset }
    }
}
