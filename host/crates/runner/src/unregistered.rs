//! Finds scenario and test files under `roots` that never run, because no row refers to them.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use tapgate_config::{InputPattern, Roots, ScenarioConfig, Suite, normalize_path};
use tapgate_diagnostics::{CommandError, Diagnostic, escape};
use tapgate_sandbox::{FileKind, LoadContext};
use walkdir::{DirEntry, WalkDir};

use crate::error_codes;
use crate::languages::{
    detect_file_kind, is_entry_file, is_package_manifest, list_loaded_files, list_source_paths, resolve_source,
};
use crate::source_glob::{is_authored, is_package_directory};

const MAX_LISTED_FILES: usize = 10;

pub struct UnregisteredFile {
    /// What a row's `source` would name: the file, or its directory.
    pub source: PathBuf,
    pub kind: FileKind,
}

impl UnregisteredFile {
    /// The id under which `tapgate new` registers it.
    pub fn derive_id(&self) -> String {
        let name = if self.source.is_dir() { self.source.file_name() } else { self.source.file_stem() };
        name.unwrap_or_default().to_string_lossy().into()
    }

    fn format_message(&self, suite: &Suite) -> String {
        let path = suite.format_path(&self.source);
        let id = self.derive_id();
        if self.kind == FileKind::Test {
            format!("{path} has no row, so it does not run; add one whose `source` matches it")
        } else if suite.registry.scenarios.contains_key(&id) || !tapgate_config::is_valid_name(&id) {
            format!("{path} has no row, so it does not run; add one under [scenarios]")
        } else {
            format!("{path} has no row, so it does not run; `tapgate new {id}` adds one")
        }
    }
}

/// Fails if a scenario or test file under `roots` has no row, no importer and no `[unregistered]` entry.
pub fn require_all_registered(suite: &Suite, roots: &Roots) -> Result<(), CommandError> {
    let files = find_unregistered_files(suite, roots);
    let Some(first_file) = files.first() else { return Ok(()) };
    let path = serde_json::Value::from(suite.format_path(&first_file.source));
    let help = format!("if a file is not meant to run, give the reason under [unregistered]: {path} = \"the reason\"");
    let diagnostic = Diagnostic::new(error_codes::FILE_UNREGISTERED, format_file_list(suite, &files));
    Err(CommandError::usage(diagnostic.with_help(help)))
}

/// Lists the same files on standard error, for a run that they do not fail.
pub fn print_warnings(suite: &Suite, roots: &Roots) {
    let list = format_file_list(suite, &find_unregistered_files(suite, roots));
    tapgate_reporters::print_to_stderr(&escape::escape_lines("tapgate: ", &list));
}

/// Sorted by path.
pub fn find_unregistered_files(suite: &Suite, roots: &Roots) -> Vec<UnregisteredFile> {
    let registry = &suite.registry;
    let mut seen_sources = HashSet::new();
    let rows = registry.scenarios.values().filter(|row| seen_sources.insert(&row.source));
    let sources: Vec<(&ScenarioConfig, PathBuf)> =
        rows.flat_map(|row| list_source_paths(suite, row).into_iter().flatten().map(move |path| (row, path))).collect();
    let registered_paths: HashSet<PathBuf> =
        sources.iter().map(|(_, path)| normalize_path(&suite.resolve_path(path))).collect();
    let is_registered = |file: &Path| {
        registered_paths.contains(file)
            || get_scenario_directory(file).is_some_and(|directory| registered_paths.contains(directory))
    };
    // Registered files are never opened here, so the usual suite costs one directory walk.
    let files = roots.directories().iter().flat_map(|root| list_authored_files(suite, root));
    let mut candidates: BTreeMap<PathBuf, FileKind> = files
        .filter(|file| !is_registered(file))
        .filter_map(|file| detect_file_kind(&file).map(|kind| (file, kind)))
        .collect();
    if candidates.is_empty() {
        return Vec::new();
    }

    let exempt_paths = collect_exempt_paths(suite, roots, &registered_paths);
    let is_exempt = |file: &Path| file.ancestors().any(|path| exempt_paths.contains(path));
    let exempt_files: Vec<(PathBuf, FileKind)> = candidates.extract_if(.., |file, _| is_exempt(file)).collect();

    let row_files = sources.iter().map(|(row, path)| list_loaded_files(LoadContext { suite, roots, row }, path));
    let exempt_imports = exempt_files.iter().map(|(file, _)| list_imports(suite, roots, file));
    for loaded_files in row_files.chain(exempt_imports) {
        for file in loaded_files {
            candidates.remove(&file);
        }
        if candidates.is_empty() {
            break;
        }
    }
    // Of files that import each other, the importer is reported, and always at least one of a cycle.
    for importer in candidates.keys().cloned().collect::<Vec<_>>() {
        if candidates.contains_key(&importer) {
            for file in list_imports(suite, roots, &importer).into_iter().filter(|file| *file != importer) {
                candidates.remove(&file);
            }
        }
    }
    candidates.into_iter().map(|(file, kind)| UnregisteredFile { source: choose_source(roots, file), kind }).collect()
}

