//! The cases of a run, in groups that each run on one instance.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use tapgate_capability::Case;
use tapgate_config::Registry;
use tapgate_config::text::compute_sha256_hex;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_tests::DeclaredTest;

use crate::discovery::{SourceUnit, UnitKind};
use crate::error_codes;
use crate::listing::Listing;
use crate::plan::{Plan, create_empty_selection_error};
use crate::request::ShardSelector;
use crate::selection::Selection;

const MAX_CASES: usize = 1_000_000;

#[derive(Default)]
pub struct CaseList {
    pub cases: Vec<Case>,
    pub groups: Vec<CaseGroup>,
}

/// A scenario, or tests that run in order on one instance. It is the unit of scheduling.
#[derive(Clone)]
pub struct CaseGroup {
    pub unit_index: usize,
    /// Indices into `CaseList::cases`. The range is not empty.
    pub case_indices: Range<usize>,
    pub tests: Option<SelectedTests>,
    /// The name of the scenario, the test file or the `serial` row. It contains no title, since a title
    /// can differ between shards.
    shard_key: String,
}

#[derive(Clone)]
pub struct SelectedTests {
    /// Every test of the unit.
    pub listed: Arc<[DeclaredTest]>,
    /// The index in `listed` of each case of the group.
    pub listed_indices: Vec<usize>,
}

impl CaseList {
    /// `listings` has an entry for each unit of tests. Fails if the selection, or one of its filters, matches nothing.
    pub fn from_units(
        registry: &Registry,
        plan: &Plan,
        selection: &Selection,
        units: &[SourceUnit],
        mut listings: HashMap<usize, Listing>,
    ) -> Result<Self, CommandError> {
        let mut list = Self::default();
        let mut matched_filters = HashSet::new();
        for (unit_index, unit) in units.iter().enumerate() {
            let first_file = &unit.files[0];
            let row = first_file.scenario_config(registry);
            let shard_key = if row.serial { first_file.get_row_name() } else { first_file.name.as_str() };
            let create_group = |tests| CaseGroup { unit_index, case_indices: 0..0, tests, shard_key: shard_key.into() };
            let mut is_selected = |case: &Case| {
                plan.part_filters.select_case(case, unit.kind == UnitKind::Excluded, &mut matched_filters)
                    && selection.matches_title(case)
            };
            let Some(listing) = listings.remove(&unit_index) else {
                if is_selected(first_file) {
                    list.push_group(create_group(None), [first_file.clone()]);
                }
                continue;
            };
            let named_tests = find_named_tests(selection, unit, &listing);
            let Listing { tests: listed, cases } = listing;
            let create_tests = |listed_indices| Some(SelectedTests { listed: listed.clone(), listed_indices });
            let selected =
                cases.into_iter().enumerate().filter(|(index, case)| is_selected(case) && named_tests[*index]);
            if row.parallel && !row.serial {
                for (index, case) in selected {
                    list.push_group(create_group(create_tests(vec![index])), [case.with_own_reference()]);
                }
            } else {
                let (indices, cases): (Vec<usize>, Vec<Case>) = selected.unzip();
                list.push_group(create_group(create_tests(indices)), cases);
            }
        }
        // `case_names` can leave out the files that a filter matches.
        if selection.case_names.is_none() {
            plan.part_filters.require_all_matched(&matched_filters)?;
        }
        if list.cases.is_empty() {
            return Err(create_empty_selection_error(registry));
        }
        let mut list = list.repeat_cases(selection.repeat_count)?;
        list.cases.iter_mut().enumerate().for_each(|(index, case)| case.plan_index = index);
        Ok(list)
    }

    /// A group's shard depends only on its name, so a new scenario or file moves no other case.
    pub fn select_shard(&self, shard: ShardSelector) -> Self {
        let is_in_shard = |group: &&CaseGroup| {
            let digest = compute_sha256_hex(&group.shard_key);
            usize::from_str_radix(&digest[..7], 16).expect("a digest is hexadecimal") % shard.count + 1 == shard.index
        };
        let mut list = Self::default();
        for group in self.groups.iter().filter(is_in_shard) {
            list.push_group(group.clone(), self.get_cases(group).iter().cloned());
        }
        list
    }

    /// Extends the hash of `plan` with the files and the numbers of their selected tests.
    pub fn compute_hash(&self, registry: &Registry, plan: &Plan, selection: &Selection) -> String {
        let groups: Vec<_> = self.groups.iter().map(|group| (&group.shard_key, group.case_indices.len())).collect();
        let title_pattern = selection.title_pattern.as_ref().map(|pattern| pattern.as_str());
        let inputs = (plan.compute_hash(registry), groups, title_pattern, plan.part_filters.required_texts());
        compute_sha256_hex(serde_json::to_vec(&inputs).expect("strings and numbers are serializable"))
    }

    pub fn get_cases(&self, group: &CaseGroup) -> &[Case] {
        &self.cases[group.case_indices.clone()]
    }

    /// Yields the first case of each group, which has the row, variant and reference of all its cases.
    pub fn iterate_first_cases(&self) -> impl Iterator<Item = &Case> {
        self.groups.iter().map(|group| &self.cases[group.case_indices.start])
    }

    /// It adds nothing if `cases` is empty.
    fn push_group(&mut self, group: CaseGroup, cases: impl IntoIterator<Item = Case>) {
        let start = self.cases.len();
        self.cases.extend(cases);
        if self.cases.len() > start {
            self.groups.push(CaseGroup { case_indices: start..self.cases.len(), ..group });
        }
    }

    fn repeat_cases(self, repeat_count: usize) -> Result<Self, CommandError> {
        let create_error = |message: String, help: String| {
            Err(CommandError::usage(Diagnostic::new(error_codes::REPEAT_LIMIT, message).with_help(help)))
        };
        let max_repeat_count = MAX_CASES / self.cases.len();
        if max_repeat_count == 0 {
            let message = format!("the selection has {} cases, and the limit is {MAX_CASES}", self.cases.len());
            return create_error(message, "select fewer cases".into());
        }
        if repeat_count > max_repeat_count {
            let message = format!("--repeat {repeat_count} exceeds the limit of {MAX_CASES} cases in a run");
            let help = format!("use at most --repeat {max_repeat_count} for this selection, or select fewer cases");
            return create_error(message, help);
        }
        if repeat_count <= 1 {
            return Ok(self);
        }
        let mut list = Self::default();
        for number in 1..=repeat_count {
            for group in &self.groups {
                let cases = self.get_cases(group).iter().map(|case| case.create_repetition(number));
                list.push_group(
                    CaseGroup { shard_key: format!("{}#{number}", group.shard_key), ..group.clone() },
                    cases,
                );
            }
        }
        Ok(list)
    }
}

/// Returns whether `case_names` selects each test. If it names a test that its file no longer has, the title may
/// have changed, so the whole file is selected.
fn find_named_tests(selection: &Selection, unit: &SourceUnit, listing: &Listing) -> Vec<bool> {
    let Some(names) = &selection.case_names else { return vec![true; listing.cases.len()] };
    let listed_names: HashSet<&String> = listing.cases.iter().map(|case| &case.name).collect();
    let is_whole_file = |file: &Case| {
        selection.has_whole_name(file) || selection.iterate_names_below(file).any(|name| !listed_names.contains(name))
    };
    let whole_files: Vec<bool> = unit.files.iter().map(is_whole_file).collect();
    let tests = listing.tests.iter().zip(&listing.cases);
    tests.map(|(test, case)| whole_files[test.file_index] || names.contains(&case.name)).collect()
}
