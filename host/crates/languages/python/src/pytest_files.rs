//! The pytest files that one instance runs, and the call of the engine's `run-tests` export.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tapgate_capability::async_trait;
use tapgate_config::{Roots, normalize_path, text};
use tapgate_diagnostics::Diagnostic;
use tapgate_sandbox::{
    EntryPoint, Guest, GuestCompileError, GuestState, HostResult, LoadContext, Sandbox, ScenarioCode,
};
use wasmtime::Store;
use wasmtime::component::{ComponentType, Instance, Lower};

use crate::bytecode_cache::BytecodeCache;
use crate::pytest_config::PytestConfig;
use crate::search_path::{is_installed_path, list_import_directories};
use crate::{bindings, loader};

/// The `test-settings` record of `engine/engine.wit`.
#[derive(ComponentType, Lower)]
#[component(record)]
struct TestSettings {
    #[component(name = "root-directory")]
    root_directory: String,
    #[component(name = "config-file")]
    config_file: Option<String>,
    #[component(name = "search-path")]
    search_path: Vec<String>,
    #[component(name = "pattern-base")]
    pattern_base: String,
    #[component(name = "reports-unsupported")]
    reports_unsupported: bool,
}

pub struct TestFiles {
    roots: Roots,
    settings: TestSettings,
    config_file: Option<PathBuf>,
    /// The test files, their `conftest.py` files, and the first-party modules that they visibly import.
    source_files: Vec<PathBuf>,
    hash: String,
}

struct PytestEntryPoint {
    settings: TestSettings,
    cache: BytecodeCache,
}

impl TestFiles {
    pub fn from_sources(context: LoadContext, sources: &[PathBuf]) -> Result<Self, Diagnostic> {
        let roots = context.roots;
        let files = sources.iter().map(|source| roots.resolve(source)).collect::<Result<Vec<_>, _>>()?;
        let mut ancestors = files[0].ancestors();
        let common_path = ancestors.find(|path| files.iter().all(|file| file.starts_with(path))).unwrap_or(&files[0]);
        let config = PytestConfig::from_test_path(context, common_path)?;
        let import_directories = list_import_directories(roots, &config.root_directory, &files);

        let mut entry_files: BTreeSet<PathBuf> = files.iter().cloned().collect();
        for file in &files {
            entry_files.extend(config.list_conftest_files(roots, file)?);
        }
        let (entries, base_directories): (Vec<_>, BTreeSet<_>) = entry_files.into_iter().map(resolve_module).unzip();
        let first_party_directories = import_directories.iter().filter(|directory| !is_installed_path(directory));
        let scanned_directories = base_directories.iter().chain(&config.python_path).chain(first_party_directories);
        let script = loader::load_modules(&entries, scanned_directories.cloned().collect(), roots)?;

        let to_guest_path = |path: &Path| roots.to_guest_path(path).map(|path| path.to_string_lossy().into_owned());
        let pattern_base = find_pattern_base(context).and_then(|base| to_guest_path(&base));
        let settings = TestSettings {
            root_directory: to_guest_path(&config.root_directory).unwrap_or_else(|| "/".into()),
            config_file: config.file.as_deref().and_then(to_guest_path),
            search_path: import_directories.iter().filter_map(|directory| to_guest_path(directory)).collect(),
            pattern_base: pattern_base.unwrap_or_default(),
            reports_unsupported: false,
        };
        Ok(Self {
            roots: roots.clone(),
            settings,
            source_files: script.list_files(),
            hash: text::compute_sha256_hex(format!("{}\0{}", script.compute_hash(), config.contents)),
            config_file: config.file,
        })
    }
}

impl ScenarioCode for TestFiles {
    fn compute_hash(&self) -> String {
        self.hash.clone()
    }

    fn list_files(&self) -> Vec<PathBuf> {
        self.source_files.iter().chain(&self.config_file).cloned().collect()
    }

    fn list_config_files(&self) -> Vec<PathBuf> {
        self.config_file.iter().cloned().collect()
    }

    fn enable_unsupported_report(&mut self) {
        self.settings.reports_unsupported = true;
    }

    fn compile_guest(self: Box<Self>, sandbox: &Sandbox) -> Result<Guest, GuestCompileError> {
        let engine = bindings::link_engine(sandbox)?;
        let cache = BytecodeCache::new(engine.component().clone(), self.roots)?;
        Ok(Guest::new(engine, PytestEntryPoint { settings: self.settings, cache }, None))
    }
}

#[async_trait]
impl EntryPoint for PytestEntryPoint {
    async fn call_guest(&self, store: &mut Store<GuestState>, instance: Instance) -> HostResult<()> {
        store.data_mut().extensions.get_or_insert_with(|| Some(self.cache.clone()));
        let run_tests = instance.get_typed_func::<(&TestSettings,), ()>(&mut *store, "run-tests")?;
        run_tests.call_async(store, (&self.settings,)).await.map(Ok)
    }
}

/// Returns the module's qualified name with its file, and the directory that pytest adds to `sys.path` for it.
fn resolve_module(file: PathBuf) -> ((String, PathBuf), PathBuf) {
    let mut directories = file.ancestors().skip(1);
    let base_directory = directories.find(|directory| !directory.join("__init__.py").is_file());
    let base_directory = base_directory.unwrap_or(Path::new("/")).to_owned();
    let relative_path = file.strip_prefix(&base_directory).unwrap_or(&file).with_extension("");
    ((relative_path.to_string_lossy().replace('/', "."), file), base_directory)
}

/// Returns the part of the row's `source` before its first wildcard.
fn find_pattern_base(context: LoadContext) -> Option<PathBuf> {
    let parts = context.row.source.as_ref()?.iter();
    let base: PathBuf = parts.take_while(|part| !part.to_string_lossy().contains(['*', '?', '[', '{'])).collect();
    Some(normalize_path(&context.suite.resolve_path(&base)))
}
