//! The built-in rules, loaded from `rules.toml`, whose header documents the fields.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::keywords::KeywordMatcher;
use super::level::Level;

/// The first digits of a marker: the request id of a health request inside the window.
pub(crate) const MARKER_PREFIX: &str = "7a96a7ef";

pub static RULES: LazyLock<RuleSet> = LazyLock::new(|| RuleSet::parse_table(include_str!("../../rules.toml")));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RuleKind {
    Envelope,
    Data,
    Level,
    LevelField,
    Token,
    Crash,
    Trace,
    EntryPoint,
    Exception,
    Continuation,
    Standalone,
    Interruption,
    StopEffect,
}

/// A regular expression that is compiled on first use. A clean log uses none.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct LazyRegex {
    source: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl LazyRegex {
    pub fn get_regex(&self) -> &Regex {
        self.compiled.get_or_init(|| RegexBuilder::new(&self.source).unicode(false).build().expect("a valid rule"))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub kind: RuleKind,
    pub name: String,
    pub keyword: Option<String>,
    pattern: LazyRegex,
    context: Option<LazyRegex>,
    pub level: Option<Level>,
    #[serde(default)]
    pub header_only: bool,
    min_level: Option<Level>,
    max_level: Option<Level>,
    #[serde(default)]
    pub message_lines: usize,
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: String,
    #[cfg_attr(not(test), expect(dead_code))]
    pub class: Option<tapgate_events::RecordClass>,
}

impl Rule {
    /// Returns the rule's pattern, unless `line` lacks the rule's context.
    pub fn select_regex(&self, line: &[u8]) -> Option<&Regex> {
        let has_context = self.context.as_ref().is_none_or(|context| context.get_regex().is_match(line));
        has_context.then(|| self.pattern.get_regex())
    }

    pub fn find_match<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        Some(self.select_regex(line)?.find(line)?.as_bytes())
    }

    pub fn is_match(&self, line: &[u8]) -> bool {
        self.select_regex(line).is_some_and(|regex| regex.is_match(line))
    }

    /// A rule without a keyword never applies to a record without a level. Whether such a record is
    /// parsed depends on unrelated keywords, and its class must not.
    pub fn applies_at(&self, level: Option<Level>) -> bool {
        match level {
            Some(level) => {
                self.min_level.is_none_or(|min| level >= min) && self.max_level.is_none_or(|max| level <= max)
            }
            None => self.max_level.is_none() && (self.min_level.is_none() || self.keyword.is_some()),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleTable {
    failure_mention: LazyRegex,
    levels: HashMap<Level, Vec<String>>,
    rule: Vec<Rule>,
}

pub struct RuleSet {
    pub rules: Vec<Rule>,
    pub failure_mention: LazyRegex,
    levels_by_name: HashMap<String, Level>,
    /// A keyword's id is the index of its rule, or [`Self::get_marker_id`].
    pub keywords: KeywordMatcher,
}

impl RuleSet {
    fn parse_table(table: &str) -> Self {
        let RuleTable { failure_mention, levels, rule: rules } = toml::from_str(table).expect("a valid rule table");
        let levels_by_name =
            levels.into_iter().flat_map(|(level, names)| names.into_iter().map(move |name| (name, level))).collect();
        let rule_keywords = rules.iter().enumerate().filter_map(|(id, rule)| Some((id, rule.keyword.as_deref()?)));
        let keywords = KeywordMatcher::new(rule_keywords.chain([(rules.len(), MARKER_PREFIX)]));
        Self { rules, failure_mention, levels_by_name, keywords }
    }

    pub fn get_marker_id(&self) -> usize {
        self.rules.len()
    }

    pub fn select_rules(&self, kind: RuleKind) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(move |rule| rule.kind == kind)
    }

    pub fn has_match(&self, kind: RuleKind, text: &[u8]) -> bool {
        self.select_rules(kind).any(|rule| rule.is_match(text))
    }

    /// Returns the rules that may match `line`: those whose keyword it has, and those without one.
    pub fn select_candidate_rules(&self, line: &[u8]) -> Vec<&Rule> {
        let mut ids = Vec::new();
        self.keywords.find_in_line(line, |id| ids.push(id));
        let is_candidate = |(id, rule): &(usize, &Rule)| rule.keyword.is_none() || ids.contains(id);
        self.rules.iter().enumerate().filter(is_candidate).map(|(_, rule)| rule).collect()
    }

    pub fn parse_level_name(&self, name: &[u8]) -> Option<Level> {
        let name = String::from_utf8_lossy(name).to_ascii_lowercase();
        self.levels_by_name.get(name.trim_end_matches(':')).copied()
    }
}
