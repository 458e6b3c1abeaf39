//! Finds hundreds of case-insensitive keywords in one pass.
//!
//! Teddy, the fastest multi-literal search in the `regex` crates, takes at most 64 literals and
//! needs a lowercase copy of the input. This matcher samples instead, in three stages:
//!
//! 1. Every keyword starts with 6 known bytes, so one of their three 4-grams lies at a multiple of
//!    3. The 4-gram at each such offset is looked up in a hash set.
//! 2. On a hit, the 6 bytes at each of the three possible starts are looked up in a second hash set.
//! 3. On a hit there, the keyword's regular expression decides.

use std::sync::OnceLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};
use regex_syntax::hir::literal::Extractor;

const GRAM_BYTES: usize = 4;
const STRIDE: usize = 3;
const PREFIX_BYTES: usize = GRAM_BYTES + STRIDE - 1;
const MIN_KEYWORD_BYTES: usize = PREFIX_BYTES - 1;
const GRAM_SLOT_BITS: u32 = 18;
/// This set has a bit for each slot. It is sparse, because a false hit on a constant part of a log recurs in every line.
const KEY_SLOT_BITS: u32 = 21;
/// The number of lookups that share one branch in stage 1.
const STRIDES_PER_GROUP: usize = 8;
const GROUP_BYTES: usize = STRIDES_PER_GROUP * STRIDE;
/// A group, and the bytes after it that the first two stages load.
const WINDOW_BYTES: usize = GROUP_BYTES + 8;
/// Setting this bit maps a letter to lower case. It also merges some other bytes, which only adds hits.
const CASE_BITS: u64 = u64::from_le_bytes([0x20; 8]);

struct Keyword {
    id: usize,
    source: String,
    compiled: OnceLock<Regex>,
}

pub struct KeywordMatcher {
    keywords: Vec<Keyword>,
    pub(super) gram_slots: Box<[bool; 1 << GRAM_SLOT_BITS]>,
    key_slots: Box<[u8; (1 << KEY_SLOT_BITS) / 8]>,
    /// Each key with an index into `keywords`, in ascending order.
    keys: Vec<(u64, usize)>,
}

impl KeywordMatcher {
    /// Panics unless every match of each keyword starts with one of a few sequences of 5 or more bytes.
    pub fn new<'a>(keywords: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let keywords = keywords.map(|(id, source)| Keyword { id, source: source.into(), compiled: OnceLock::new() });
        let mut matcher = Self {
            keywords: keywords.collect(),
            gram_slots: vec![false; 1 << GRAM_SLOT_BITS].try_into().expect("the lengths are equal"),
            key_slots: vec![0; (1 << KEY_SLOT_BITS) / 8].try_into().expect("the lengths are equal"),
            keys: Vec::new(),
        };
        for (index, keyword) in matcher.keywords.iter().enumerate() {
            for prefix in extract_prefixes(&keyword.source) {
                (0..STRIDE).for_each(|offset| matcher.gram_slots[hash_gram(&prefix[offset..])] = true);
                let key = read_key(&prefix);
                matcher.key_slots[hash_key(key) / 8] |= 1 << (hash_key(key) % 8);
                matcher.keys.push((key, index));
            }
        }
        matcher.keys.sort_unstable();
        matcher.keys.dedup();
        matcher
    }

    /// Calls `on_match` with the id of each keyword in `haystack`, and the offset of its last byte.
    pub fn find_all(&self, haystack: &[u8], mut on_match: impl FnMut(usize, usize)) {
        let mut start = self.find_group_with_hit(haystack, 0);
        while let Some(window) = haystack[start..].first_chunk::<WINDOW_BYTES>() {
            let mut hit_mask = (0..STRIDES_PER_GROUP)
                .fold(0_u32, |mask, index| mask | u32::from(self.is_gram_hit(window, index)) << index);
            while hit_mask != 0 {
                let stride_start = hit_mask.trailing_zeros() as usize * STRIDE;
                for offset in stride_start..stride_start + STRIDE {
                    self.search_key(haystack, start + offset, read_key(&window[offset..]), &mut on_match);
                }
                hit_mask &= hit_mask - 1;
            }
            start = self.find_group_with_hit(haystack, start + GROUP_BYTES);
        }
        let rest = &haystack[start..];
        let mut padded_rest = [0; WINDOW_BYTES + 8];
        padded_rest[..rest.len()].copy_from_slice(rest);
        for offset in 0..rest.len() {
            self.search_key(haystack, start + offset, read_key(&padded_rest[offset..]), &mut on_match);
        }
    }

    /// Calls `on_match` with the id of each keyword in `line`, as if it stood between two newlines.
    pub fn find_in_line(&self, line: &[u8], mut on_match: impl FnMut(usize)) {
        self.find_all(&[b"\n", line, b"\n"].concat(), |id, _| on_match(id));
    }

    /// Stage 1. Returns the offset of the first group from `start` on that has a hit or is incomplete.
    #[inline(never)]
    fn find_group_with_hit(&self, haystack: &[u8], start: usize) -> usize {
        let mut remaining = &haystack[start..];
        while let Some(window) = remaining.first_chunk::<WINDOW_BYTES>() {
            if (0..STRIDES_PER_GROUP).fold(false, |has_hit, index| has_hit | self.is_gram_hit(window, index)) {
                break;
            }
            remaining = &remaining[GROUP_BYTES..];
        }
        haystack.len() - remaining.len()
    }

    /// The gram at the end of a stride is part of any keyword that starts in that stride.
    #[inline(always)]
    fn is_gram_hit(&self, window: &[u8; WINDOW_BYTES], stride_index: usize) -> bool {
        self.gram_slots[hash_gram(&window[(stride_index + 1) * STRIDE - 1..])]
    }

    /// Stage 2.
    #[inline(always)]
    fn search_key(&self, haystack: &[u8], start: usize, key: u64, on_match: &mut dyn FnMut(usize, usize)) {
        if self.key_slots[hash_key(key) / 8] & (1 << (hash_key(key) % 8)) != 0 {
            self.verify_key(haystack, start, key, on_match);
        }
    }

    /// Stage 3.
    #[cold]
    fn verify_key(&self, haystack: &[u8], start: usize, key: u64, on_match: &mut dyn FnMut(usize, usize)) {
        let first_index = self.keys.partition_point(|(other_key, _)| *other_key < key);
        for &(_, index) in self.keys[first_index..].iter().take_while(|(other_key, _)| *other_key == key) {
            let keyword = &self.keywords[index];
            let regex = keyword.compiled.get_or_init(|| {
                let config = create_syntax_config().case_insensitive(true);
                Regex::builder().syntax(config).build(&keyword.source).expect("a valid keyword")
            });
            if let Some(end) = regex.search_half(&Input::new(haystack).range(start..).anchored(Anchored::Yes)) {
                on_match(keyword.id, end.offset() - 1);
            }
        }
    }
}

