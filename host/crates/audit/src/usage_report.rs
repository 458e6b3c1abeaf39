//! The report of the grants that runs used, and of their denials.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::{CaseOutcome, Decision, EventKind, format_count};

use crate::error_codes::RUN_WITHOUT_PLAN;
use crate::render::{JSON_FORMAT_VERSION, Page, Report, Severity, Table};

#[derive(Serialize)]
pub struct UsageReport {
    format: u32,
    runs: Vec<String>,
    denials: Vec<DenialCount>,
    unused: Vec<GrantUsage>,
    used: Vec<GrantUsage>,
    /// The reasons why a grant that is listed as unused may still be required.
    caveats: Vec<String>,
}

#[derive(Serialize, PartialEq, Eq, Hash)]
struct DeniedAction {
    case: String,
    action: String,
    rule: String,
}

#[derive(Serialize)]
struct DenialCount {
    #[serde(flatten)]
    denied: DeniedAction,
    #[serde(rename = "times")]
    count: u64,
}

#[derive(Serialize)]
struct GrantUsage {
    rule: String,
    /// The value of the rule in the run's `effective.json`.
    value: Option<Value>,
    #[serde(rename = "times")]
    count: u64,
}

#[derive(Default)]
struct UsageCounters {
    granted_rules: IndexSet<String>,
    rule_values: HashMap<String, Value>,
    use_counts: HashMap<String, u64>,
    denial_counts: IndexMap<DeniedAction, u64>,
    /// Whether each planned case passed in any of the runs, by case name.
    has_passed: HashMap<String, bool>,
    caveats: Vec<String>,
}

impl UsageReport {
    /// Sums the counts of all `directories`, such as the shards of one run.
    pub fn from_run_directories(directories: &[PathBuf]) -> Result<Self, CommandError> {
        let mut counters = UsageCounters::default();
        directories.iter().try_for_each(|directory| counters.add_run(directory))?;
        let UsageCounters { granted_rules, mut rule_values, use_counts, denial_counts, has_passed, mut caveats } =
            counters;
        let not_passed_count = has_passed.values().filter(|has_passed| !**has_passed).count() as u64;
        if not_passed_count > 0 {
            caveats.push(format!("{} did not pass, or did not run", format_count(not_passed_count, "case")));
        }
        let describe_rule = |rule: String| GrantUsage {
            value: rule_values.remove(&rule),
            count: use_counts.get(&rule).copied().unwrap_or(0),
            rule,
        };
        let (unused, used) = granted_rules.into_iter().map(describe_rule).partition(|grant| grant.count == 0);
        let denials = denial_counts.into_iter().map(|(denied, count)| DenialCount { denied, count }).collect();
        let runs = directories.iter().map(|directory| directory.display().to_string()).collect();
        Ok(Self { format: JSON_FORMAT_VERSION, runs, denials, unused, used, caveats })
    }
}

impl UsageCounters {
    fn add_run(&mut self, directory: &Path) -> Result<(), CommandError> {
        let mut case_names: Option<Vec<String>> = None;
        let mut is_finished = false;
        for event in tapgate_reporters::read_events(directory)? {
            let event = event?;
            let get_case_name = || case_names.as_ref()?.get(event.case? as usize).cloned();
            match event.kind {
                EventKind::Planned(plan) => {
                    self.granted_rules.extend(plan.rules);
                    let names: Vec<String> = plan.cases.into_iter().map(|case| case.name).collect();
                    for name in &names {
                        self.has_passed.entry(name.clone()).or_default();
                    }
                    case_names = Some(names);
                }
                EventKind::Decision(Decision { allowed: true, rule, .. }) => {
                    *self.use_counts.entry(rule).or_default() += 1
                }
                EventKind::Decision(Decision { action, rule, .. }) => {
                    let denied = DeniedAction { case: get_case_name().unwrap_or_default(), action, rule };
                    *self.denial_counts.entry(denied).or_default() += 1;
                }
                EventKind::CaseFinished { outcome: CaseOutcome::Passed, .. } => {
                    self.has_passed.extend(get_case_name().map(|name| (name, true)));
                }
                EventKind::RunFinished => is_finished = true,
                _ => {}
            }
        }
        if case_names.is_none() {
            let message = format!("the run in {} ended before it had a plan", directory.display());
            return Err(CommandError::unverified(Diagnostic::new(RUN_WITHOUT_PLAN, message)));
        }
        self.caveats.extend((!is_finished).then(|| format!("the run in {} did not finish", directory.display())));
        self.read_rule_values(directory);
        Ok(())
    }

    /// The values are optional in the report, so an unreadable `effective.json` is not an error.
    fn read_rule_values(&mut self, directory: &Path) {
        let Ok(json) = std::fs::read(directory.join("effective.json")) else { return };
        let Ok(registry) = serde_json::from_slice::<Value>(&json) else { return };
        let rules: HashSet<&str> = self.granted_rules.iter().map(String::as_str).collect();
        for table in ["lanes", "secrets"] {
            collect_rule_values(table.into(), &registry[table], &rules, &mut self.rule_values);
        }
    }
}

/// Adds to `rule_values` each value at or below `key` whose key is in `rules`.
fn collect_rule_values(key: String, value: &Value, rules: &HashSet<&str>, rule_values: &mut HashMap<String, Value>) {
    match value {
        _ if rules.contains(key.as_str()) => {
            let mut value = value.clone();
            if let Some(members) = value.as_object_mut() {
                members.retain(|_, member| !member.is_null());
            }
            rule_values.insert(key, value);
        }
        Value::Object(members) => {
            for (name, member) in members {
                collect_rule_values(format!("{key}.{name}"), member, rules, rule_values);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                collect_rule_values(format!("{key}[{index}]"), item, rules, rule_values);
            }
        }
        _ => {}
    }
}

impl Report for UsageReport {
    fn build_page(&self) -> Page {
        let format_grant = |grant: &GrantUsage| {
            vec![grant.rule.clone(), grant.value.as_ref().map(Value::to_string).unwrap_or_default()]
        };
        let denial_rows = self.denials.iter().map(|DenialCount { denied, count }| {
            vec![denied.case.clone(), denied.action.clone(), denied.rule.clone(), count.to_string()]
        });
        let used_rows = self.used.iter().map(|grant| [format_grant(grant), vec![grant.count.to_string()]].concat());
        let tables = vec![
            Table::new("Denials", &["Case", "Asked for", "Rule", "Times"], denial_rows).with_severity(Severity::Alert),
            Table::new("Unused grants", &["Rule", "Value"], self.unused.iter().map(format_grant)),
            Table::new("Before removing one", &["Note"], self.caveats.iter().map(|caveat| vec![caveat.clone()])),
            Table::new("Used grants", &["Rule", "Value", "Times"], used_rows),
        ];
        let title = format!(
            "{} and {}",
            format_count(self.denials.len() as u64, "denial"),
            format_count(self.unused.len() as u64, "unused grant")
        );
        let severity = if self.denials.is_empty() { Severity::Info } else { Severity::Alert };
        Page { title, severity, preposition: "in", subject: self.runs.join(", "), tables }
    }
}
