//! The files that `tapgate new` writes.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use tapgate_diagnostics::CommandError;
use tapgate_sandbox::{CreateFile, EditorPaths, EditorSetup, Scaffold, Template, TemplateOptions};

use crate::embedded::ENGINE_SOURCES;
use crate::loader::SITE_PACKAGES;

pub const PYTHON_TEMPLATE: Template = Template { name: "py", aliases: &["python"], extension: Some("py") };

const SDK_SUBDIRECTORY: &str = "python";
const PYRIGHT_CONFIG: &str = "pyrightconfig.json";

pub struct PythonScaffold;

impl Scaffold for PythonScaffold {
    fn list_templates(&self) -> &'static [Template] {
        &[PYTHON_TEMPLATE]
    }

    fn create_scenario(
        &self,
        source: &Path,
        options: TemplateOptions,
        create_file: CreateFile,
    ) -> Result<(), CommandError> {
        let standalone = include_str!("../templates/standalone.py");
        let with_surface = include_str!("../templates/surface.py");
        create_file(source, &options.render_template(standalone, with_surface, |text| format!("{text:?}")))
    }

    /// Returns the typed `tapgate` package.
    fn list_editor_files(&self) -> Vec<(PathBuf, &'static str)> {
        let modules =
            ENGINE_SOURCES.iter().filter_map(|&(path, contents)| Some((path.strip_prefix("app/")?, contents)));
        let sdk_modules = modules.filter(|(path, _)| path.starts_with("tapgate/"));
        sdk_modules.map(|(path, contents)| (Path::new(SDK_SUBDIRECTORY).join(path), contents)).collect()
    }

    /// A new pyrightconfig.json would override a project's pyproject.toml, so such a project gets instructions.
    fn get_editor_setup(&self, paths: &EditorPaths) -> Option<EditorSetup> {
        let config_path = paths.registry_directory.join(PYRIGHT_CONFIG);
        let sdk = paths.sdk_directory.join(SDK_SUBDIRECTORY).display().to_string();
        if fs::read_to_string(&config_path).is_ok_and(|config| config.contains(&sdk)) {
            return None;
        }
        if config_path.exists() || paths.registry_directory.join("pyproject.toml").exists() {
            return Some(EditorSetup::Instructions(format!(
                "for completion, add {sdk} to Pyright's extraPaths or to mypy_path"
            )));
        }
        let scenarios = &paths.scenarios_directory;
        let settings = json!({ "extraPaths": [sdk, scenarios, scenarios.join(SITE_PACKAGES)] });
        Some(EditorSetup::File { path: PYRIGHT_CONFIG.into(), contents: format!("{settings:#}\n") })
    }
}
