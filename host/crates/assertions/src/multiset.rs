//! Compares two arrays as multisets.

use std::hash::RandomState;

use hashbrown::HashTable;

use crate::json::{self, Array, Json, MatchMode, is_match};

pub struct UnmatchedItems {
    /// Indices into the actual array.
    pub extra_indices: Vec<usize>,
    /// Indices into the expected array.
    pub missing_indices: Vec<usize>,
}

/// Finds the items that have no equal item in the other array. Among equal items, the first ones are matched.
pub fn find_unmatched_items(actual: Array<'_>, expected: Array<'_>) -> UnmatchedItems {
    let hasher = RandomState::new();
    let hash_item = |item: Json<'_>| json::hash_value(item, &hasher);

    // Equal items form a group, whose id is the index of its first item.
    let hash_group = |&group: &u32| hash_item(actual.get_item(group as usize));
    let is_in_group = |item, &group: &u32| is_match(actual.get_item(group as usize), item, MatchMode::Exact);
    let mut groups = HashTable::with_capacity(actual.len());
    let mut group_by_index = Vec::with_capacity(actual.len());
    let mut unmatched_counts = vec![0u32; actual.len()];
    for (index, item) in (0..).zip(actual.iter()) {
        let group = *groups.entry(hash_item(item), |group| is_in_group(item, group), hash_group).or_insert(index).get();
        group_by_index.push(group);
        unmatched_counts[group as usize] += 1;
    }

    let mut take_item = |group: u32| {
        let count = &mut unmatched_counts[group as usize];
        count.checked_sub(1).map(|remaining_count| *count = remaining_count).is_some()
    };
    let find_group = |item| groups.find(hash_item(item), |group| is_in_group(item, group)).copied();
    let missing_indices = (0..expected.len())
        .filter(|&index| !find_group(expected.get_item(index)).is_some_and(&mut take_item))
        .collect();
    let mut extra_indices: Vec<usize> =
        (0..actual.len()).rev().filter(|&index| take_item(group_by_index[index])).collect();
    extra_indices.reverse();
    UnmatchedItems { extra_indices, missing_indices }
}
