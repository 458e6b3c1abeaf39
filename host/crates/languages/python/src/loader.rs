//! Finds and reads the modules of a scenario.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use tapgate_config::{Roots, confined, text};
use tapgate_diagnostics::Diagnostic;

use crate::error_codes;
use crate::import_scanner::{CandidateImport, has_dynamic_import, scan_imports};
use crate::script::{Lookup, Module, Script};

/// It is not `__main__`, so that an `if __name__ == "__main__"` block does not run.
const ENTRY_MODULE_NAME: &str = "__scenario__";
/// The directory for `pip install --target`.
pub const SITE_PACKAGES: &str = "site-packages";
const MAX_SOURCE_BYTES: u64 = 64 << 20;
const MAX_MODULES: usize = 10_000;

/// Reads a scenario and its imports. It runs no code and does not need the engine.
pub fn load_script(entry_file: &Path, roots: &Roots) -> Result<Script, Diagnostic> {
    let entry_file = roots.resolve(entry_file)?;
    // The registry's directory is searched even if it is not a root, so that a root under it imports as a package.
    let is_searched =
        |directory: &&Path| roots.contains(directory) || directory.starts_with(roots.registry_directory());
    let ancestors = entry_file.ancestors().skip(1).take_while(is_searched);
    let search_path = ancestors.flat_map(|directory| [directory.to_owned(), directory.join(SITE_PACKAGES)]);
    let search_path = search_path.filter(|directory| directory.is_dir()).collect();
    load_modules(&[(ENTRY_MODULE_NAME.into(), entry_file)], search_path, roots)
}

/// Reads `entries`, each a module's name and its file, and whatever they import from `search_path`.
pub fn load_modules(
    entries: &[(String, PathBuf)],
    search_path: Vec<PathBuf>,
    roots: &Roots,
) -> Result<Script, Diagnostic> {
    let mut loader =
        Loader { roots, search_path, script: Script::default(), byte_count: 0, fully_loaded_packages: HashSet::new() };
    for (name, file) in entries {
        loader.add_module(name, Some(file), None)?;
    }
    let mut index = 0;
    while index < loader.script.modules.len() {
        loader.load_imports(index);
        index += 1;
        if loader.script.modules.len() > MAX_MODULES {
            let message = format!("{} imports more than {MAX_MODULES} modules", loader.script.modules[0].path);
            return Err(Diagnostic::new(error_codes::LIMIT, message));
        }
    }
    Ok(loader.script)
}

struct Loader<'a> {
    roots: &'a Roots,
    search_path: Vec<PathBuf>,
    script: Script,
    byte_count: u64,
    fully_loaded_packages: HashSet<PathBuf>,
}

impl Loader<'_> {
    fn load_imports(&mut self, index: usize) {
        let source = text::decode_lossy(&self.script.modules[index].source);
        for CandidateImport { module, names } in scan_imports(&source) {
            let relative_name = module.trim_start_matches('.');
            let level = module.len() - relative_name.len();
            let Some(module) = self.script.modules[index].resolve_import_name(level, relative_name) else { continue };
            self.load_module(&module);
            for name in names {
                match name.as_str() {
                    "*" => self.load_whole_package(&module),
                    _ => drop(self.load_module(&format!("{module}.{name}"))),
                }
            }
        }
        if has_dynamic_import(&source) {
            let name = self.script.modules[index].name.clone();
            self.load_whole_package(name.split('.').next().unwrap_or_default());
        }
    }

    /// Loads every submodule, for a package whose source does not show which ones it imports.
    fn load_whole_package(&mut self, name: &str) {
        let Some(directory) =
            self.load_module(name).and_then(|index| self.script.modules[index].package_directory.clone())
        else {
            return;
        };
        if !self.fully_loaded_packages.insert(directory.clone()) {
            return;
        }
        let paths: BTreeSet<_> =
            fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        for path in
            paths.iter().filter(|path| path.is_dir() || path.extension().is_some_and(|extension| extension == "py"))
        {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            if !stem.starts_with("__") {
                self.load_whole_package(&format!("{name}.{stem}"));
            }
        }
    }

    /// Loads a module and its parent packages, and returns the module's index.
    fn load_module(&mut self, name: &str) -> Option<usize> {
        let mut parent: Option<usize> = None;
        let mut prefix = String::new();
        for part in name.split('.') {
            let is_identifier =
                !part.is_empty() && part.chars().all(|character| character.is_alphanumeric() || character == '_');
            // A copy of the SDK in the suite is only for editors, since the engine contains its own.
            if !is_identifier || parent.is_none() && part == "tapgate" {
                return None;
            }
            prefix = if parent.is_some() { format!("{prefix}.{part}") } else { part.into() };
            if !self.script.lookups.contains_key(&prefix) {
                let directories = match parent {
                    Some(parent) => self.script.modules[parent].package_directory.iter().cloned().collect(),
                    None => self.search_path.clone(),
                };
                let lookup = self.search_directories(&directories, &prefix, part).unwrap_or_else(Lookup::Failed);
                self.script.lookups.insert(prefix.clone(), lookup);
            }
            let Lookup::Found(index) = self.script.lookups[&prefix] else { return None };
            parent = Some(index);
        }
        parent
    }

    /// Follows Python's order: a regular package or a file in any directory, and then a namespace package.
    fn search_directories(&mut self, directories: &[PathBuf], name: &str, stem: &str) -> Result<Lookup, Diagnostic> {
        for directory in directories {
            let package_directory = directory.join(stem);
            let init_file = package_directory.join("__init__.py");
            if init_file.is_file() {
                return self.add_module(name, Some(&init_file), Some(&package_directory));
            }
            let file = directory.join(format!("{stem}.py"));
            if file.is_file() {
                return self.add_module(name, Some(&file), None);
            }
        }
        let namespace_directory = directories.iter().map(|directory| directory.join(stem)).find(|path| path.is_dir());
        namespace_directory.map_or(Ok(Lookup::Missing), |directory| self.add_module(name, None, Some(&directory)))
    }

    fn add_module(
        &mut self,
        name: &str,
        file: Option<&Path>,
        package_directory: Option<&Path>,
    ) -> Result<Lookup, Diagnostic> {
        let resolve_path = |path: &Path| self.roots.resolve(self.make_relative(path));
        let file = file.map(resolve_path).transpose()?;
        let package_directory = package_directory.map(resolve_path).transpose()?;
        let path =
            file.as_deref().or(package_directory.as_deref()).map_or(Path::new(""), |path| self.make_relative(path));
        let mut source = Vec::new();
        if let Some((directory, file_name)) = file.as_ref().and_then(|file| file.parent().zip(file.file_name())) {
            source =
                confined::read_file(directory, Path::new(file_name), MAX_SOURCE_BYTES.saturating_sub(self.byte_count))
                    .map_err(|error| {
                        Diagnostic::new(error_codes::UNREADABLE, format!("cannot read {}: {error}", path.display()))
                    })?;
        }
        self.byte_count += source.len() as u64;
        let is_first_party = name == ENTRY_MODULE_NAME || !path.iter().any(|part| part == SITE_PACKAGES);
        let path = path.to_string_lossy().into_owned();
        let bytecode = Vec::new();
        self.script.modules.push(Module {
            name: name.into(),
            path,
            file,
            package_directory,
            is_first_party,
            source,
            bytecode,
        });
        Ok(Lookup::Found(self.script.modules.len() - 1))
    }

    fn make_relative<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(self.roots.registry_directory()).unwrap_or(path)
    }
}
