//! The report of `tapgate audit --against`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use tapgate_config::ScenarioConfig;
use tapgate_events::format_count;

use super::change::{Change, Effect};
use super::exposure::add_exposure_changes;
use super::scenarios::{ScenarioComparer, add_file_access_changes};
use super::sections::compare_by_name;
use crate::baseline::Baseline;
use crate::entry::AuditEntry;
use crate::file_access::FileAccessSummary;
use crate::inventory::Inventory;
use crate::render::{JSON_FORMAT_VERSION, Page, Report, Severity, Table};

/// The number of changed files that the change of one directory names.
const MAX_LISTED_FILES: usize = 5;

#[derive(Debug, Serialize)]
pub struct DiffReport {
    format: u32,
    against: String,
    pub widened: bool,
    /// Sorted by effect, so those that widen access come first.
    pub(crate) changes: Vec<Change>,
    caveats: Vec<String>,
}

/// The reason why a directory that a command names was not compared.
#[derive(Debug, thiserror::Error)]
enum IncomparableDirectory {
    #[error("which holds the whole suite")]
    ContainsSuite,
    #[error("which has no tracked files to compare")]
    Untracked,
}

impl DiffReport {
    /// `list_loaded_paths` returns the files and the directories that a row of `new` loads. It is called only for the
    /// rows of sensitive lanes. `get_file_access` returns `None` for a row without test files, and is called only
    /// for a row that is new or has a new `source`.
    pub fn new(
        baseline: Baseline,
        new: &Inventory,
        list_loaded_paths: impl Fn(&ScenarioConfig) -> Vec<PathBuf>,
        get_file_access: impl Fn(&ScenarioConfig) -> Option<FileAccessSummary>,
    ) -> Self {
        let Baseline { name, inventory: old, mut caveats } = baseline;
        let mut changes = Vec::new();
        for (old_sections, new_sections) in old.list_tables().into_iter().zip(new.list_tables()) {
            // A second name for a lane or a surface grants nothing, but one for a secret or a mount is a second grant.
            let detect_renames = std::ptr::eq(new_sections, &new.lanes) || std::ptr::eq(new_sections, &new.surfaces);
            compare_by_name(old_sections, new_sections, detect_renames, &mut changes);
        }
        ScenarioComparer::new(&old, new, &mut changes).compare_scenarios(list_loaded_paths);
        add_file_access_changes(&old, new, get_file_access, &mut changes);
        add_exposure_changes(&old.suite, &new.suite, &mut changes);
        let sections = new.list_tables().into_iter().chain([&new.scenarios]).flat_map(|sections| sections.values());
        let entries: Vec<&AuditEntry> = sections.flat_map(|section| &section.entries).collect();
        for AuditEntry { key, directories, .. } in &entries {
            for directory in directories {
                match compare_directory(&old, new, key, directory) {
                    Ok(change) => changes.extend(change),
                    Err(reason) => caveats.push(format!("{key} names the directory {}, {reason}", directory.display())),
                }
            }
        }
        changes.sort_by_key(|change| change.effect);

        let files: BTreeSet<&PathBuf> = entries.iter().flat_map(|entry| &entry.file).collect();
        let untracked_files = files.into_iter().filter(|path| old.files.is_untracked(path));
        caveats.extend(untracked_files.map(|path| format!("{} is not in git, so it was not compared", path.display())));
        let widened = changes.iter().any(Change::is_widening);
        Self { format: JSON_FORMAT_VERSION, against: name, widened, changes, caveats }
    }

    fn build_change_table(&self, title: &str, effect: Effect) -> Table {
        let format_row = |change: &Change| {
            let description = match (&change.before, &change.after) {
                (Some(before), Some(after)) => format!("{before} → {after}"),
                (Some(before), None) => format!("no longer: {before}"),
                (None, after) => after.clone().unwrap_or_default(),
            };
            vec![change.key.clone(), description, change.note.clone()]
        };
        let rows = self.changes.iter().filter(|change| change.effect == effect).map(format_row);
        Table::new(title, &["Key", "Change", "Note"], rows)
    }
}

/// A native command may load any file in a directory that it names, so a change of any of them widens access.
fn compare_directory(
    old: &Inventory,
    new: &Inventory,
    key: &str,
    directory: &Path,
) -> Result<Option<Change>, IncomparableDirectory> {
    // Otherwise every edit of a scenario would widen access.
    if new.suite.directory.starts_with(new.files.resolve_path(directory)) {
        return Err(IncomparableDirectory::ContainsSuite);
    }
    let changed_files = old.files.list_changed_files(directory, &new.files).ok_or(IncomparableDirectory::Untracked)?;
    if changed_files.is_empty() {
        return Ok(None);
    }
    let names: Vec<String> =
        changed_files.iter().take(MAX_LISTED_FILES).map(|path| path.display().to_string()).collect();
    let note = format!("{} in a directory that it names", format_count(changed_files.len() as u64, "file"));
    Ok(Some(Change::from_description(Effect::Widened, key, &format!("changed: {}", names.join(", "))).with_note(note)))
}

impl Report for DiffReport {
    fn build_page(&self) -> Page {
        let tables = vec![
            self.build_change_table("Widened", Effect::Widened).with_severity(Severity::Alert),
            self.build_change_table("Narrowed", Effect::Narrowed),
            self.build_change_table("Other changes", Effect::Noted),
            Table::new("Not compared", &["What"], self.caveats.iter().map(|caveat| vec![caveat.clone()])),
        ];
        let qualifier = if self.caveats.is_empty() { "" } else { " in what was compared" };
        let title = match (self.widened, self.changes.is_empty()) {
            (true, _) => format!("Access widened: {} to review", format_count(tables[0].rows.len() as u64, "change")),
            (false, false) => format!("Access did not widen{qualifier}"),
            (false, true) => format!("Access did not widen: nothing changed{qualifier}"),
        };
        let severity = if self.widened { Severity::Alert } else { Severity::Info };
        Page { title, severity, preposition: "against", subject: self.against.clone(), tables }
    }
}
