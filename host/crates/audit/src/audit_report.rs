//! The report of what a registry grants.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use tapgate_config::ScenarioConfig;
use tapgate_events::format_count;

use crate::entry::{AuditEntry, EntryKind, Section, Sections};
use crate::file_access::FileAccessSummary;
use crate::inventory::Inventory;
use crate::render::{JSON_FORMAT_VERSION, Page, Report, Severity, Table};

/// The code that a row runs.
#[derive(Debug, Clone, Default, Serialize)]
pub struct ScenarioCode {
    /// The hash of every file that it loads. `None` for a command, and for code that fails to load.
    pub hash: Option<String>,
    /// The imports of a compiled component.
    pub imports: Option<Vec<String>>,
    /// Whether `tapgate build` runs native code to build it.
    pub is_built_natively: bool,
    /// Present if the row has a test file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_access: Option<FileAccessSummary>,
    /// The error message, if it fails to load.
    pub problem: Option<String>,
}

#[derive(Serialize)]
pub struct AuditReport<'a> {
    format: u32,
    registry: String,
    lanes: &'a Sections,
    secrets: &'a Sections,
    surfaces: &'a Sections,
    mounts: &'a Sections,
    variants: &'a Sections,
    settings: &'a Sections,
    /// The native commands, each followed by the files that it names.
    commands: Vec<&'a AuditEntry>,
    scenarios: IndexMap<&'a str, ScenarioSummary<'a>>,
}

#[derive(Serialize)]
struct ScenarioSummary<'a> {
    lane: &'a str,
    #[serde(rename = "holds")]
    sensitive_grants: &'a [&'static str],
    timeout: String,
    #[serde(flatten)]
    code: ScenarioCode,
    #[serde(flatten)]
    section: &'a Section,
}

impl<'a> AuditReport<'a> {
    pub fn new(inventory: &'a Inventory, describe_code: impl Fn(&ScenarioConfig) -> ScenarioCode) -> Self {
        let Inventory { suite, lanes, secrets, surfaces, mounts, variants, settings, scenarios, .. } = inventory;
        let summarize_scenario = |(id, scenario): (&'a String, &'a ScenarioConfig)| {
            let summary = ScenarioSummary {
                lane: &scenario.lane,
                sensitive_grants: &inventory.sensitive_grants[&scenario.lane],
                timeout: inventory.get_timeout(scenario).to_string(),
                code: describe_code(scenario),
                section: &scenarios[id],
            };
            (id.as_str(), summary)
        };
        let commands = [settings, surfaces, scenarios]
            .into_iter()
            .flat_map(|sections| sections.values())
            .flat_map(|section| section.entries.iter().filter(|entry| belongs_to_command(entry, section)));
        let paths: Vec<String> = suite.documents.iter().map(|document| document.path.display().to_string()).collect();
        Self {
            format: JSON_FORMAT_VERSION,
            registry: paths.join(" + "),
            commands: commands.collect(),
            scenarios: suite.registry.scenarios.iter().map(summarize_scenario).collect(),
            lanes,
            secrets,
            surfaces,
            mounts,
            variants,
            settings,
        }
    }
}

/// Returns whether `entry` is a native command, or a file that one names.
fn belongs_to_command(entry: &AuditEntry, section: &Section) -> bool {
    let has_command_key =
        || section.entries.iter().any(|other| other.kind == EntryKind::Command && other.key == entry.key);
    entry.kind == EntryKind::Command || (entry.kind == EntryKind::File && has_command_key())
}

