//! Finds the declared secrets of a run, in all their encodings.

use std::ops::Range;
use std::sync::OnceLock;

use indexmap::IndexMap;
use memchr::memmem;
use regex::bytes::{Regex, RegexBuilder};

use crate::embedded::extract_credentials;
use crate::encodings::{Encoding, find_unescaped_literal, list_secret_encodings};
use crate::hex_dump::find_secret_rows;
use crate::markers::SECRET_LABEL_PREFIX;
use crate::names::is_distinctive;
use crate::prefilter::Prefilter;
use crate::prefix_matcher::PrefixMatcher;
use crate::replacement::Replacement;
use crate::wrapped::{FragmentIndex, find_wrapped};

/// With the default size, a long key would be searched by the slowest regex engine.
const DFA_CACHE_BYTES: usize = 64 << 20;

#[derive(Debug, Default)]
pub(crate) struct SecretSet {
    markers: Vec<SecretMarkers>,
    patterns: Vec<SecretPattern>,
    indexes: SearchIndexes,
}

/// Each is built on first use.
#[derive(Debug, Default)]
struct SearchIndexes {
    /// Its pattern indices are those of `SecretSet::patterns`, followed by one for each placeholder.
    prefilter: OnceLock<Prefilter>,
    fragment_index: OnceLock<FragmentIndex>,
    prefix_matcher: OnceLock<PrefixMatcher>,
}

#[derive(Debug)]
struct SecretMarkers {
    /// Replaces the value in what a scenario receives.
    placeholder: String,
    /// Replaces the value and the placeholder in reports.
    label: String,
}

#[derive(Debug)]
struct SecretPattern {
    secret_index: usize,
    encoding: Encoding,
    /// False for an embedded credential that could be an ordinary word of a response.
    is_hidden_from_scenarios: bool,
    /// Compiled when the prefilter first selects the pattern, which for most patterns never happens.
    regex: OnceLock<Regex>,
}

impl SecretSet {
    pub fn insert_secret(&mut self, name: &str, value: &str, placeholder: String) {
        self.indexes = SearchIndexes::default();
        let mut encodings: IndexMap<Encoding, bool> =
            list_secret_encodings(value).into_iter().map(|encoding| (encoding, true)).collect();
        for credential in extract_credentials(value) {
            let is_hidden_from_scenarios = is_distinctive(&credential);
            for encoding in list_secret_encodings(&credential) {
                encodings.entry(encoding).or_insert(is_hidden_from_scenarios);
            }
        }
        let secret_index = self.markers.len();
        self.patterns.extend(encodings.into_iter().map(|(encoding, is_hidden_from_scenarios)| SecretPattern {
            secret_index,
            encoding,
            is_hidden_from_scenarios,
            regex: OnceLock::new(),
        }));
        self.markers.push(SecretMarkers { placeholder, label: format!("{SECRET_LABEL_PREFIX}{name}]") });
    }

    pub fn is_empty(&self) -> bool {
        self.markers.is_empty()
    }

    pub fn find_placeholder_replacements(&self, bytes: &[u8]) -> Vec<Replacement<'_>> {
        let patterns = self.find_candidates(bytes).filter_map(|index| self.patterns.get(index));
        let replacements = patterns.filter(|pattern| pattern.is_hidden_from_scenarios).flat_map(|pattern| {
            let placeholder = &self.markers[pattern.secret_index].placeholder;
            pattern.find_ranges(bytes).map(|range| Replacement::new(range, placeholder))
        });
        replacements.collect()
    }

    /// Also finds placeholders, and the fragments of an encoded secret.
    pub fn find_label_replacements(&self, bytes: &[u8]) -> Vec<Replacement<'_>> {
        let mut replacements = Vec::new();
        for index in self.find_candidates(bytes) {
            let Some(pattern) = self.patterns.get(index) else {
                let SecretMarkers { placeholder, label } = &self.markers[index - self.patterns.len()];
                let starts = memmem::find_iter(bytes, placeholder);
                replacements.extend(starts.map(|start| Replacement::new(start..start + placeholder.len(), label)));
                continue;
            };
            let marker = self.markers[pattern.secret_index].label.as_str();
            replacements.extend(pattern.find_ranges(bytes).map(|range| Replacement::new(range, marker)));
            let Encoding::Digits(digits) = &pattern.encoding else { continue };
            for pieces in find_wrapped(digits.as_bytes(), bytes) {
                let context = pieces[0].start..pieces[pieces.len() - 1].end;
                let create_replacement = |range| Replacement { range, marker, context: context.clone() };
                replacements.extend(pieces.into_iter().map(create_replacement));
            }
        }
        if !self.is_empty() {
            let fragment_index = self.indexes.fragment_index.get_or_init(|| self.build_fragment_index());
            let mut fragments = fragment_index.find_fragments(bytes);
            fragments.extend(find_secret_rows(fragment_index, bytes));
            let create_replacement = |(range, index): (_, usize)| Replacement::new(range, &self.markers[index].label);
            replacements.extend(fragments.into_iter().map(create_replacement));
        }
        replacements
    }

    /// Returns the offset from which more bytes could change [`Self::find_placeholder_replacements`].
    pub fn find_partial_match(&self, bytes: &[u8]) -> Option<usize> {
        let iterate_encodings = || {
            let hidden_patterns = self.patterns.iter().filter(|pattern| pattern.is_hidden_from_scenarios);
            hidden_patterns.map(|pattern| &pattern.encoding)
        };
        let matcher = self.indexes.prefix_matcher.get_or_init(|| PrefixMatcher::new(iterate_encodings()));
        matcher.find_partial_match(bytes, |index| iterate_encodings().nth(index).expect("the matcher has this index"))
    }

    fn build_fragment_index(&self) -> FragmentIndex {
        FragmentIndex::new(self.patterns.iter().filter_map(|pattern| match &pattern.encoding {
            Encoding::Digits(digits) => Some((pattern.secret_index, digits.as_str())),
            Encoding::Plain(_) => None,
        }))
    }

    fn find_candidates(&self, bytes: &[u8]) -> impl Iterator<Item = usize> {
        let build_prefilter = || {
            let placeholders = self.markers.iter().map(|markers| vec![find_unescaped_literal(&markers.placeholder)]);
            Prefilter::new(self.patterns.iter().map(|pattern| pattern.encoding.list_literals()).chain(placeholders))
        };
        let prefilter = (!self.is_empty()).then(|| self.indexes.prefilter.get_or_init(build_prefilter));
        prefilter.map(|prefilter| prefilter.find_candidates(bytes)).into_iter().flatten()
    }
}

impl SecretPattern {
    fn find_ranges(&self, bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let compile_regex = || {
            let mut builder = RegexBuilder::new(&self.encoding.format_regex(usize::MAX));
            builder.size_limit(usize::MAX).dfa_size_limit(DFA_CACHE_BYTES).build().expect("the pattern is valid")
        };
        self.regex.get_or_init(compile_regex).find_iter(bytes).map(|found| found.range())
    }
}
