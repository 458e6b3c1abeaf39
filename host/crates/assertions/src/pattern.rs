//! Regular expression checks.

use std::sync::Arc;

use regex_automata::hybrid::dfa::DFA;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::{Input, meta};
use regex_syntax::hir::{Hir, HirKind, Look};
use tapgate_config::text::decode_lossy;
use tapgate_diagnostics::format_error_chain;

use crate::cache::Cache;
use crate::failure::{CheckResult, create_failure, create_mismatch};
use crate::limits::{MAX_COMPILED_PATTERN_BYTES, MAX_PATTERN_BYTES};

/// A search takes up to `max_active_states` steps for each byte of text, and cannot be interrupted.
/// Above this total, only the lazy DFA is used, because it aborts when its cache is full.
const MAX_SEARCH_STEPS: usize = if cfg!(test) { 1_000_000 } else { 500_000_000 };
/// The scratch space of a pattern's searches, which counts toward its weight in the cache.
const SCRATCH_BYTES: usize = 256 << 10;
const DFA_CACHE_BYTES: usize = 8 << 20;

static PATTERN_CACHE: Cache<Pattern> = Cache::new(128 << 20);

#[derive(Debug, thiserror::Error)]
pub enum PatternError {
    #[error("the pattern is over the limit of {MAX_PATTERN_BYTES} bytes")]
    TooLong,
    #[error("/{pattern}/ is not a valid pattern: {reason}, at byte {offset}")]
    Syntax { pattern: String, reason: String, offset: usize },
    #[error("the pattern is too large ({}); use smaller repetitions", format_error_chain(&**.0))]
    TooLarge(Box<meta::BuildError>),
    #[error("the pattern is too costly for {byte_count} bytes of text; use smaller repetitions, and (?-u:\\b) for \\b")]
    TooCostly { byte_count: usize },
    #[error(
        "/{pattern}/ matches every text, so this check cannot be false\n\
         use `+` in place of `*`, or anchor both ends with `^` and `$`; `^$` matches an empty text"
    )]
    MatchesEveryText { pattern: String },
}

pub fn check_matches(text: &str, pattern: &str) -> CheckResult {
    if compile_for_check(pattern).and_then(|compiled| compiled.is_match(text)).map_err(create_failure)? {
        return Ok(());
    }
    Err(create_mismatch("the pattern does not match", text, format_args!("a match of /{pattern}/")))
}

/// Lines end with LF or CRLF, and need not be UTF-8.
pub fn check_matches_line(bytes: &[u8], pattern: &str) -> CheckResult {
    let content = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let lines = content.split_inclusive(|&byte| byte == b'\n');
    let lines = lines.map(|line| line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line));
    let result = compile_for_check(pattern).and_then(|compiled| compiled.matches_any(lines, bytes.len()));
    if result.map_err(create_failure)? {
        return Ok(());
    }
    Err(create_mismatch("no line matches", decode_lossy(bytes), format_args!("a line with /{pattern}/")))
}

/// Fails on a pattern that matches every text.
fn compile_for_check(source: &str) -> Result<Arc<Pattern>, PatternError> {
    let pattern = Pattern::get_or_compile(source)?;
    if pattern.matches_every_text {
        return Err(PatternError::MatchesEveryText { pattern: source.into() });
    }
    Ok(pattern)
}

pub struct Pattern {
    source: String,
    regex: meta::Regex,
    max_active_states: usize,
    matches_every_text: bool,
}

impl Pattern {
    pub fn get_or_compile(source: &str) -> Result<Arc<Self>, PatternError> {
        PATTERN_CACHE.get_or_compile(source, || {
            let hir = parse_pattern(source)?;
            let config = meta::Config::new()
                .nfa_size_limit(Some(MAX_COMPILED_PATTERN_BYTES))
                .which_captures(WhichCaptures::Implicit);
            let regex = meta::Builder::new().configure(config).build_from_hir(&hir);
            let regex = regex.map_err(|error| PatternError::TooLarge(error.into()))?;
            let weight = regex.memory_usage() + SCRATCH_BYTES;
            let matches_every_text = matches_empty_string(&hir, &[Look::Start, Look::StartLF, Look::StartCRLF])
                || matches_empty_string(&hir, &[Look::End, Look::EndLF, Look::EndCRLF]);
            let max_active_states = count_active_states(&hir);
            Ok((Self { source: source.into(), regex, max_active_states, matches_every_text }, weight))
        })
    }

