//! Determines in one pass which secret patterns may occur in a text, however many patterns there are.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};

/// A shorter literal occurs in almost every text.
const MIN_LITERAL_LENGTH: usize = 3;

#[derive(Debug)]
pub(crate) struct Prefilter {
    /// Only a search for the first match skips ahead with vector instructions.
    first_match_searcher: AhoCorasick,
    overlapping_searcher: AhoCorasick,
    /// The index of the pattern that each literal belongs to.
    pattern_indices: Vec<usize>,
    /// The patterns with a literal that is too short. They are candidates in every text.
    unfiltered_indices: BTreeSet<usize>,
}

impl Prefilter {
    /// `patterns` yields the literals of each pattern, one of which every match of that pattern contains.
    pub fn new<'a>(patterns: impl Iterator<Item = Vec<&'a str>>) -> Self {
        let (long_literals, short_literals): (Vec<_>, Vec<_>) = patterns
            .enumerate()
            .flat_map(|(index, literals)| literals.into_iter().map(move |literal| (index, literal)))
            .partition(|(_, literal)| literal.len() >= MIN_LITERAL_LENGTH);
        let (pattern_indices, literals): (Vec<usize>, Vec<&str>) = long_literals.into_iter().unzip();
        let build_searcher = |kind| {
            let searcher = AhoCorasick::builder().match_kind(kind).build(&literals);
            searcher.expect("the literals are far below the automaton's size limit")
        };
        Self {
            first_match_searcher: build_searcher(MatchKind::LeftmostFirst),
            overlapping_searcher: build_searcher(MatchKind::Standard),
            unfiltered_indices: short_literals.into_iter().map(|(index, _)| index).collect(),
            pattern_indices,
        }
    }

    /// Returns the indices of the patterns that may match in `bytes`.
    pub fn find_candidates(&self, bytes: &[u8]) -> BTreeSet<usize> {
        let mut candidates = self.unfiltered_indices.clone();
        if let Some(first_match) = self.first_match_searcher.find(bytes) {
            let matches = self.overlapping_searcher.find_overlapping_iter(&bytes[first_match.start()..]);
            candidates.extend(matches.map(|found| self.pattern_indices[found.pattern().as_usize()]));
        }
        candidates
    }
}
