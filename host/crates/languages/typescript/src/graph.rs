//! Builds the graph of the modules that some entry files import, without running any of them.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use tapgate_config::Roots;
use tapgate_diagnostics::Diagnostic;

use crate::compile_error::CompileError;
use crate::error_codes;
use crate::linked_module::{ImportTarget, LinkedModule, format_module_name};
use crate::module::load_module;
use crate::outline::{Import, ImportKind};
use crate::resolve::{ImportResolver, ResolvedImport, ScriptKind, format_runtime_import_error};

const MAX_MODULES: usize = 10_000;
const MAX_SOURCE_BYTES: usize = 64 << 20;

pub struct ModuleGraph<'a> {
    roots: &'a Roots,
    kind: ScriptKind,
    /// The entry modules are first.
    pub modules: Vec<LinkedModule>,
    /// The errors that prevent the run.
    pub errors: Vec<Diagnostic>,
    /// The errors of the author's imports that fail only when they are evaluated.
    pub deferred_errors: Vec<Diagnostic>,
    /// The index in `modules` of each file that has been read, or its error.
    load_results: HashMap<PathBuf, Result<usize, Diagnostic>>,
    source_byte_count: usize,
}

impl<'a> ModuleGraph<'a> {
    /// `entry_paths` are canonical. It fails only if the graph exceeds a limit; other errors are collected.
    pub fn load(entry_paths: &[PathBuf], roots: &'a Roots, kind: ScriptKind) -> Result<Self, Diagnostic> {
        let mut graph = Self {
            roots,
            kind,
            modules: Vec::new(),
            errors: Vec::new(),
            deferred_errors: Vec::new(),
            load_results: HashMap::new(),
            source_byte_count: 0,
        };
        for path in entry_paths {
            if let Err(error) = graph.add_module(path) {
                graph.errors.push(error);
            }
        }
        graph.link_modules_from(0)?;
        Ok(graph)
    }

    /// Adds the modules that `specifiers` denote, with their imports. A specifier that does not load is ignored.
    pub fn add_optional_imports(&mut self, importer: &Path, specifiers: Vec<String>) -> Result<(), Diagnostic> {
        let first_index = self.modules.len();
        let resolver = ImportResolver::new(self.roots, self.kind, Vec::new());
        for specifier in specifiers {
            let import = Import::from_specifier(specifier, ImportKind::Dynamic);
            if let Ok(ResolvedImport::File(path)) = resolver.resolve_import(importer, &import) {
                let _ = self.add_module(&path);
            }
        }
        self.link_modules_from(first_index)
    }

    fn link_modules_from(&mut self, mut index: usize) -> Result<(), Diagnostic> {
        let resolver = ImportResolver::new(self.roots, self.kind, Vec::new());
        while index < self.modules.len() {
            self.link_module(index, &resolver)?;
            index += 1;
        }
        Ok(())
    }

    /// Returns the module's index. It does not resolve the module's imports.
    pub fn add_module(&mut self, path: &Path) -> Result<usize, Diagnostic> {
        if let Some(result) = self.load_results.get(path) {
            return result.clone();
        }
        let result = load_module(path, &format_module_name(path, self.roots)).map(|module| {
            self.source_byte_count += module.source.len();
            self.modules.push(LinkedModule::new(module, self.roots));
            self.modules.len() - 1
        });
        self.load_results.insert(path.into(), result.clone());
        result
    }

    fn link_module(&mut self, index: usize, resolver: &ImportResolver) -> Result<(), Diagnostic> {
        let module = self.modules[index].module.clone();
        let has_require = module.compiled.is_commonjs || self.kind == ScriptKind::TestFiles;
        let mut import_targets = BTreeMap::new();
        for import in &module.compiled.outline.imports {
            if has_require || import.kind != ImportKind::Require {
                import_targets.insert(import.specifier.clone(), self.link_import(index, import, resolver));
                check_size_limits(&self.modules[0].name, self.modules.len(), self.source_byte_count)?;
            }
        }
        self.modules[index].import_targets = import_targets;
        Ok(())
    }

    fn link_import(&mut self, importer_index: usize, import: &Import, resolver: &ImportResolver) -> ImportTarget {
        let importer = &self.modules[importer_index];
        let is_package = importer.is_package();
        let is_static = import.kind == ImportKind::Static;
        let is_test = self.kind == ScriptKind::TestFiles;
        let (error, message) = match resolver.resolve_import(&importer.module.path, import) {
            Ok(ResolvedImport::Builtin(name)) => return ImportTarget::Builtin(name),
            Ok(ResolvedImport::Empty) => return ImportTarget::Empty,
            Ok(ResolvedImport::File(path)) => match self.add_module(&path) {
                Ok(index) => return ImportTarget::Module(self.modules[index].guest_path.clone()),
                Err(error) => (error.clone(), error.to_string()),
            },
            Err(diagnostic) => {
                let error = importer.locate_error(CompileError { diagnostic, span: import.span });
                (error, format_runtime_import_error(&import.specifier))
            }
        };
        // A package can try an import and continue without it, and so can a test.
        let is_blocking = if is_test {
            is_static && !is_package
        } else {
            is_static || !is_package || error.code != error_codes::IMPORT
        };
        if is_blocking {
            self.errors.push(error);
        } else if !is_package && !import.is_optional {
            self.deferred_errors.push(error);
        }
        ImportTarget::Unresolved(message)
    }
}

pub fn check_size_limits(name: &str, module_count: usize, source_byte_count: usize) -> Result<(), Diagnostic> {
    if module_count <= MAX_MODULES && source_byte_count <= MAX_SOURCE_BYTES {
        return Ok(());
    }
    let limits = format!("{MAX_MODULES} modules or {} MiB", MAX_SOURCE_BYTES >> 20);
    Err(Diagnostic::new(error_codes::LIMIT, format!("{name} imports more than {limits} of source")))
}
