//! Loads the code of source units and compiles it to guests. No scenario code runs here.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use tapgate_capability::FileAccess;
use tapgate_config::{Roots, Suite, ValidationErrors, resolve_fixtures_directory, text};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{Guest, GuestCompileError, LoadContext, Sandbox, ScenarioCode, ScenarioSource};

use crate::capabilities::link_capabilities;
use crate::discovery::{SourceUnit, UnitKind};
use crate::error_list::{ErrorList, create_key_path};
use crate::languages::{load_instance_code, resolve_path};
use crate::parallel::{get_core_count, map_in_parallel};

#[derive(Clone)]
pub struct CompiledUnit {
    /// `None` for a `command` row.
    pub guest: Option<Guest>,
    pub fixtures: Option<PathBuf>,
    pub test_files: Option<Arc<TestFiles>>,
}

pub struct TestFiles {
    /// One for each of the unit's files.
    pub guest_paths: Vec<String>,
    pub access: FileAccess,
}

/// The code of a set of units. Code that several units share is loaded once.
pub struct LoadedUnits<'a> {
    suite: &'a Suite,
    roots: &'a Roots,
    /// `None` for code that did not load.
    sources: Vec<Option<LoadedSource>>,
    /// By unit index. A unit that was not requested or did not resolve has no entry.
    units: HashMap<usize, ResolvedUnit>,
    /// The number of guests that may run at once.
    instance_count: usize,
    sandbox: Option<Sandbox>,
}

struct LoadedSource {
    first_row_id: String,
    /// It is taken when it is compiled.
    code: Option<Box<dyn ScenarioCode>>,
    guest: Option<Guest>,
    hash: Option<String>,
    test_files: Option<Arc<TestFiles>>,
}

#[derive(Clone)]
struct ResolvedUnit {
    /// An index into `LoadedUnits::sources`, or `None` for a `command` row.
    source_index: Option<usize>,
    fixtures: Option<PathBuf>,
}

#[derive(Clone, Copy, Default)]
pub struct LoadOptions {
    pub job_count: usize,
    pub needs_hash: bool,
    /// The unsupported imports and APIs that the code names are errors.
    pub rejects_unsupported_uses: bool,
}

impl<'a> LoadedUnits<'a> {
    /// `units` yields each unit with its index. The error of each one that does not load is added to `errors`.
    pub fn from_units<'u>(
        suite: &'a Suite,
        roots: &'a Roots,
        units: impl Iterator<Item = (usize, &'u SourceUnit)>,
        options: LoadOptions,
        errors: &mut ErrorList,
    ) -> Result<Self, CommandError> {
        let registry = &suite.registry;
        let mut row_errors = ValidationErrors::default();
        let mut first_row_ids = IndexMap::new();
        let mut resolved_units = HashMap::new();
        let mut resolution_cache = HashMap::new();
        for (unit_index, unit) in units {
            let id = unit.files[0].scenario.as_str();
            let row = &registry.scenarios[id];
            let paths: Vec<&PathBuf> = unit.files.iter().filter_map(|case| case.get_source(registry)).collect();
            // The code of a test file depends on its row's settings.
            let test_row_id = (unit.kind == UnitKind::Tests).then_some(id);
            let resolve_unit = || -> Result<ResolvedUnit, (&str, Diagnostic)> {
                let sources: Result<Vec<_>, _> = paths.iter().map(|path| resolve_path(path, row, roots)).collect();
                let sources = sources.map_err(|error| ("source", error))?;
                let fixtures = resolve_fixtures_directory(row, roots).map_err(|error| ("fixtures", error))?;
                let source_index = (!sources.is_empty()).then(|| {
                    let entry = first_row_ids.entry((sources, &row.build, test_row_id));
                    let index = entry.index();
                    entry.or_insert(id);
                    index
                });
                Ok(ResolvedUnit { source_index, fixtures })
            };
            let key = (paths.clone(), &row.fixtures, &row.build, test_row_id);
            match resolution_cache.entry(key).or_insert_with(resolve_unit) {
                Ok(resolved_unit) => drop(resolved_units.insert(unit_index, resolved_unit.clone())),
                Err((key, error)) => row_errors.add_error(create_key_path(id, key), error.clone()),
            }
        }
        errors.take_value(row_errors.into_result(&suite.documents));

        let results = map_in_parallel(first_row_ids.into_iter().collect(), |((sources, _, test_row_id), id)| {
            let context = LoadContext { suite, roots, row: &registry.scenarios[id] };
            load_source(context, id, &sources, test_row_id.is_some(), options)
        })?;
        let mut sources: Vec<_> = results.into_iter().map(|result| errors.take_value(result)).collect();
        if options.rejects_unsupported_uses {
            for code in sources.iter_mut().flatten().flat_map(|source| &mut source.code) {
                code.enable_unsupported_report();
                code.list_unsupported_uses().into_iter().for_each(|error| errors.add_error(CommandError::usage(error)));
            }
        }
        // The additional instance is for a guest that a script engine uses while cases run.
        let instance_count = options.job_count.max(get_core_count()) + 1;
        Ok(Self { suite, roots, sources, units: resolved_units, instance_count, sandbox: None })
    }

