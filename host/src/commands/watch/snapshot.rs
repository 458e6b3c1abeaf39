//! The input files of each selected scenario and test file, with their versions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use tapgate_capability::Case;
use tapgate_config::{Registry, Roots, ScenarioConfig, Suite};
use tapgate_diagnostics::CommandError;
use tapgate_runner::languages::{load_code, resolve_path};
use tapgate_runner::{Plan, RunRequest, list_file_cases};
use tapgate_sandbox::LanguageKind;
use walkdir::{DirEntry, WalkDir};

pub struct SourceSnapshot {
    /// The registry without its scenarios.
    shared_settings: Registry,
    /// By the name of the case of a scenario or of a test file.
    inputs: HashMap<String, ScenarioInputs>,
}

#[derive(PartialEq)]
struct ScenarioInputs {
    config: ScenarioConfig,
    /// `None` for a file that is absent.
    files: BTreeMap<PathBuf, Option<FileVersion>>,
    /// Why it does not load. The file that would fix it may not exist yet.
    load_error: Option<String>,
}

#[derive(PartialEq)]
enum FileVersion {
    Metadata { modified_at: SystemTime, length: u64 },
    Digest(String),
}

impl SourceSnapshot {
    pub fn new(suite: &Suite, request: &RunRequest, previous: Option<&Self>) -> Result<Self, CommandError> {
        let is_excluded = |case: &Case| case.get_exclusion_reason(&suite.registry).is_some();
        let plan = Plan::new(&suite.registry, &request.selection)?;
        let cases = list_file_cases(suite, &plan, &request.selection, is_excluded)?;
        let roots = Roots::from_suite(suite);
        let inputs = cases.par_iter().filter(|case| !is_excluded(case)).map(|case| {
            let previous = previous.and_then(|previous| previous.inputs.get(&case.name));
            (case.name.clone(), ScenarioInputs::new(suite, &roots, case, request.settings.should_build, previous))
        });
        let shared_settings = Registry { scenarios: Default::default(), ..suite.registry.clone() };
        Ok(Self { shared_settings, inputs: inputs.collect() })
    }

    /// Returns the names of the cases whose inputs differ from those in `previous`.
    pub fn find_changed_cases(&self, previous: Option<&Self>) -> HashSet<String> {
        let previous = previous.filter(|previous| previous.shared_settings == self.shared_settings);
        let is_changed =
            |name: &&String| previous.is_none_or(|previous| previous.inputs.get(*name) != self.inputs.get(*name));
        self.inputs.keys().filter(is_changed).cloned().collect()
    }

    /// Yields the names of the cases whose code does not load.
    pub fn iterate_unloadable_cases(&self) -> impl Iterator<Item = &String> {
        self.inputs.iter().filter(|(_, inputs)| inputs.load_error.is_some()).map(|(name, _)| name)
    }

    pub fn iterate_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.values().flat_map(|inputs| inputs.files.keys())
    }
}

impl ScenarioInputs {
    fn new(suite: &Suite, roots: &Roots, case: &Case, should_build: bool, previous: Option<&Self>) -> Self {
        let config = case.scenario_config(&suite.registry);
        let source_path = case.get_source(&suite.registry);
        let source = source_path.map(|path| resolve_path(path, config, roots)).transpose();
        let is_script = matches!(&source, Ok(Some(source)) if source.kind() == LanguageKind::Script);
        let code = source.map_err(|error| error.to_string());
        let code = code.and_then(|source| {
            source.map(|source| load_code(suite, roots, config, &source)).transpose().map_err(|error| error.message)
        });
        let (mut files, load_error) = match code {
            Ok(code) => {
                (code.map_or_else(Vec::new, |code| [code.list_files(), code.list_config_files()].concat()), None)
            }
            // A stale artifact is not an error in a run that builds it.
            Err(load_error) => (
                previous.iter().flat_map(|previous| previous.files.keys().cloned()).collect(),
                (is_script || !should_build).then_some(load_error),
            ),
        };
        let source_paths = source_path.into_iter().flat_map(|path| roots.resolve(path));
        for root in source_paths.chain(tapgate_config::resolve_fixtures_directory(config, roots).ok().flatten()) {
            files.extend(
                walk_source_entries(&root).filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path),
            );
        }
        let runs_build_command = should_build && config.build.is_some();
        if runs_build_command {
            files.extend(tapgate_component::list_inputs(suite, config).unwrap_or_default());
            // Each run rewrites the output, which must not trigger another run.
            let output = config.source.as_ref().and_then(|path| roots.resolve(path).ok());
            files.retain(|file| Some(file) != output.as_ref());
        }
        let read_version = |path: &Path| {
            // The command may also rewrite intermediate files, so these are compared by content.
            if runs_build_command {
                return tapgate_component::compute_digest(path).ok()?.map(FileVersion::Digest);
            }
            let metadata = path.metadata().ok()?;
            Some(FileVersion::Metadata { modified_at: metadata.modified().ok()?, length: metadata.len() })
        };
        let files = files.into_iter().map(|path| (path.clone(), read_version(&path))).collect();
        Self { config: config.clone(), files, load_error }
    }
}

/// Yields the entries under `root`, except those that tools and editors generate.
pub fn walk_source_entries(root: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_generated = |name: &str| {
        name.starts_with(['.', '#']) || name.ends_with('~') || ["node_modules", "target", "__pycache__"].contains(&name)
    };
    let is_included = move |entry: &DirEntry| entry.depth() == 0 || !is_generated(&entry.file_name().to_string_lossy());
    WalkDir::new(root).into_iter().filter_entry(is_included).flatten()
}
