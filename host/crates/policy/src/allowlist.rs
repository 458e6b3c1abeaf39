//! The compiled `gate.allow` entries and their hit counts. Log records, unread 5xx responses and
//! page errors all use this one matcher.

use std::sync::atomic::{AtomicU64, Ordering};

use regex::bytes::{Regex, RegexBuilder};

use tapgate_config::{AllowEntry, Gate};
use tapgate_events::GateAllowance;

/// The number of allowed matches per entry that become events. Later matches are only counted.
const MAX_REPORTED_HITS: u64 = 100;

#[derive(Debug)]
pub struct Allowlist {
    entries: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    config: AllowEntry,
    regex: Regex,
    hit_count: AtomicU64,
}

/// The entry that allows a text.
#[derive(Debug, Clone, Copy)]
pub struct AllowMatch<'a> {
    pub reason: &'a str,
    /// False once the entry has had `MAX_REPORTED_HITS` matches.
    pub should_report: bool,
}

impl Allowlist {
    /// Panics if `gate` has not passed registry validation, which compiles the same patterns.
    pub fn new(gate: &Gate) -> Self {
        let compile_entry = |config: &AllowEntry| Entry {
            regex: RegexBuilder::new(&config.pattern).multi_line(true).crlf(true).build().expect("a validated pattern"),
            config: config.clone(),
            hit_count: AtomicU64::new(0),
        };
        Self { entries: gate.allow.iter().map(compile_entry).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Counts a hit on every entry that matches one of `texts`, and returns the first such entry.
    /// An entry with `during` applies only if `is_running` is true for one of its scenario ids.
    pub fn record_match(&self, texts: &[&[u8]], is_running: impl Fn(&str) -> bool) -> Option<AllowMatch<'_>> {
        let mut first_match = None;
        for entry in &self.entries {
            let is_active = || entry.config.during.as_ref().is_none_or(|ids| ids.iter().any(|id| is_running(id)));
            if texts.iter().any(|text| entry.regex.is_match(text)) && is_active() {
                let should_report = entry.hit_count.fetch_add(1, Ordering::Relaxed) < MAX_REPORTED_HITS;
                first_match.get_or_insert(AllowMatch { reason: &entry.config.reason, should_report });
            }
        }
        first_match
    }

    /// Returns each entry with its hit count, in registry order.
    pub fn list_allowances(&self) -> Vec<GateAllowance> {
        let describe_entry = |entry: &Entry| GateAllowance {
            pattern: entry.config.pattern.clone(),
            reason: entry.config.reason.clone(),
            hits: entry.hit_count.load(Ordering::Relaxed),
            required: entry.config.required,
        };
        self.entries.iter().map(describe_entry).collect()
    }
}
