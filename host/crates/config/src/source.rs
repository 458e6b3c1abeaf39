//! Resolves a row's `source` and `fixtures` within the registry's `roots`.

use std::path::{Component, Path, PathBuf};

use tapgate_diagnostics::Diagnostic;

use crate::error_codes::{INVALID_VALUE, PATH_OUTSIDE_ROOTS, PATH_UNREADABLE};
use crate::suite::Suite;
use crate::tables::ScenarioConfig;

/// The directories from which sources, imports and fixtures may be loaded.
#[derive(Debug, Clone)]
pub struct Roots {
    registry_directory: PathBuf,
    directories: Vec<PathBuf>,
}

impl Roots {
    /// A relative root is normalized lexically. If symbolic links were followed, the author of a scenario could
    /// move the root without changing the registry.
    pub fn from_suite(suite: &Suite) -> Self {
        let resolve_root = |root: &PathBuf| match root.canonicalize() {
            Ok(canonical_path) if root.is_absolute() => canonical_path,
            _ => normalize_path(&suite.resolve_path(root)),
        };
        let directories = suite.registry.roots.iter().map(resolve_root).collect();
        Self { registry_directory: suite.directory.clone(), directories }
    }

    /// Adds a root for `tapgate try`, whose file the operator names.
    pub fn with_root(mut self, root: PathBuf) -> Self {
        self.directories.push(root);
        self
    }

    pub fn registry_directory(&self) -> &Path {
        &self.registry_directory
    }

    /// The roots, as absolute paths.
    pub fn directories(&self) -> &[PathBuf] {
        &self.directories
    }

    pub fn contains(&self, canonical_path: &Path) -> bool {
        self.directories.iter().any(|root| canonical_path.starts_with(root))
    }

    /// Returns the canonical form of `path`, which must exist and be under a root.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf, Diagnostic> {
        let canonical_path =
            self.registry_directory.join(path).canonicalize().map_err(|error| {
                Diagnostic::new(PATH_UNREADABLE, format!("cannot read {}: {error}", path.display()))
            })?;
        if !self.contains(&canonical_path) {
            let error = Diagnostic::new(PATH_OUTSIDE_ROOTS, format!("{} leads out of `roots`", path.display()));
            return Err(error.with_help("move it into a root, or add its directory to `roots` in the registry"));
        }
        Ok(canonical_path)
    }
}

/// Resolves `.` and `..` lexically, without following symbolic links.
pub fn normalize_path(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut normalized, component| {
        match component {
            Component::ParentDir => drop(normalized.pop()),
            component => normalized.push(component),
        }
        normalized
    })
}

/// Returns the only directory that `scenario` can read, if it has one.
pub fn resolve_fixtures_directory(scenario: &ScenarioConfig, roots: &Roots) -> Result<Option<PathBuf>, Diagnostic> {
    let source_directory = scenario.source.as_ref().filter(|source| roots.registry_directory.join(source).is_dir());
    let Some(declared_path) = scenario.fixtures.as_ref().or(source_directory) else { return Ok(None) };
    let directory = roots.resolve(declared_path)?;
    if !directory.is_dir() {
        return Err(Diagnostic::new(INVALID_VALUE, format!("{} is not a directory", declared_path.display())));
    }
    Ok(Some(directory))
}