    pub fn is_match(&self, text: &str) -> Result<bool, PatternError> {
        self.matches_any(std::iter::once(text.as_bytes()), text.len())
    }

    /// `byte_count` is the total length of `texts`.
    fn matches_any<'a>(
        &self,
        mut texts: impl Iterator<Item = &'a [u8]>,
        byte_count: usize,
    ) -> Result<bool, PatternError> {
        if self.max_active_states.saturating_mul(byte_count) <= MAX_SEARCH_STEPS {
            return Ok(texts.any(|text| self.regex.is_match(text)));
        }
        self.search_with_lazy_dfa(texts).ok_or(PatternError::TooCostly { byte_count })
    }

    /// A lazy DFA takes one step for each byte, apart from filling its cache. Returns `None` if it aborts.
    fn search_with_lazy_dfa<'a>(&self, texts: impl Iterator<Item = &'a [u8]>) -> Option<bool> {
        let hir = parse_pattern(&self.source).ok()?;
        let nfa_config = thompson::Config::new().which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(nfa_config).build_from_hir(&hir).ok()?;
        let dfa_config = DFA::config()
            .unicode_word_boundary(true)
            .cache_capacity(DFA_CACHE_BYTES)
            .minimum_cache_clear_count(Some(0))
            .minimum_bytes_per_state(None);
        let dfa = DFA::builder().configure(dfa_config).build_from_nfa(nfa).ok()?;
        let mut cache = dfa.create_cache();
        for text in texts {
            if dfa.try_search_fwd(&mut cache, &Input::new(text).earliest(true)).ok()?.is_some() {
                return Some(true);
            }
        }
        Some(false)
    }
}

fn parse_pattern(source: &str) -> Result<Hir, PatternError> {
    if source.len() > MAX_PATTERN_BYTES {
        return Err(PatternError::TooLong);
    }
    regex_syntax::ParserBuilder::new().nest_limit(64).build().parse(source).map_err(|error| {
        // The error's `Display` output has several lines, which underline a part of the pattern.
        let (reason, offset) = match &error {
            regex_syntax::Error::Parse(error) => (error.kind().to_string(), error.span().start.offset),
            regex_syntax::Error::Translate(error) => (error.kind().to_string(), error.span().start.offset),
            _ => (error.to_string(), 0),
        };
        PatternError::Syntax { pattern: source.into(), reason, offset }
    })
}

/// Returns whether `hir` matches the empty string at a position where only the assertions in `true_looks` hold.
fn matches_empty_string(hir: &Hir, true_looks: &[Look]) -> bool {
    let is_match = |subpattern: &Hir| matches_empty_string(subpattern, true_looks);
    match hir.kind() {
        HirKind::Empty => true,
        HirKind::Literal(_) | HirKind::Class(_) => false,
        HirKind::Look(look) => true_looks.contains(look),
        HirKind::Repetition(repetition) => repetition.min == 0 || is_match(&repetition.sub),
        HirKind::Capture(capture) => is_match(&capture.sub),
        HirKind::Concat(parts) => parts.iter().all(is_match),
        HirKind::Alternation(branches) => branches.iter().any(is_match),
    }
}

/// Estimates the number of NFA states that can be active at once in a search for `hir`.
fn count_active_states(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(repetition) => {
            let copy_count = repetition.max.unwrap_or(repetition.min).max(1);
            count_active_states(&repetition.sub).saturating_mul(copy_count as usize)
        }
        kind => kind.subs().iter().map(count_active_states).fold(1, usize::saturating_add),
    }
}
