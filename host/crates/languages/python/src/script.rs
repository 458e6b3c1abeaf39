//! A loaded scenario: its entry module, and every module under `roots` that it might import.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use tapgate_config::text;
use tapgate_diagnostics::Diagnostic;

#[derive(Debug, Default)]
pub struct Module {
    /// The fully qualified name.
    pub name: String,
    /// Relative to the registry's directory.
    pub path: String,
    /// `None` for a namespace package, which has no `__init__.py`.
    pub file: Option<PathBuf>,
    /// The directory of a package's submodules.
    pub package_directory: Option<PathBuf>,
    /// It is not part of an installed package.
    pub is_first_party: bool,
    pub source: Vec<u8>,
    /// Empty until the module is translated.
    pub bytecode: Vec<u8>,
}

impl Module {
    /// Returns the fully qualified name of an import of `module` with `level` leading dots, or `None` if
    /// it goes beyond the top-level package.
    pub fn resolve_import_name(&self, level: usize, module: &str) -> Option<String> {
        if level == 0 {
            return Some(module.into());
        }
        let mut parts: Vec<&str> = self.name.split('.').collect();
        let depth = parts.len() + usize::from(self.package_directory.is_some());
        parts.truncate(depth.checked_sub(level).filter(|&part_count| part_count > 0)?);
        parts.extend(Some(module).filter(|module| !module.is_empty()));
        Some(parts.join("."))
    }
}

#[derive(Debug, Default)]
pub struct Script {
    /// The entry module is first.
    pub modules: Vec<Module>,
    /// The result for each module name that the loader searched for.
    pub lookups: HashMap<String, Lookup>,
}

#[derive(Debug)]
pub enum Lookup {
    /// An index into `Script::modules`.
    Found(usize),
    Missing,
    /// It is reported only if the engine confirms that the import exists.
    Failed(Diagnostic),
}

impl Script {
    pub fn list_files(&self) -> Vec<PathBuf> {
        let files: BTreeSet<_> = self.modules.iter().filter_map(|module| module.file.clone()).collect();
        files.into_iter().collect()
    }

    /// Returns a SHA-256 of every file's path and content. For a single file, it is that file's SHA-256.
    pub fn compute_hash(&self) -> String {
        let modules = self.modules.iter().filter(|module| module.file.is_some());
        let hashes: BTreeMap<_, _> =
            modules.map(|module| (&module.path, text::compute_sha256_hex(&module.source))).collect();
        match hashes.first_key_value() {
            Some((_, hash)) if hashes.len() == 1 => hash.clone(),
            _ => text::compute_sha256_hex(
                hashes.iter().map(|(path, hash)| format!("{hash} {path}\0")).collect::<String>(),
            ),
        }
    }
}
