//! Expands the rows of a plan into files, and groups the files that share a guest.

use std::collections::HashMap;
use std::path::PathBuf;

use indexmap::IndexMap;
use tapgate_capability::Case;
use tapgate_config::{Roots, Suite, ValidationErrors};
use tapgate_diagnostics::CommandError;
use tapgate_sandbox::{LanguageKind, LoadContext};

use crate::error_list::create_key_path;
use crate::languages::{expand_glob, is_test_file, resolve_path};
use crate::parallel::map_in_parallel;
use crate::plan::Plan;
use crate::selection::Selection;

/// The sources of one guest: a scenario, a test file, or the test files of a `serial` row.
pub struct SourceUnit {
    /// One case for each source, so there is at least one. The tests of a file are derived from its case.
    pub files: Vec<Case>,
    pub kind: UnitKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnitKind {
    Scenario,
    Tests,
    /// A whole row, whose sources are not read.
    Excluded,
}

/// Returns one case for each selected source of `plan`, and one for each row that `is_skipped`.
pub fn list_file_cases(
    suite: &Suite,
    plan: &Plan,
    selection: &Selection,
    is_skipped: impl Fn(&Case) -> bool,
) -> Result<Vec<Case>, CommandError> {
    let mut errors = ValidationErrors::default();
    let mut files_by_row: HashMap<&String, Option<Vec<PathBuf>>> = HashMap::new();
    let mut cases = Vec::new();
    for row_case in &plan.cases {
        let row = row_case.scenario_config(&suite.registry);
        let expand_row = || {
            let key_path = || create_key_path(&row_case.scenario, "source");
            Some(expand_glob(suite, row)?.map_err(|error| errors.add_error(key_path(), error)).unwrap_or_default())
        };
        let files = if is_skipped(row_case) {
            &None
        } else {
            &*files_by_row.entry(&row_case.scenario).or_insert_with(expand_row)
        };
        let Some(files) = files else {
            cases.push(row_case.clone());
            continue;
        };
        let file_cases = files.iter().map(|file| row_case.create_file_case(file.clone()));
        let selected_cases =
            file_cases.filter(|case| plan.part_filters.may_select_file(case) && selection.has_name_within(case));
        // Cases with the same reference never overlap, which keeps the files of a `serial` row in order.
        cases.extend(selected_cases.map(|case| if row.serial { case } else { case.with_own_reference() }));
    }
    errors.into_result(&suite.documents)?;
    Ok(cases)
}

/// Excluded rows are expanded only with `include_excluded`.
pub fn discover_units(
    suite: &Suite,
    roots: &Roots,
    plan: &Plan,
    selection: &Selection,
    include_excluded: bool,
) -> Result<Vec<SourceUnit>, CommandError> {
    let registry = &suite.registry;
    let is_skipped = |case: &Case| !include_excluded && case.get_exclusion_reason(registry).is_some();
    let cases = list_file_cases(suite, plan, selection, is_skipped)?;
    let test_languages = find_test_files(suite, roots, cases.iter().filter(|case| !is_skipped(case)))?;

    let mut units: Vec<SourceUnit> = Vec::new();
    let mut serial_unit_indices = HashMap::new();
    for case in cases {
        let language = case.get_source(registry).and_then(|path| test_languages.get(path));
        let kind = match language {
            _ if is_skipped(&case) => UnitKind::Excluded,
            Some(_) => UnitKind::Tests,
            None => UnitKind::Scenario,
        };
        // Only a script engine can load several files into one instance.
        let unit_index = match language {
            Some(&(name, LanguageKind::Script)) if case.scenario_config(registry).serial => {
                *serial_unit_indices.entry((case.get_row_name().to_owned(), name)).or_insert(units.len())
            }
            _ => units.len(),
        };
        match units.get_mut(unit_index) {
            Some(unit) => unit.files.push(case),
            None => units.push(SourceUnit { files: vec![case], kind }),
        }
    }
    Ok(units)
}

/// Returns the name and the kind of the language of each source that is a test file.
fn find_test_files<'a>(
    suite: &'a Suite,
    roots: &Roots,
    cases: impl Iterator<Item = &'a Case>,
) -> Result<HashMap<PathBuf, (&'static str, LanguageKind)>, CommandError> {
    let registry = &suite.registry;
    let rows_by_path: IndexMap<_, _> =
        cases.filter_map(|case| Some((case.get_source(registry)?, case.scenario_config(registry)))).collect();
    let results = map_in_parallel(rows_by_path.into_iter().collect(), |(path, row)| {
        let source = resolve_path(path, row, roots).ok()?;
        let language = source.language.get_info();
        is_test_file(LoadContext { suite, roots, row }, &source).then(|| (path.clone(), (language.name, language.kind)))
    })?;
    Ok(results.into_iter().flatten().collect())
}
