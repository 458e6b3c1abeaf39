//! The files that `tapgate init` and `tapgate new` write.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tapgate_diagnostics::CommandError;
use tapgate_sandbox::{CreateFile, EditorPaths, EditorSetup, Scaffold, Template, TemplateOptions};

pub const TYPESCRIPT_TEMPLATE: Template = Template { name: "ts", aliases: &["typescript"], extension: Some("ts") };
pub const JAVASCRIPT_TEMPLATE: Template = Template { name: "js", aliases: &["javascript"], extension: Some("js") };

const SDK_SUBDIRECTORY: &str = "typescript";

macro_rules! embed_declarations {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../../../sdk/typescript/types/", $name)))),*] };
}

/// The name and the contents of each file that declares the `tapgate` module and the globals.
const DECLARATIONS: &[(&str, &str)] = &embed_declarations![
    "index.d.ts",
    "browser.d.ts",
    "case.d.ts",
    "chai.d.ts",
    "check.d.ts",
    "docker.d.ts",
    "expect.d.ts",
    "globals.d.ts",
    "http.d.ts",
    "mock.d.ts",
    "sign.d.ts",
    "testing.d.ts"
];

pub struct TypeScriptScaffold;

impl Scaffold for TypeScriptScaffold {
    fn list_templates(&self) -> &'static [Template] {
        &[TYPESCRIPT_TEMPLATE, JAVASCRIPT_TEMPLATE]
    }

    fn create_scenario(
        &self,
        source: &Path,
        options: TemplateOptions,
        create_file: CreateFile,
    ) -> Result<(), CommandError> {
        let standalone = include_str!("../templates/standalone.ts");
        create_file(source, &options.render_template(standalone, include_str!("../templates/surface.ts"), quote_string))
    }

    fn list_editor_files(&self) -> Vec<(PathBuf, &'static str)> {
        DECLARATIONS.iter().map(|&(name, contents)| (Path::new(SDK_SUBDIRECTORY).join(name), contents)).collect()
    }

    /// The file is created beside the scenarios, so that it does not affect the project's own tsconfig.json.
    fn get_editor_setup(&self, paths: &EditorPaths) -> Option<EditorSetup> {
        let index = paths.sdk_directory_from_scenarios.join(SDK_SUBDIRECTORY).join("index.d.ts");
        let index = if index.starts_with("..") { index } else { Path::new(".").join(index) };
        let template = include_str!("../templates/tsconfig.json");
        let contents = template.replace("\"DECLARATIONS/index.d.ts\"", &quote_string(&index.to_string_lossy()));
        Some(EditorSetup::File { path: paths.scenarios_directory.join("tsconfig.json"), contents })
    }
}

fn quote_string(text: &str) -> String {
    Value::from(text).to_string()
}
