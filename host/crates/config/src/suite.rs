//! Loads a [`Suite`]: parses the documents, merges them, expands the bindings, deserializes and validates.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::binding::{Binding, Environment, expand_bindings, restore_templates};
use crate::document::{Document, create_read_error};
use crate::error_codes::REGISTRY_NOT_FOUND;
use crate::key_path::KeyPath;
use crate::overlay::{MergedDocuments, merge_documents};
use crate::schema_errors::deserialize_registry;
use crate::tables::Registry;
use crate::units::Interval;
use crate::validation::{GrantValidator, validate_registry};
use crate::validation_errors::ValidationErrors;

pub const REGISTRY_FILE_NAME: &str = "registry.toml";

/// A CI machine is slower, and latency matters less there than in an interactive run.
const DEFAULT_SETTLE_IN_CI: Interval = Interval(Duration::from_secs(2));

/// A valid registry, with the files that it was loaded from.
#[derive(Debug, Clone)]
pub struct Suite {
    pub registry: Registry,
    /// The canonical path of the registry's directory.
    pub directory: PathBuf,
    pub bindings: Vec<Binding>,
    /// The registry, then its overlays.
    pub documents: Vec<Document>,
    /// The entries of `gate.files` and `gate.containers` that an overlay removed.
    pub dropped_log_sources: Vec<String>,
}

impl Suite {
    /// Returns the relative path of the nearest `registry.toml` in the working directory or above it.
    pub fn find_registry_file() -> Result<PathBuf, CommandError> {
        let create_error = |message: String| {
            let help = "name one with --registry, or make one with `tapgate init`";
            CommandError::usage(Diagnostic::new(REGISTRY_NOT_FOUND, message).with_help(help))
        };
        let working_directory = std::env::current_dir()
            .map_err(|error| create_error(format!("cannot search the working directory for a registry: {error}")))?;
        let depth = working_directory
            .ancestors()
            .position(|directory| directory.join(REGISTRY_FILE_NAME).is_file())
            .ok_or_else(|| {
                create_error(format!("no {REGISTRY_FILE_NAME} in {} or above it", working_directory.display()))
            })?;
        Ok(PathBuf::from("../".repeat(depth)).join(REGISTRY_FILE_NAME))
    }

    /// `path` is the registry file, or the directory that contains `registry.toml`.
    pub fn load(
        path: &Path,
        overlays: &[PathBuf],
        environment: Environment,
        validate_grants: GrantValidator,
    ) -> Result<Self, CommandError> {
        let file = if path.is_dir() { path.join(REGISTRY_FILE_NAME) } else { path.into() };
        let documents = [&file].into_iter().chain(overlays).map(|path| Document::read(path));
        let documents = documents.collect::<Result<_, _>>()?;
        let directory = std::path::absolute(&file)
            .and_then(|file| file.with_file_name("").canonicalize())
            .map_err(|error| create_read_error(&file, error))?;
        Self::from_documents(directory, documents, environment, validate_grants)
    }

    /// Does not access the file system.
    pub fn from_documents(
        directory: PathBuf,
        documents: Vec<Document>,
        environment: Environment,
        validate_grants: GrantValidator,
    ) -> Result<Self, CommandError> {
        let MergedDocuments { mut table, dropped_log_sources } = merge_documents(&documents)?;
        let has_settle = table.get("gate").is_some_and(|gate| gate.get("settle").is_some());

        let mut errors = ValidationErrors::default();
        let bindings = expand_bindings(&mut table, environment, &mut errors);
        std::mem::take(&mut errors).into_result(&documents)?;

        let mut registry = deserialize_registry(table, &mut errors);
        std::mem::take(&mut errors).into_result(&documents)?;

        validate_registry(&registry, validate_grants, &mut errors);
        if environment == Environment::Unbound {
            errors.discard_errors(|key| bindings.iter().any(|binding| binding.key == key));
        }
        errors.into_result(&documents)?;

        if !has_settle && environment == Environment::Process && is_running_in_ci() {
            registry.gate.settle = DEFAULT_SETTLE_IN_CI;
        }
        // Otherwise the `allow` entry would also match a record that a concurrent case caused.
        for id in registry.gate.iterate_during_scenarios() {
            if let Some(scenario) = registry.scenarios.get_mut(id) {
                scenario.exclusive = true;
            }
        }
        Ok(Self { registry, directory, bindings, documents, dropped_log_sources })
    }

    /// Returns the content of `effective.json`. Any variable may hold a credential, so a bound value appears as its
    /// template, unless it identifies what was tested: the URL of a surface or the image of a variant.
    pub fn to_effective_json(&self) -> serde_json::Value {
        let mut templates: HashMap<&str, &str> =
            self.bindings.iter().map(|binding| (&*binding.key, &*binding.template)).collect();
        let url_keys = self.registry.surfaces.keys().map(|name| format!("surfaces.{name}.url"));
        let image_keys = self.registry.variants.keys().map(|name| format!("variants.{name}.image"));
        for key in url_keys.chain(image_keys) {
            templates.remove(&*key);
        }
        let mut json = serde_json::to_value(&self.registry).expect("a registry is serializable");
        restore_templates(&mut json, &KeyPath::default(), &templates);
        json
    }

    /// Resolves `path` against the registry's directory.
    pub fn resolve_path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.directory.join(path)
    }

    /// Returns the working directory of the registry's native commands.
    pub fn get_working_directory(&self) -> PathBuf {
        self.registry.app.cwd.as_ref().map_or_else(|| self.directory.clone(), |cwd| self.resolve_path(cwd))
    }

    /// Formats `path` for reports: relative to the registry's directory if it is under that directory.
    pub fn format_path(&self, path: &Path) -> String {
        path.strip_prefix(&self.directory).unwrap_or(path).display().to_string()
    }
}

pub fn is_running_in_ci() -> bool {
    std::env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.to_ascii_lowercase().as_str()))
}
