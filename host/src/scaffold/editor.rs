//! The files that give an editor completion for scenarios and the registry. They are embedded in this binary.

use std::fs;
use std::path::PathBuf;

use tapgate_component::paths::make_relative;
use tapgate_config::Suite;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_runner::languages::LANGUAGES;
use tapgate_sandbox::{EditorPaths, EditorSetup, Scaffold};

use super::adoption::is_virtual_environment;
use super::files::{convert_write_error, create_file_if_absent};
use crate::error_codes::SCAFFOLD_FAILED;
use crate::schema::generate_registry_schema;

const SDK_DIRECTORY: &str = ".tapgate/sdk";
pub const SCHEMA_PATH: &str = ".tapgate/sdk/registry.schema.json";

/// Returns the first root that is neither a file nor a directory of installed packages.
pub fn get_scenario_directory(suite: &Suite) -> Result<PathBuf, CommandError> {
    let root = suite.registry.roots.iter().find(|root| {
        let path = suite.resolve_path(root);
        !root.ends_with("node_modules") && !path.is_file() && !is_virtual_environment(&path)
    });
    let root = root.ok_or_else(|| {
        let diagnostic = Diagnostic::new(SCAFFOLD_FAILED, "`roots` has no directory for scenarios");
        CommandError::usage(diagnostic.with_help("add \"scenarios\" to it"))
    })?;
    Ok(suite.resolve_path(root).components().collect())
}

/// Replaces the declarations. They are generated, so git ignores them.
pub fn write_sdks(suite: &Suite) -> Result<(), CommandError> {
    let sdk = suite.resolve_path(SDK_DIRECTORY);
    if sdk.symlink_metadata().is_ok() {
        fs::remove_dir_all(&sdk).map_err(convert_write_error(&sdk))?;
    }
    create_file_if_absent(&suite.resolve_path(".tapgate/.gitignore"), "*\n")?;
    create_file_if_absent(&suite.resolve_path(SCHEMA_PATH), &generate_registry_schema())?;
    let scaffolds = LANGUAGES.iter().filter_map(|language| language.get_scaffold());
    for (path, contents) in scaffolds.flat_map(Scaffold::list_editor_files) {
        create_file_if_absent(&sdk.join(path), contents)?;
    }
    Ok(())
}

/// Creates the language's editor configuration, or returns instructions if the user must edit an existing one.
pub fn configure_editor(suite: &Suite, scaffold: &dyn Scaffold) -> Result<Option<String>, CommandError> {
    let scenarios_directory = get_scenario_directory(suite)?;
    let paths = EditorPaths {
        registry_directory: suite.directory.clone(),
        scenarios_directory: make_relative(&suite.directory, &scenarios_directory),
        sdk_directory: SDK_DIRECTORY.into(),
        sdk_directory_from_scenarios: make_relative(&scenarios_directory, &suite.resolve_path(SDK_DIRECTORY)),
    };
    match scaffold.get_editor_setup(&paths) {
        Some(EditorSetup::File { path, contents }) => {
            create_file_if_absent(&suite.resolve_path(path), &contents).map(|()| None)
        }
        Some(EditorSetup::Instructions(instructions)) => Ok(Some(instructions)),
        None => Ok(None),
    }
}
