//! Compares the entries of two sections.

use super::change::{Change, Effect};
use crate::coverage::IndexedSection;
use crate::entry::{AuditEntry, EntryKind, Polarity, Section, Sections};

/// Compares the sections that have the same name. With `detect_renames`, a new section does not widen access if it
/// grants no more than one old section.
pub fn compare_by_name(old: &Sections, new: &Sections, detect_renames: bool, changes: &mut Vec<Change>) {
    let mut rename_candidates: Option<Vec<IndexedSection<'_>>> = None;
    for (name, section) in new {
        if let Some(old_section) = old.get(name) {
            changes.extend(compare_sections(old_section, section));
            continue;
        }
        let new_grants = list_grants(section);
        if new_grants.is_empty() {
            changes.push(Change::from_description(Effect::Noted, &section.key, "new"));
            continue;
        }
        let candidates = rename_candidates
            .get_or_insert_with(|| old.values().filter(|_| detect_renames).map(IndexedSection::new).collect());
        let indexed = IndexedSection::new(section);
        match candidates
            .iter()
            .find(|candidate| !iterate_changes(candidate, &indexed).any(|change| change.is_widening()))
        {
            Some(original) => {
                let note = format!("it grants no more than {} did", original.section.key);
                changes.push(Change::from_description(Effect::Noted, &section.key, "new").with_note(note));
            }
            None => changes.extend(new_grants),
        }
    }
    let removed = old.iter().filter(|(name, _)| !new.contains_key(*name));
    changes.extend(removed.map(|(_, section)| Change::from_description(Effect::Narrowed, &section.key, "removed")));
}

pub fn compare_sections(old: &Section, new: &Section) -> Vec<Change> {
    iterate_changes(&IndexedSection::new(old), &IndexedSection::new(new)).collect()
}

/// Returns the changes by which `section` widens access, compared with an empty section.
pub fn list_grants(section: &Section) -> Vec<Change> {
    compare_sections(&Section::default(), section).into_iter().filter(Change::is_widening).collect()
}

fn iterate_changes<'a>(old: &'a IndexedSection<'a>, new: &'a IndexedSection<'a>) -> impl Iterator<Item = Change> {
    // A key that has one value on each side is reported as one change, not as a removal and an addition.
    let find_replaced_entry = |entry: &AuditEntry| match (old.get_group_entries(entry), new.get_group_entries(entry)) {
        ([old_entry], [_]) => Some(*old_entry),
        _ => None,
    };
    // If a key still names the path of a removed file, that path now refers to something else, such as a directory
    // with a `__main__.py`.
    let is_still_referenced = |removed: &AuditEntry| {
        let has_same_key =
            |entry: &AuditEntry| entry.key.strip_prefix(&new.section.key) == removed.key.strip_prefix(&old.section.key);
        removed.kind == EntryKind::File
            && new.section.entries.iter().any(|entry| entry.kind != EntryKind::File && has_same_key(entry))
    };
    let classify_removal = move |entry: &'a AuditEntry| {
        let effect = classify_entry(entry, new, Polarity::Guard)?;
        Some(if is_still_referenced(entry) { Effect::Widened } else { effect })
    };
    let additions = new.section.entries.iter().filter_map(move |entry| {
        let replaced = find_replaced_entry(entry);
        let addition_effect = classify_entry(entry, old, Polarity::Grant);
        let effect = addition_effect.into_iter().chain(replaced.and_then(classify_removal)).min()?;
        let old_value = replaced.map(|replaced| replaced.value.as_str());
        Some(Change::new(effect, &entry.key, old_value, Some(&entry.value)).with_note(entry.format_remarks()))
    });
    let removals = (old.section.entries.iter())
        .filter(move |entry| find_replaced_entry(entry).is_none())
        .filter_map(move |entry| Some(Change::new(classify_removal(entry)?, &entry.key, Some(&entry.value), None)));
    additions.chain(removals)
}

/// Returns the effect of an `entry` that `other_side` does not cover. `widening_polarity` is `Grant` for an entry of
/// the new section, and `Guard` for an entry of the old one.
fn classify_entry<'a>(
    entry: &'a AuditEntry,
    other_side: &IndexedSection<'a>,
    widening_polarity: Polarity,
) -> Option<Effect> {
    // Such a limit appears or disappears together with its table.
    let is_implied_limit =
        entry.kind == EntryKind::Limit { is_within_default: true } && other_side.get_group_entries(entry).is_empty();
    match entry.polarity {
        _ if is_implied_limit || other_side.covers_entry(entry) => None,
        Polarity::Ignored => None,
        Polarity::Noted => Some(Effect::Noted),
        Polarity::Pinned => Some(Effect::Widened),
        Polarity::Grant | Polarity::Guard if entry.polarity == widening_polarity => Some(Effect::Widened),
        Polarity::Grant | Polarity::Guard => Some(Effect::Narrowed),
    }
}
