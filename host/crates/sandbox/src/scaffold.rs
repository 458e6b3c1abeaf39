//! The interface through which `tapgate init` and `tapgate new` create a language's files.

use std::path::{Path, PathBuf};

use tapgate_diagnostics::CommandError;

/// Creates a file with the given contents, and fails if it exists.
pub type CreateFile = fn(&Path, &str) -> Result<(), CommandError>;

pub trait Scaffold: Sync {
    fn list_templates(&self) -> &'static [Template];

    /// Creates a scenario at `source`, whose name comes from `Template::format_source_name`.
    fn create_scenario(
        &self,
        source: &Path,
        options: TemplateOptions,
        create_file: CreateFile,
    ) -> Result<(), CommandError>;

    /// Returns the files that give an editor completion: a path under the SDK directory, and the contents.
    fn list_editor_files(&self) -> Vec<(PathBuf, &'static str)> {
        Vec::new()
    }

    /// Returns what makes an editor find those files, or `None` if nothing is needed.
    fn get_editor_setup(&self, _paths: &EditorPaths) -> Option<EditorSetup> {
        None
    }
}

/// One value of `tapgate new --lang`.
#[derive(Debug, PartialEq, Eq)]
pub struct Template {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    /// `None` if the scenario is a directory.
    pub extension: Option<&'static str>,
}

impl Template {
    pub fn format_source_name(&self, id: &str) -> String {
        self.extension.map_or_else(|| id.into(), |extension| format!("{id}.{extension}"))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TemplateOptions<'a> {
    /// The surface that the scenario requests. Without one, it needs no grant and no application.
    pub surface: Option<&'a str>,
    /// A path on that surface that responds with 200.
    pub path: &'a str,
}

impl TemplateOptions<'_> {
    /// Returns `standalone`, or `with_surface` with the literals `"SURFACE"` and `"/PATH"` replaced.
    /// `quote` formats a string literal of the language.
    pub fn render_template(&self, standalone: &str, with_surface: &str, quote: fn(&str) -> String) -> String {
        let Some(surface) = self.surface else { return standalone.into() };
        with_surface.replace("\"SURFACE\"", &quote(surface)).replace("\"/PATH\"", &quote(self.path))
    }
}

pub struct EditorPaths {
    /// Absolute.
    pub registry_directory: PathBuf,
    /// Where new scenarios are created, relative to the registry's directory.
    pub scenarios_directory: PathBuf,
    /// Relative to the registry's directory.
    pub sdk_directory: PathBuf,
    /// The SDK directory, relative to the scenarios' directory.
    pub sdk_directory_from_scenarios: PathBuf,
}

#[derive(Debug, PartialEq, Eq)]
pub enum EditorSetup {
    /// A configuration file, which is created unless it exists. The path is relative to the registry's directory.
    File { path: PathBuf, contents: String },
    /// What the user must add to a configuration that tapgate does not edit.
    Instructions(String),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renders_the_template_that_matches_the_options() {
        let render_with = |surface| {
            let options = TemplateOptions { surface, path: "/health" };
            options.render_template("standalone", r#"get("SURFACE", "/PATH")"#, |text| format!("'{text}'"))
        };
        assert_eq!(render_with(None), "standalone");
        assert_eq!(render_with(Some("api")), "get('api', '/health')");
    }
}
