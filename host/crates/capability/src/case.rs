//! The identity of a case.

use std::path::PathBuf;

use tapgate_config::text::compute_sha256_hex;
use tapgate_config::{Registry, ScenarioConfig};
use tapgate_events::{NAME_SEPARATOR, PlannedCase, Position};

/// The length of the readable part of a directory name that is derived from a file or a title.
const MAX_DIRECTORY_LABEL_LENGTH: usize = 48;

/// One scenario, or one test of a test file, with one variant.
#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    pub name: String,
    /// The path of its directory under `cases/`, which is unique in the run.
    pub directory: String,
    pub scenario: String,
    pub variant: Option<String>,
    pub reference: String,
    /// The file that the row's glob matched, relative to the registry's directory.
    pub matched_file: Option<PathBuf>,
    /// For a test: the redacted titles of its enclosing groups, then its own.
    pub titles: Vec<String>,
    /// Where the test is declared.
    pub position: Option<Position>,
    /// A filter gave its complete id or name, which overrides an exclusion.
    pub is_selected_by_name: bool,
    /// Its index among the cases of all shards.
    pub plan_index: usize,
}

impl Case {
    pub fn new(scenario: &str, variant: Option<&String>, namespace: &str) -> Self {
        let name = variant.map_or_else(|| scenario.into(), |variant| format!("{variant}/{scenario}"));
        Self {
            reference: compute_reference(namespace, &name),
            directory: name.clone(),
            name,
            scenario: scenario.into(),
            variant: variant.cloned(),
            matched_file: None,
            titles: Vec::new(),
            position: None,
            is_selected_by_name: false,
            plan_index: 0,
        }
    }

    /// Returns the case of one file that this row's glob matched.
    pub fn create_file_case(&self, file: PathBuf) -> Self {
        let name = format!("{}{NAME_SEPARATOR}{}", self.name, file.display());
        let label = file.file_name().unwrap_or_default().to_string_lossy();
        let directory = format!("{}/{}", self.directory, format_directory_name(&label, &name));
        Self { name, directory, matched_file: Some(file), ..self.clone() }
    }

    /// Returns the case of a test in this file. `duplicate_index` counts the earlier tests with equal `titles`.
    pub fn create_test_case(&self, titles: Vec<String>, duplicate_index: usize, position: Option<Position>) -> Self {
        let name = format!("{}{NAME_SEPARATOR}{}", self.name, titles.join(NAME_SEPARATOR));
        let label = titles.last().map_or("", String::as_str);
        let key = format!("{}\0{duplicate_index}", titles.join("\0"));
        let directory = format!("{}/{}", self.directory, format_directory_name(label, &key));
        Self { name, directory, titles, position, ..self.clone() }
    }

    /// Gives it a `reference` that no other case of the row has.
    pub fn with_own_reference(self) -> Self {
        Self { reference: compute_reference(&self.reference, &self.directory), ..self }
    }

    /// Returns its repetition `number`, which has the same `reference`.
    pub fn create_repetition(&self, number: usize) -> Self {
        let row_name_length = self.get_row_name().len();
        let insert_number = |text: &str| format!("{}#{number}{}", &text[..row_name_length], &text[row_name_length..]);
        Self { name: insert_number(&self.name), directory: insert_number(&self.directory), ..self.clone() }
    }

    /// Returns `scenario` or `variant/scenario`, with which both `name` and `directory` start.
    pub fn get_row_name(&self) -> &str {
        self.name.split(NAME_SEPARATOR).next().unwrap_or_default()
    }

    pub fn scenario_config<'a>(&self, registry: &'a Registry) -> &'a ScenarioConfig {
        &registry.scenarios[&self.scenario]
    }

    /// Returns the path of its source, relative to the registry's directory.
    pub fn get_source<'a>(&'a self, registry: &'a Registry) -> Option<&'a PathBuf> {
        self.matched_file.as_ref().or(self.scenario_config(registry).source.as_ref())
    }

    pub fn get_exclusion_reason<'a>(&self, registry: &'a Registry) -> Option<&'a String> {
        self.scenario_config(registry).excluded.as_ref().filter(|_| !self.is_selected_by_name)
    }

    pub fn to_planned_case(&self, registry: &Registry) -> PlannedCase {
        let config = self.scenario_config(registry);
        PlannedCase {
            name: self.name.clone(),
            scenario: self.scenario.clone(),
            variant: self.variant.clone(),
            lane: config.lane.clone(),
            description: config.description.clone(),
            source: self.get_source(registry).map(|source| source.display().to_string()),
            place: self.plan_index,
            titles: self.titles.clone(),
            at: self.position.clone(),
            directory: (self.directory != self.name).then(|| self.directory.clone()),
        }
    }
}

fn compute_reference(namespace: &str, name: &str) -> String {
    format!("t{}", &compute_sha256_hex(format!("{namespace}\0{name}"))[..15])
}

/// Returns the ASCII words of `label`, followed by a digest of `key`.
fn format_directory_name(label: &str, key: &str) -> String {
    let words = label.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name: String = words.flat_map(|word| word.chars().chain(['-'])).take(MAX_DIRECTORY_LABEL_LENGTH).collect();
    name += &compute_sha256_hex(key)[..16];
    name
}
