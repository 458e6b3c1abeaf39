//! Finds the suffix of a text that later bytes could complete to a secret.

use std::sync::OnceLock;

use parking_lot::Mutex;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use crate::encodings::Encoding;

/// The automaton of a whole key is expensive to build, so a text must first match this many of its characters.
const HEAD_CHARS: usize = 16;

#[derive(Debug)]
pub(crate) struct PrefixMatcher {
    /// Matches the first [`HEAD_CHARS`] characters of every encoding.
    head_automaton: Automaton,
    /// Whether a match can start with each byte value.
    is_first_byte: [bool; 256],
    /// The automaton of each whole encoding, built when its head first matches.
    full_automata: Vec<OnceLock<Box<Automaton>>>,
}

impl PrefixMatcher {
    pub fn new<'a>(encodings: impl Iterator<Item = &'a Encoding>) -> Self {
        let patterns: Vec<String> = encodings.map(|encoding| encoding.format_regex(HEAD_CHARS)).collect();
        let head_automaton = Automaton::new(&patterns);
        Self {
            is_first_byte: std::array::from_fn(|byte| head_automaton.accepts_prefix(&[byte as u8], |_| true)),
            full_automata: patterns.iter().map(|_| OnceLock::new()).collect(),
            head_automaton,
        }
    }

    /// Returns the first offset at which a match may start that reaches the end of `text` or continues after it.
    ///
    /// `get_encoding` returns the encoding with an index, in the order that [`Self::new`] received them.
    pub fn find_partial_match<'a>(&self, text: &[u8], get_encoding: impl Fn(usize) -> &'a Encoding) -> Option<usize> {
        (0..text.len()).filter(|offset| self.is_first_byte[usize::from(text[*offset])]).find(|offset| {
            let suffix = &text[*offset..];
            self.head_automaton.accepts_prefix(suffix, |index| {
                let build_automaton = || Box::new(Automaton::new(&[get_encoding(index).format_regex(usize::MAX)]));
                self.full_automata[index].get_or_init(build_automaton).accepts_prefix(suffix, |_| false)
            })
        })
    }
}

/// An anchored lazy DFA. The `regex` crate reports complete matches only.
#[derive(Debug)]
struct Automaton {
    dfa: DFA,
    cache: Mutex<Cache>,
}

impl Automaton {
    fn new(patterns: &[String]) -> Self {
        let dfa = DFA::builder()
            .configure(DFA::config().match_kind(MatchKind::All).skip_cache_capacity_check(true))
            .syntax(syntax::Config::new().utf8(false))
            .thompson(thompson::Config::new().utf8(false).nfa_size_limit(None))
            .build_many(patterns)
            .expect("the patterns are valid");
        Self { cache: Mutex::new(dfa.create_cache()), dfa }
    }

    /// Returns whether all of `text` is a prefix of a match, or `accept_match` returns true for
    /// the index of a pattern that matches a shorter prefix of `text`.
    fn accepts_prefix(&self, text: &[u8], mut accept_match: impl FnMut(usize) -> bool) -> bool {
        let cache = &mut *self.cache.lock();
        let start_config = start::Config::new().anchored(Anchored::Yes);
        let mut state = self.dfa.start_state(cache, &start_config).expect("the DFA never gives up");
        for byte in text {
            state = self.advance_state(cache, state, *byte);
            if state.is_dead() {
                return false;
            }
            if state.is_match() {
                let match_indices = 0..self.dfa.match_len(cache, state);
                let pattern_ids = match_indices.map(|index| self.dfa.match_pattern(cache, state, index));
                if pattern_ids.map(|id| id.as_usize()).any(&mut accept_match) {
                    return true;
                }
            }
        }
        // The DFA reports a match one byte late, so the state after a match and any other byte is not yet dead.
        !state.is_match() || self.has_live_transition(cache, state)
    }

    fn advance_state(&self, cache: &mut Cache, state: LazyStateID, byte: u8) -> LazyStateID {
        self.dfa.next_state(cache, state, byte).expect("the DFA never gives up")
    }

    fn has_live_transition(&self, cache: &mut Cache, state: LazyStateID) -> bool {
        let clear_count = cache.clear_count();
        // Clearing the cache invalidates `state`. Answering true then only delays the output.
        (0..=u8::MAX)
            .any(|byte| !self.advance_state(cache, state, byte).is_dead() || cache.clear_count() != clear_count)
    }
}