    /// Returns a hash that is equal wherever the same rows have the same code. It requires `needs_hash`.
    pub fn compute_hash(&self) -> String {
        let sources = self.sources.iter().flatten();
        let lines = sources.filter_map(|source| Some(format!("{} {}\n", source.first_row_id, source.hash.as_ref()?)));
        text::compute_sha256_hex(lines.collect::<String>())
    }

    /// Returns, by index, those of the units that have loaded and compile. Compilation errors are added to `errors`.
    pub fn compile_units(
        &mut self,
        unit_indices: &[usize],
        errors: &mut ErrorList,
    ) -> Result<HashMap<usize, CompiledUnit>, CommandError> {
        let sandbox = match self.sandbox.take() {
            Some(sandbox) => sandbox,
            None => Sandbox::new(self.roots, self.instance_count, link_capabilities)?,
        };
        let source_indices: BTreeSet<usize> =
            unit_indices.iter().filter_map(|index| self.units.get(index)?.source_index).collect();
        let take_code = |index: usize| Some((index, self.sources[index].as_mut()?.code.take()?));
        let codes = source_indices.into_iter().filter_map(take_code).collect();
        let results = map_in_parallel(codes, |(index, code)| (index, code.compile_guest(&sandbox)))?;
        self.sandbox = Some(sandbox);

        let mut row_errors = ValidationErrors::default();
        for (index, result) in results {
            let source = self.sources[index].as_mut().expect("its code was loaded");
            match result {
                Ok(guest) => source.guest = Some(guest),
                Err(GuestCompileError::InvalidSource(error)) => {
                    row_errors.add_error(create_key_path(&source.first_row_id, "source"), error);
                }
                Err(GuestCompileError::Other(error)) => errors.add_error(error),
            }
        }
        errors.take_value(row_errors.into_result(&self.suite.documents));
        Ok(unit_indices.iter().filter_map(|&index| Some((index, self.get_compiled_unit(index)?))).collect())
    }

    fn get_compiled_unit(&self, unit_index: usize) -> Option<CompiledUnit> {
        let ResolvedUnit { source_index, fixtures } = self.units.get(&unit_index)?.clone();
        let Some(source_index) = source_index else {
            return Some(CompiledUnit { guest: None, fixtures, test_files: None });
        };
        let source = self.sources[source_index].as_ref()?;
        Some(CompiledUnit { guest: Some(source.guest.clone()?), fixtures, test_files: source.test_files.clone() })
    }
}

fn load_source(
    context: LoadContext,
    row_id: &str,
    sources: &[ScenarioSource],
    is_test_file: bool,
    options: LoadOptions,
) -> Result<LoadedSource, CommandError> {
    let code = load_instance_code(context, sources, is_test_file)?;
    let test_files = is_test_file.then(|| {
        let format_guest_path = |source: &ScenarioSource| {
            context.roots.to_guest_path(&source.path).expect("a source is under a root").display().to_string()
        };
        let access = FileAccess { roots: context.roots.clone(), config_files: code.list_config_files() };
        Arc::new(TestFiles { guest_paths: sources.iter().map(format_guest_path).collect(), access })
    });
    let hash = options.needs_hash.then(|| code.compute_hash());
    Ok(LoadedSource { first_row_id: row_id.into(), code: Some(code), guest: None, hash, test_files })
}
