//! Turns a plan into cases, for a run and for the commands that only inspect a suite.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use tapgate_capability::Case;
use tapgate_config::{Environment, Roots, Suite, ValidationErrors};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{LanguageKind, LoadContext};

use crate::case_list::CaseList;
use crate::discovery::{SourceUnit, UnitKind, discover_units};
use crate::error_codes::TEST_FILE_KEY;
use crate::error_list::{ErrorList, create_key_path};
use crate::languages::{is_test_file, resolve_sources};
use crate::listing::{Listing, list_tests};
use crate::load::{LoadOptions, LoadedUnits};
use crate::plan::Plan;
use crate::selection::Selection;
use crate::source_glob::SourceGlob;
use crate::suite_locator::{LoadedSuite, SuiteLocator};
use crate::unregistered;

/// What `tapgate check` verified.
pub struct CheckSummary {
    pub row_count: usize,
    pub case_count: usize,
}

/// Loads the units of the given `kinds`, and lists the tests among them. A unit that fails does not keep
/// the others from being loaded and listed, so that the error describes all of them.
pub fn load_units<'a>(
    loaded: &'a LoadedSuite,
    roots: &'a Roots,
    units: &[SourceUnit],
    kinds: &[UnitKind],
    options: LoadOptions,
) -> Result<(LoadedUnits<'a>, HashMap<usize, Listing>), CommandError> {
    let mut errors = ErrorList::default();
    let requested_units = units.iter().enumerate().filter(|(_, unit)| kinds.contains(&unit.kind));
    let mut loaded_units = LoadedUnits::from_units(&loaded.suite, roots, requested_units, options, &mut errors)?;
    let test_indices: Vec<usize> = (0..units.len()).filter(|&index| units[index].kind == UnitKind::Tests).collect();
    let mut listings = HashMap::new();
    if !test_indices.is_empty() {
        let compiled_units = loaded_units.compile_units(&test_indices, &mut errors)?;
        listings = list_tests(loaded, units, compiled_units, &mut errors)?;
    }
    // `list` and `check` print the error without a reporter, and it can quote a source or a guest's text.
    errors
        .into_result()
        .map_err(|error| CommandError { message: loaded.redactor.redact_text(&error.message).into(), ..error })?;
    if kinds.contains(&UnitKind::Scenario) {
        reject_unused_keys(&loaded.suite, roots, units)?;
    }
    Ok((loaded_units, listings))
}

/// Fails for a row that sets a key which applies to none of its sources.
fn reject_unused_keys(suite: &Suite, roots: &Roots, units: &[SourceUnit]) -> Result<(), CommandError> {
    let included_units = units.iter().filter(|unit| unit.kind != UnitKind::Excluded);
    let ids: IndexSet<&String> = included_units.map(|unit| &unit.files[0].scenario).collect();
    let mut errors = ValidationErrors::default();
    for id in ids {
        let row = &suite.registry.scenarios[id];
        // The units have only the selected files of a glob.
        let sources = LazyCell::new(|| resolve_sources(suite, roots, row).unwrap_or_default());
        let iterate_test_files =
            || sources.iter().filter(|source| is_test_file(LoadContext { suite, roots, row }, source));
        let has_test_file = || iterate_test_files().next().is_some();
        let has_test_script = || iterate_test_files().any(|source| source.kind() == LanguageKind::Script);
        let is_glob = || SourceGlob::from_row(row, &suite.directory).is_some();
        let keys = [
            ("config", row.config.is_some() && !has_test_script(), "JavaScript, TypeScript and Python test files"),
            ("parallel", row.parallel && !has_test_file(), "test files"),
            ("allow_no_assertions", row.allow_no_assertions && !has_test_file(), "test files"),
            ("serial", row.serial && !is_glob() && !has_test_file(), "test files and globs"),
        ];
        for (key, _, subject) in keys.into_iter().filter(|(_, is_unused, _)| *is_unused) {
            let message = format!("`{key}` applies to {subject}, and this row's `source` has none");
            errors.add_error(
                create_key_path(id, key),
                Diagnostic::new(TEST_FILE_KEY, message).with_help("remove the key"),
            );
        }
    }
    errors.into_result(&suite.documents)
}

/// Returns the cases for `tapgate list`. It loads only test files, and requires no environment variable.
pub fn list_cases(locator: &SuiteLocator, suite: &Suite, selection: &Selection) -> Result<Vec<Case>, CommandError> {
    let roots = Roots::from_suite(suite);
    let plan = Plan::new(&suite.registry, selection)?;
    let units = discover_units(suite, &roots, &plan, selection, false)?;
    let mut listings = HashMap::new();
    if units.iter().any(|unit| unit.kind == UnitKind::Tests) {
        let loaded =
            locator.load_for_guests(Environment::Process).or_else(|_| locator.load_for_guests(Environment::Unbound))?;
        listings = load_units(&loaded, &roots, &units, &[UnitKind::Tests], LoadOptions::default())?.1;
    }
    Ok(CaseList::from_units(&suite.registry, &plan, selection, &units, listings)?.cases)
}

/// Excluded rows must load too, since an id on the command line runs them.
pub fn check_suite(loaded: &LoadedSuite, selection: &Selection) -> Result<CheckSummary, CommandError> {
    let suite = &*loaded.suite;
    let roots = Roots::from_suite(suite);
    let plan = Plan::new(&suite.registry, selection).inspect_err(|_| unregistered::print_warnings(suite, &roots))?;
    let units = discover_units(suite, &roots, &plan, selection, true)?;
    let options = LoadOptions { rejects_unsupported_uses: true, ..LoadOptions::default() };
    let (mut loaded_units, listings) =
        load_units(loaded, &roots, &units, &[UnitKind::Scenario, UnitKind::Tests], options)?;
    let mut errors = ErrorList::default();
    loaded_units.compile_units(&Vec::from_iter(0..units.len()), &mut errors)?;
    errors.into_result()?;
    unregistered::require_all_registered(suite, &roots)?;
    let cases = CaseList::from_units(&suite.registry, &plan, selection, &units, listings)?.cases;
    let row_ids: HashSet<&String> = cases.iter().map(|case| &case.scenario).collect();
    Ok(CheckSummary { row_count: row_ids.len(), case_count: cases.len() })
}