fn format_file_list(suite: &Suite, files: &[UnregisteredFile]) -> String {
    let mut lines: Vec<String> = files.iter().take(MAX_LISTED_FILES).map(|file| file.format_message(suite)).collect();
    if files.len() > MAX_LISTED_FILES {
        lines.push(format!("and {} more without a row", files.len() - MAX_LISTED_FILES));
    }
    lines.join("\n")
}

/// The regular files under `root`, outside hidden directories, installed packages and generated directories.
fn list_authored_files(suite: &Suite, root: &Path) -> Vec<PathBuf> {
    if tapgate_component::paths::make_relative(&suite.directory, root).iter().any(is_package_directory) {
        return Vec::new();
    }
    let entries = WalkDir::new(root).follow_root_links(false).into_iter().filter_entry(is_authored).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path).collect()
}

/// The entries of `[unregistered]`, the sources that `build` commands consume, and the support files.
fn collect_exempt_paths(suite: &Suite, roots: &Roots, source_paths: &HashSet<PathBuf>) -> HashSet<PathBuf> {
    let registry = &suite.registry;
    let mut paths: HashSet<PathBuf> =
        registry.unregistered.keys().map(|path| normalize_path(&suite.resolve_path(path))).collect();
    for row in registry.scenarios.values() {
        let words = row.build.iter().flatten().flat_map(|word| word.split([' ', '=']).chain([word.as_str()]));
        paths.extend(words.map(|word| normalize_path(&suite.resolve_path(word))).filter(|path| path.is_file()));

        let patterns = row.inputs.iter().flatten().flat_map(|text| InputPattern::parse(text));
        let input_paths = patterns.map(|pattern| normalize_path(&suite.resolve_path(pattern.base)));
        // A whole root as an input must not exempt every other scenario.
        paths.extend(input_paths.filter(|path| !roots.directories().iter().any(|root| root.starts_with(path))));
    }
    paths.extend(list_support_paths(suite, roots, source_paths));
    paths
}

/// The paths that the registry declares as something other than a scenario: `fixtures`, the sources of
/// mounts, and the files that `[app]` runs. A directory that also holds a root or a row's source is left out.
fn list_support_paths(suite: &Suite, roots: &Roots, source_paths: &HashSet<PathBuf>) -> Vec<PathBuf> {
    let registry = &suite.registry;
    let resolve_path = |path: &PathBuf| normalize_path(&suite.resolve_path(path));
    let scenario_paths = source_paths.iter().chain(roots.directories());
    let scenario_ancestors: HashSet<&Path> = scenario_paths.flat_map(|path| path.ancestors()).collect();

    let fixtures = registry.scenarios.values().flat_map(|row| &row.fixtures);
    let data_paths = fixtures.chain(registry.mounts.values().map(|mount| &mount.source)).map(resolve_path);
    let app = &registry.app;
    let app_directory = app.cwd.as_ref().map_or_else(|| suite.directory.clone(), resolve_path);
    let app_arguments = [&app.adapter, &app.start, &app.stop].into_iter().flatten().flatten();
    let app_files =
        app_arguments.map(|argument| normalize_path(&app_directory.join(argument))).filter(|path| path.is_file());
    data_paths.filter(|path| !scenario_ancestors.contains(path.as_path())).chain(app_files).collect()
}

fn list_imports(suite: &Suite, roots: &Roots, file: &Path) -> Vec<PathBuf> {
    list_loaded_files(LoadContext { suite, roots, row: &create_row(file) }, file)
}

fn create_row(source: &Path) -> ScenarioConfig {
    ScenarioConfig { source: Some(source.into()), ..ScenarioConfig::default() }
}

/// The file's directory, if a `source` that names this directory would load the file.
fn get_scenario_directory(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| is_entry_file(file))
}

fn choose_source(roots: &Roots, file: PathBuf) -> PathBuf {
    let is_usable = |directory: &&Path| {
        let is_root = roots.directories().iter().any(|root| root == directory);
        is_package_manifest(&file) || (!is_root && resolve_source(&create_row(directory), roots).is_ok())
    };
    get_scenario_directory(&file).filter(is_usable).unwrap_or(&file).to_owned()
}
