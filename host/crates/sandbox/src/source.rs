//! Resolves a row's `source` to a path and a language.

use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use tapgate_config::{Roots, ScenarioConfig, normalize_path};
use tapgate_diagnostics::Diagnostic;

use crate::error_codes;
use crate::language::{Language, LanguageKind};

pub type LanguageList = &'static [&'static dyn Language];

#[derive(Clone)]
pub struct ScenarioSource {
    pub language: &'static dyn Language,
    /// Absolute and, if it exists, canonical. It is a directory only for a language without extensions.
    pub path: PathBuf,
    /// `path`, or the entry file in that directory.
    pub entry_file: PathBuf,
}

impl ScenarioSource {
    /// `configured_path` is relative to the registry's directory.
    pub fn from_path(
        languages: LanguageList,
        configured_path: &Path,
        row: &ScenarioConfig,
        roots: &Roots,
    ) -> Result<Self, Diagnostic> {
        // The output of a `build` command that has not run yet counts as a missing component.
        let output = normalize_path(&roots.registry_directory().join(configured_path));
        if row.build.is_some()
            && output.symlink_metadata().is_err()
            && roots.contains(&output)
            && let Some(&language) =
                languages.iter().find(|language| language.get_info().kind == LanguageKind::Prebuilt)
        {
            return Ok(Self { language, entry_file: output.clone(), path: output });
        }

        let mut path = roots.resolve(configured_path)?;
        if path.is_dir() {
            let entry_files = list_entry_files(languages).filter(|(_, name)| path.join(name).exists());
            let [(language, name)] = entry_files.collect::<Vec<_>>()[..] else {
                let names = list_entry_files(languages).map(|(_, name)| name).collect::<Vec<_>>().join(", ");
                let message = format!("{} must hold exactly one of {names}", configured_path.display());
                return Err(Diagnostic::new(error_codes::UNSUPPORTED_SOURCE, message));
            };
            if language.get_info().extensions.is_empty() {
                return Ok(Self { language, entry_file: path.join(name), path });
            }
            path = roots.resolve(&configured_path.join(name))?;
        }

        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        let Some(&language) = languages.iter().find(|language| language.get_info().extensions.contains(&extension))
        else {
            let extensions = languages.iter().flat_map(|language| language.get_info().extensions);
            let extensions = extensions.map(|extension| format!(".{extension}")).collect::<Vec<_>>().join(", ");
            let message =
                format!("{} is not a directory or a file of a known type ({extensions})", configured_path.display());
            return Err(Diagnostic::new(error_codes::UNSUPPORTED_SOURCE, message));
        };
        Ok(Self { language, entry_file: path.clone(), path })
    }

    pub fn kind(&self) -> LanguageKind {
        self.language.get_info().kind
    }

    pub fn has_language(&self, language: &dyn Language) -> bool {
        self.language.get_info().name == language.get_info().name
    }
}

fn list_entry_files(languages: LanguageList) -> impl Iterator<Item = (&'static dyn Language, &'static str)> {
    languages
        .iter()
        .flat_map(|&language| language.get_info().entry_file_names.iter().map(move |&name| (language, name)))
}

impl PartialEq for ScenarioSource {
    fn eq(&self, other: &Self) -> bool {
        self.has_language(other.language) && self.path == other.path
    }
}

impl Eq for ScenarioSource {}

impl Hash for ScenarioSource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.path.hash(state);
    }
}
