//! Formats the registry's tables for an existing suite.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use tapgate_config::{Roots, Suite};
use tapgate_runner::languages::{detect_file_kind, list_source_paths};
use tapgate_runner::unregistered::find_unregistered_files;
use tapgate_sandbox::FileKind;

use super::suite::ExistingSuite;
use crate::scaffold::files::quote_toml_string;

const MAX_ID_LENGTH: usize = 60;

/// Returns each variable that becomes a secret, with the secret's name. A secret needs a `surface` to be sent to.
pub fn list_secret_names<'a>(suite: &'a ExistingSuite, surface: Option<&str>) -> Vec<(&'a str, String)> {
    let variables = suite.variables.iterate_credentials().filter(|_| surface.is_some());
    variables.map(|variable| (variable, variable.to_lowercase())).collect()
}

pub fn format_secret_tables(suite: &ExistingSuite, surface: Option<&str>) -> String {
    let format_table = |(variable, name): (&str, String)| {
        format!("[secrets.{name}]\nenv = \"{variable}\"\nsurfaces = [\"{}\"]\n\n", surface.unwrap_or_default())
    };
    list_secret_names(suite, surface).into_iter().map(format_table).collect()
}

pub fn format_test_rows(suite: &ExistingSuite, lane: &str, surface: Option<&str>) -> String {
    let base_url = suite.variables.find_base_url().zip(surface);
    let url_entry = base_url.map(|(variable, surface)| format!("{variable} = {{ surface = \"{surface}\" }}"));
    let secrets = list_secret_names(suite, surface).into_iter();
    let secret_entries = secrets.map(|(variable, name)| format!("{variable} = {{ secret = \"{name}\" }}"));
    let shared_entries: Vec<String> = url_entry.into_iter().chain(secret_entries).collect();

    let mut used_ids = HashSet::new();
    let mut text = String::new();
    for row in &suite.rows {
        let id = choose_id(&row.source.base_path, &mut used_ids);
        text += &format!("\n[scenarios.{id}]\nsource = {}\n", quote_toml_string(&row.source.pattern.to_string_lossy()));
        text += &format!("lane = \"{lane}\"\n");
        if row.is_serial {
            text += "serial = true # the files share session fixtures\n";
        }
        let mut entries = shared_entries.clone();
        entries.extend(row.disables_coverage.then(|| "PYTEST_ADDOPTS = \"--no-cov\"".into()));
        if !entries.is_empty() {
            text += &format!("env = {{ {} }}\n", entries.join(", "));
        }
    }
    text
}

/// Lists the files that are not among the `existing` tests although a glob matches them, and those that a run would
/// refuse because they have no row. Also returns the number of entries.
pub fn format_unregistered_table(existing: &ExistingSuite, suite: &Suite) -> (String, u64) {
    let test_files: HashSet<&PathBuf> = existing.test_files.iter().collect();
    let matched_files = suite.registry.scenarios.values().flat_map(|row| list_source_paths(suite, row)).flatten();
    let unmatched_files = find_unregistered_files(suite, &Roots::from_suite(suite)).into_iter();
    let files = matched_files.chain(unmatched_files.map(|file| suite.format_path(&file.source).into()));
    let mut reasons = BTreeMap::new();
    for file in files.filter(|file| !test_files.contains(file)) {
        if detect_file_kind(&suite.resolve_path(&file)) == Some(FileKind::Test) {
            reasons.insert(file, "ignored by git, outside `testpaths`, or written for another framework");
        } else {
            // An entry for a directory that has tests would also exempt those that are added later.
            let has_no_tests = |root: &&PathBuf| !test_files.iter().any(|test_file| test_file.starts_with(root));
            let root = existing.roots.iter().filter(|root| file.starts_with(root)).find(has_no_tests);
            reasons.insert(root.cloned().unwrap_or(file), "`tapgate init` found no test in it");
        }
    }
    let format_entry =
        |(path, reason): (&PathBuf, &&str)| format!("{} = \"{reason}\"\n", quote_toml_string(&path.to_string_lossy()));
    let entries: String = reasons.iter().map(format_entry).collect();
    (if entries.is_empty() { entries } else { format!("\n[unregistered]\n{entries}") }, reasons.len() as u64)
}

/// Joins the words of `path`, and appends a number if that id is in `used_ids`.
fn choose_id(path: &Path, used_ids: &mut HashSet<String>) -> String {
    let text = path.with_extension("").display().to_string();
    let words: Vec<&str> =
        text.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut base_id = if words.is_empty() { "tests".into() } else { words.join("-") };
    base_id.truncate(MAX_ID_LENGTH);
    let mut id = base_id.clone();
    let mut number = 1;
    while !used_ids.insert(id.clone()) {
        number += 1;
        id = format!("{base_id}-{number}");
    }
    id
}