fn create_syntax_config() -> syntax::Config {
    syntax::Config::new().unicode(false).utf8(false)
}

/// Returns the possible first bytes of a match, padded for [`read_key`]. Where only 5 are known,
/// the sixth takes every value that has the case bit set.
fn extract_prefixes(keyword: &str) -> Vec<[u8; 8]> {
    let parsed = syntax::parse_with(keyword, &create_syntax_config()).expect("a valid keyword");
    let sequence = Extractor::new().limit_class(40).limit_literal_len(PREFIX_BYTES).limit_total(2_000).extract(&parsed);
    let mut prefixes = Vec::new();
    for literal in sequence.literals().expect("a keyword starts with known bytes") {
        assert!(
            literal.len() >= MIN_KEYWORD_BYTES,
            "the keyword `{keyword}` must start with {MIN_KEYWORD_BYTES} known bytes"
        );
        let mut prefix = [0; 8];
        prefix[..literal.len()].copy_from_slice(literal.as_bytes());
        if literal.len() == PREFIX_BYTES {
            prefixes.push(prefix);
            continue;
        }
        for last_byte in (0..=u8::MAX).filter(|byte| byte & CASE_BITS as u8 != 0) {
            prefix[MIN_KEYWORD_BYTES] = last_byte;
            prefixes.push(prefix);
        }
    }
    prefixes
}

#[inline(always)]
fn hash_gram(bytes: &[u8]) -> usize {
    let gram = u32::from_le_bytes(*bytes.first_chunk().expect("the caller passes a whole gram")) | CASE_BITS as u32;
    (gram.wrapping_mul(0x9e37_79b1) >> (u32::BITS - GRAM_SLOT_BITS)) as usize
}

/// Returns the first 6 of at least 8 bytes, in lower case.
#[inline(always)]
fn read_key(bytes: &[u8]) -> u64 {
    (u64::from_le_bytes(*bytes.first_chunk().expect("the caller passes 8 bytes")) | CASE_BITS)
        << (8 * (8 - PREFIX_BYTES))
}

#[inline(always)]
fn hash_key(key: u64) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - KEY_SLOT_BITS)) as usize
}
