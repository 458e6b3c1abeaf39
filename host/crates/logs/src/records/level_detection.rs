//! Determines the level of a line, in text or in JSON.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};
use serde_json::{Map, Value};

use super::level::Level;
use super::rules::{RULES, Rule, RuleKind};

/// A longer string is not a level name.
const MAX_LEVEL_NAME_BYTES: usize = 16;

/// Two consecutive words, which the header of a log line does not have.
static PROSE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(?:^|\s)[A-Za-z]+ [a-z]+[ :]").expect("a valid pattern"));

#[derive(Debug, Clone, Copy)]
pub struct LevelMatch {
    pub level: Level,
    pub offset: usize,
    pub is_field: bool,
}

/// Returns the leftmost level in `text`, ignoring the parts that are data at every level.
pub fn find_text_level(text: &str) -> Option<LevelMatch> {
    let text = blank_data(text.as_bytes(), None);
    let positional_matches = RULES.select_rules(RuleKind::Level).filter_map(|rule| find_levels(rule, &text).next());
    // JSON that did not parse may be several records on one line.
    if text.starts_with(b"{\"")
        && let Some(level) = find_highest_field_level(&text)
    {
        return Some(LevelMatch { level, offset: 0, is_field: true });
    }
    positional_matches.chain(find_field_level(&text)).min_by_key(|found| found.offset)
}

/// Returns the level that the top-level fields of a JSON record state.
pub fn find_json_level(fields: &Map<String, Value>) -> Option<Level> {
    let format_field = |(key, value): (&String, &Value)| match value {
        Value::String(text) if text.len() <= MAX_LEVEL_NAME_BYTES && !text.contains([':', '=']) => {
            format!("\"{key}\":\"{text}\"")
        }
        Value::Object(level)
            if key == "level"
                && let Some(Value::String(name)) = level.get("name") =>
        {
            format!("\"{key}\":\"{name}\"")
        }
        Value::Number(number) => format!("\"{key}\":{number}"),
        _ => format!("\"{key}\":0"),
    };
    // Elastic Common Schema may nest the level as `log.level`, and loguru as `record.level.name`.
    let nested_fields = ["log", "record"].into_iter().filter_map(|key| fields.get(key)?.as_object()).flatten();
    let flattened: Vec<String> = fields.iter().chain(nested_fields).map(format_field).collect();
    find_field_level(format!("{{{}}}", flattened.join(",")).as_bytes()).map(|found| found.level)
}

/// Returns the highest level field at any depth, for JSON that wraps one record or several.
pub fn find_highest_nested_level(text: &str) -> Option<Level> {
    find_highest_field_level(&blank_data(text.as_bytes(), None))
}

fn find_highest_field_level(text: &[u8]) -> Option<Level> {
    let find_highest = |rule| find_levels(rule, text).map(|found| found.level).max();
    RULES.select_rules(RuleKind::LevelField).filter_map(find_highest).max()
}

fn find_field_level(text: &[u8]) -> Option<LevelMatch> {
    RULES.select_rules(RuleKind::LevelField).find_map(|rule| find_levels(rule, text).next())
}

fn find_levels<'a>(rule: &'a Rule, text: &'a [u8]) -> impl Iterator<Item = LevelMatch> {
    let prose_end = LazyCell::new(|| PROSE.find(text).map_or(usize::MAX, |prose| prose.end()));
    let parse_captures = move |captures: Captures<'a>| {
        let group = captures.name("level").unwrap_or(captures.get_match());
        let level = rule.level.or_else(|| RULES.parse_level_name(group.as_bytes()))?;
        let is_after_prose = rule.header_only && *prose_end <= group.start();
        (!is_after_prose).then_some(LevelMatch {
            level,
            offset: group.start(),
            is_field: rule.kind == RuleKind::LevelField,
        })
    };
    let regex = rule.select_regex(text).filter(|regex| regex.is_match(text));
    regex.into_iter().flat_map(move |regex| regex.captures_iter(text)).filter_map(parse_captures)
}

/// Overwrites what the `data` rules match in a record at `level`. Offsets do not change.
pub fn blank_data(text: &[u8], level: Option<Level>) -> Cow<'_, [u8]> {
    let mut blanked = Cow::Borrowed(text);
    for rule in RULES.select_rules(RuleKind::Data).filter(|rule| rule.applies_at(level)) {
        let Some(regex) = rule.select_regex(text).filter(|regex| regex.is_match(text)) else { continue };
        let group_index = regex.capture_names().position(|name| name == Some("data")).unwrap_or(0);
        for group in regex.captures_iter(text).filter_map(|captures| captures.get(group_index)) {
            blanked.to_mut()[group.range()].fill(b'_');
        }
    }
    blanked
}
