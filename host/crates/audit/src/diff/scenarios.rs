//! Compares the rows of two registries. A row has the access of its lane.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use tapgate_config::ScenarioConfig;

use super::change::{Change, Effect};
use super::sections::{compare_sections, list_grants};
use crate::entry::Section;
use crate::file_access::FileAccessSummary;
use crate::inventory::Inventory;

/// The number of additional grants that the note of a row names when the row moves to another lane.
const MAX_LISTED_GRANTS: usize = 5;

const GENERATED_DIRECTORY_NAMES: [&str; 4] = ["target", "__pycache__", ".git", ".tapgate"];

pub struct ScenarioComparer<'a> {
    old: &'a Inventory,
    new: &'a Inventory,
    /// Caches the effect and the note of a move, by the names of the old and the new lane.
    lane_moves: HashMap<(&'a str, &'a str), (Effect, String)>,
    changes: &'a mut Vec<Change>,
}

impl<'a> ScenarioComparer<'a> {
    pub fn new(old: &'a Inventory, new: &'a Inventory, changes: &'a mut Vec<Change>) -> Self {
        Self { old, new, lane_moves: HashMap::new(), changes }
    }

    pub fn compare_scenarios(mut self, list_loaded_paths: impl Fn(&ScenarioConfig) -> Vec<PathBuf>) {
        let new_scenarios = &self.new.suite.registry.scenarios;
        for (id, scenario) in new_scenarios {
            let section = &self.new.scenarios[id];
            let sensitive_grants = &self.new.sensitive_grants[&scenario.lane];
            let is_sensitive = !sensitive_grants.is_empty();
            let note = if is_sensitive {
                format!("the lane {} holds {}", scenario.lane, sensitive_grants.join(", "))
            } else {
                String::new()
            };
            let create_change = |effect, description: &str| {
                Change::from_description(effect, &section.key, description).with_note(&note)
            };
            let Some(old_scenario) = self.old.suite.registry.scenarios.get(id) else {
                let effect = if is_sensitive { Effect::Widened } else { Effect::Noted };
                self.changes.push(create_change(effect, &format!("new, on {}", scenario.lane)));
                self.changes.extend(list_grants(section));
                let variables = section.entries.iter().filter(|entry| entry.is_environment_variable());
                self.changes
                    .extend(variables.map(|entry| Change::new(Effect::Noted, &entry.key, None, Some(&entry.value))));
                continue;
            };
            self.compare_lanes(&section.key, old_scenario, scenario);
            self.compare_timeouts(&section.key, old_scenario, scenario);
            self.changes.extend(compare_sections(&self.old.scenarios[id], section));
            if !is_sensitive {
                continue;
            }
            if old_scenario.excluded.is_some() && scenario.excluded.is_none() {
                self.changes.push(create_change(Effect::Widened, "now runs"));
            }
            let changed_files = self.list_changed_files(list_loaded_paths(scenario));
            if !changed_files.is_empty() {
                self.changes.push(create_change(Effect::Noted, &format!("changed code: {}", changed_files.join(", "))));
            }
        }
        for (_, section) in self.old.scenarios.iter().filter(|(id, _)| !new_scenarios.contains_key(*id)) {
            let change = Change::from_description(Effect::Noted, &section.key, "removed");
            self.changes.push(change.with_note("it is no longer tested"));
        }
    }

    fn compare_lanes(&mut self, key: &str, old_scenario: &'a ScenarioConfig, new_scenario: &'a ScenarioConfig) {
        let old_lane = &old_scenario.lane;
        let new_lane = &new_scenario.lane;
        if old_lane == new_lane {
            return;
        }
        let classify_move = || classify_lane_move(&self.old.lanes[old_lane], &self.new.lanes[new_lane]);
        let (effect, note) = self.lane_moves.entry((old_lane, new_lane)).or_insert_with(classify_move).clone();
        self.changes.push(Change::new(effect, &format!("{key}.lane"), Some(old_lane), Some(new_lane)).with_note(note));
    }

    fn compare_timeouts(&mut self, key: &str, old_scenario: &ScenarioConfig, new_scenario: &ScenarioConfig) {
        let old_timeout = self.old.get_timeout(old_scenario);
        let new_timeout = self.new.get_timeout(new_scenario);
        if old_scenario.timeout != new_scenario.timeout && old_timeout != new_timeout {
            let effect = if new_timeout > old_timeout { Effect::Widened } else { Effect::Narrowed };
            let key = format!("{key}.timeout");
            self.changes.push(Change::new(
                effect,
                &key,
                Some(&old_timeout.to_string()),
                Some(&new_timeout.to_string()),
            ));
        }
    }

    /// Returns the files at or under `loaded_paths` whose content differs between the two sides.
    fn list_changed_files(&self, loaded_paths: Vec<PathBuf>) -> Vec<String> {
        let is_generated = |name: &str| GENERATED_DIRECTORY_NAMES.contains(&name);
        let walk_path = |path: PathBuf| {
            let entries = walkdir::WalkDir::new(path).follow_root_links(false).into_iter();
            entries.filter_entry(move |entry| !entry.file_name().to_str().is_some_and(is_generated)).flatten()
        };
        let paths: BTreeSet<PathBuf> =
            loaded_paths.into_iter().flat_map(walk_path).map(|entry| entry.into_path()).collect();
        let relative_paths = paths.iter().map(|path| path.strip_prefix(&self.new.suite.directory).unwrap_or(path));
        let is_changed = |path: &&Path| self.old.files.get_digest(path) != self.new.files.get_digest(path);
        relative_paths.filter(is_changed).map(|path| path.display().to_string()).collect()
    }
}

/// Reports the file access of each row that is new or has a new `source`. It does not widen access, because `roots`
/// grants it: any scenario becomes a test file by a change of its code alone.
pub fn add_file_access_changes(
    old: &Inventory,
    new: &Inventory,
    get_file_access: impl Fn(&ScenarioConfig) -> Option<FileAccessSummary>,
    changes: &mut Vec<Change>,
) {
    for (id, scenario) in &new.suite.registry.scenarios {
        let old_scenario = old.suite.registry.scenarios.get(id);
        if old_scenario.is_none_or(|old_scenario| old_scenario.source != scenario.source)
            && let Some(access) = get_file_access(scenario)
        {
            let note = format!("{}; {}", access.format_read_access(), access.format_write_access());
            let change = Change::from_description(Effect::Noted, &new.scenarios[id].key, "runs test files");
            changes.push(change.with_note(note));
        }
    }
}

/// Returns the effect of moving a row from `old_lane` to `new_lane`, and a note with the grants that it gains.
fn classify_lane_move(old_lane: &Section, new_lane: &Section) -> (Effect, String) {
    let changes = compare_sections(old_lane, new_lane);
    let effect = changes.iter().map(|change| change.effect).min().unwrap_or(Effect::Noted);
    let new_grants: Vec<&Change> = changes.iter().filter(|change| change.is_widening()).collect();
    let format_grant = |grant: &&Change| format!("{} = {}", grant.key, grant.after.as_deref().unwrap_or_default());
    let listed = new_grants.iter().take(MAX_LISTED_GRANTS).map(format_grant).collect::<Vec<_>>().join("; ");
    let note = match new_grants.len() {
        0 => String::new(),
        1..=MAX_LISTED_GRANTS => format!("it gains {listed}"),
        count => format!("it gains {listed}; and {} more", count - MAX_LISTED_GRANTS),
    };
    (effect, note)
}
