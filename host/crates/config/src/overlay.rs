//! Merges a registry with its overlays.

use indexmap::IndexSet;
use tapgate_diagnostics::CommandError;
use toml::{Table, Value};

use crate::document::Document;

pub struct MergedDocuments {
    pub table: Table,
    /// The entries of `gate.files` and `gate.containers` that an overlay removed.
    pub dropped_log_sources: Vec<String>,
}

pub fn merge_documents(documents: &[Document]) -> Result<MergedDocuments, CommandError> {
    let mut table = Table::new();
    let mut log_sources = IndexSet::new();
    for document in documents {
        let mut overlay = document.parse_table()?;
        inherit_patterns(&table, &mut overlay);
        merge_tables(&mut table, overlay);
        log_sources.extend(list_log_sources(&table));
    }
    let remaining_sources = list_log_sources(&table);
    let dropped_log_sources = log_sources.into_iter().filter(|name| !remaining_sources.contains(name)).collect();
    Ok(MergedDocuments { table, dropped_log_sources })
}

/// Appends the `gate.patterns` of `base` to those of `overlay`, so that an overlay cannot remove one.
/// The overlay's come first, so that the index in an error is the index in that file.
fn inherit_patterns(base: &Table, overlay: &mut Table) {
    let patterns = overlay.get_mut("gate").and_then(|gate| gate.get_mut("patterns")?.as_array_mut());
    if let Some(patterns) = patterns {
        let inherited: Vec<Value> =
            get_gate_list(base, "patterns").filter(|pattern| !patterns.contains(pattern)).cloned().collect();
        patterns.extend(inherited);
    }
}

fn list_log_sources(registry: &Table) -> Vec<String> {
    let files = get_gate_list(registry, "files").filter_map(Value::as_str).map(String::from);
    let containers = get_gate_list(registry, "containers").filter_map(Value::as_str);
    files.chain(containers.map(|name| format!("container {name}"))).collect()
}

fn get_gate_list<'a>(registry: &'a Table, key: &str) -> impl Iterator<Item = &'a Value> {
    registry.get("gate").and_then(|gate| gate.get(key)?.as_array()).into_iter().flatten()
}

/// Merges tables recursively. Any other value of `overlay` replaces the one in `base`.
fn merge_tables(base: &mut Table, overlay: Table) {
    for (key, value) in overlay {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(base)), Value::Table(overlay)) => merge_tables(base, overlay),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