impl Report for AuditReport<'_> {
    fn build_page(&self) -> Page {
        let alert_rows = [self.lanes, self.secrets, self.surfaces, self.mounts, self.variants, self.settings]
            .into_iter()
            .flat_map(|sections| sections.values())
            .flat_map(|section| &section.entries)
            .filter(|entry| !entry.alerts.is_empty())
            .map(|entry| vec![entry.key.clone(), entry.value.clone(), entry.alerts.join("; ")]);
        let alert_table = Table::new("Look at these first", &["Key", "Value", "Why"], alert_rows);
        let mut tables = vec![alert_table.with_severity(Severity::Alert)];

        tables.extend(self.lanes.iter().map(|(name, lane)| build_section_table(&format!("Lane {name}"), [lane])));
        tables.extend([
            build_section_table("Secrets", self.secrets.values()),
            build_section_table("Surfaces", self.surfaces.values()),
            build_section_table("Mounts", self.mounts.values()),
            build_section_table("Variants", self.variants.values()),
        ]);
        let command_rows = self.commands.iter().map(|entry| match entry.kind {
            EntryKind::File => vec![String::new(), format!("names {}", entry.value), String::new()],
            _ => format_entry_row(entry),
        });
        let scenario_rows = self.scenarios.iter().map(|(id, scenario)| scenario.format_row(id));
        let file_rows = self.scenarios.iter().filter_map(|(id, scenario)| {
            let access = scenario.code.file_access.as_ref()?;
            Some(vec![(*id).into(), access.format_read_access(), access.format_write_access()])
        });
        let scenario_entries = self.scenarios.values().flat_map(|scenario| &scenario.section.entries);
        let variable_rows = scenario_entries.filter(|entry| entry.is_environment_variable()).map(format_entry_row);
        tables.extend([
            Table::new("Native commands, which run outside the sandbox", &["Key", "Command", "Note"], command_rows),
            build_section_table("Settings", self.settings.values()),
            Table::new("Scenarios", &["Scenario", "Lane", "Runs", "Hash", "Note"], scenario_rows),
            Table::new("File access of test files", &["Scenario", "Read", "Write"], file_rows),
            Table::new("Environment variables", &["Key", "Value", "Note"], variable_rows),
        ]);

        let title = format!(
            "{} on {}",
            format_count(self.scenarios.len() as u64, "scenario"),
            format_count(self.lanes.len() as u64, "lane")
        );
        Page { title, severity: Severity::Info, preposition: "in", subject: self.registry.clone(), tables }
    }
}

fn build_section_table<'a>(title: &str, sections: impl IntoIterator<Item = &'a Section>) -> Table {
    Table::new(title, &["Key", "Value", "Note"], sections.into_iter().flat_map(format_section_rows))
}

/// Puts all limits in one row, and omits the commands, which have their own table.
fn format_section_rows(section: &Section) -> Vec<Vec<String>> {
    let entries = section.entries.iter().filter(|entry| !belongs_to_command(entry, section));
    let (limits, others): (Vec<_>, Vec<_>) = entries.partition(|entry| matches!(entry.kind, EntryKind::Limit { .. }));
    let mut rows: Vec<_> = others.into_iter().map(format_entry_row).collect();
    if !limits.is_empty() {
        let limits: Vec<String> = limits.iter().map(|entry| format!("{} {}", entry.group, entry.value)).collect();
        rows.push(vec![format!("{}.(limits)", section.key), limits.join(", ")]);
    }
    rows
}

fn format_entry_row(entry: &AuditEntry) -> Vec<String> {
    vec![entry.key.clone(), entry.value.clone(), entry.format_remarks()]
}

impl ScenarioSummary<'_> {
    fn format_row(&self, id: &str) -> Vec<String> {
        let list_values = |group: &'static str| {
            self.section.entries.iter().filter(move |entry| entry.group == group).map(|entry| entry.value.as_str())
        };
        let ScenarioCode { hash, imports, is_built_natively, file_access: _, problem } = &self.code;
        let mut notes: Vec<String> = ["timeout", "fixtures", "config", "excluded"]
            .into_iter()
            .filter_map(|key| Some(format!("{key}: {}", list_values(key).next()?)))
            .collect();
        let inputs: Vec<&str> = list_values("inputs").collect();
        notes.extend((!inputs.is_empty()).then(|| format!("inputs: {}", inputs.join(", "))));
        notes
            .extend((!self.sensitive_grants.is_empty()).then(|| format!("holds {}", self.sensitive_grants.join(", "))));
        notes.extend(is_built_natively.then(|| "built natively".into()));
        notes.extend(imports.as_deref().map(|imports| format!("imports {}", abbreviate_imports(imports))));
        notes.extend(problem.iter().flat_map(|message| message.lines().next()).map(Into::into));
        let entry_point = list_values("source").chain(list_values("command")).next().unwrap_or_default();
        let hash = hash.as_ref().map_or_else(String::new, |hash| format!("{hash:.12}"));
        vec![id.into(), self.lane.into(), entry_point.into(), hash, notes.join("; ")]
    }
}

/// Shortens `tapgate:scenario/http@0.1.0` to `http`, and `wasi:io/poll@0.2.6` to `wasi:io`.
fn abbreviate_imports(imports: &[String]) -> String {
    let names = imports.iter().map(|import| {
        let name = import.split('@').next().unwrap_or(import);
        name.strip_prefix("tapgate:scenario/").unwrap_or_else(|| name.split('/').next().unwrap_or(name))
    });
    // Every component imports these two interfaces, which define only types.
    let names = names.filter(|name| !["types", "error"].contains(name));
    Vec::from_iter(names.collect::<IndexSet<_>>()).join(", ")
}
