//! Rust scenarios. Each is a package that cargo builds as a component.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tapgate_config::{Roots, Suite, text};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{
    CreateFile, FileKind, Language, LanguageInfo, LanguageKind, LoadContext, Scaffold, ScenarioCode, Template,
    TemplateOptions, read_for_detection,
};
use toml_edit::DocumentMut;

use crate::cargo::{self, MANIFEST_FILE_NAME};
use crate::entry_point::is_test_component;
use crate::error_codes;
use crate::sdk::{Sdk, write_file};

const RUST_TEMPLATE: Template = Template { name: "rust", aliases: &["rs"], extension: None };
const SDK_DIRECTORY: &str = "tapgate-sdk";

pub struct RustLanguage;

impl Language for RustLanguage {
    fn get_info(&self) -> &'static LanguageInfo {
        &LanguageInfo {
            name: "Rust",
            kind: LanguageKind::Compiled,
            extensions: &[],
            entry_file_names: &[MANIFEST_FILE_NAME],
        }
    }

    fn detect_file_kind(&self, path: &Path) -> Option<FileKind> {
        path.file_name().filter(|name| *name == MANIFEST_FILE_NAME)?;
        let manifest = text::decode_lossy(&read_for_detection(path)?);
        (manifest.contains("cdylib") && manifest.contains("tapgate"))
            .then_some(FileKind::Scenario(Some(&RUST_TEMPLATE)))
    }

    fn build_sources(&self, suite: &Suite, roots: &Roots, sources: &BTreeSet<PathBuf>) -> Result<usize, CommandError> {
        let is_stale = |directory: &&PathBuf| cargo::create_store_entry(directory).load_artifact(roots).is_err();
        let stale_packages: BTreeSet<_> = sources.iter().filter(is_stale).cloned().collect();
        let package_count = stale_packages.len();
        cargo::build_packages(suite, stale_packages)?;
        Ok(package_count)
    }

    fn is_test_file(&self, context: LoadContext, source: &Path) -> Result<bool, CommandError> {
        is_test_component(self, context, source)
    }

    fn load_code(&self, context: LoadContext, source: &Path) -> Result<Box<dyn ScenarioCode>, CommandError> {
        cargo::create_store_entry(source).load_code(context, source)
    }

    fn check_toolchain(&self, directory: &Path) -> Option<Result<String, Diagnostic>> {
        Some(cargo::check_target(directory))
    }

    fn get_scaffold(&self) -> Option<&dyn Scaffold> {
        Some(self)
    }
}

impl Scaffold for RustLanguage {
    fn list_templates(&self) -> &'static [Template] {
        &[RUST_TEMPLATE]
    }

    /// Sibling packages share a workspace and a copy of the SDK, so that one invocation of cargo builds them all.
    fn create_scenario(
        &self,
        source: &Path,
        options: TemplateOptions,
        create_file: CreateFile,
    ) -> Result<(), CommandError> {
        // A failed write removes the directory, so it must not hold the user's files.
        if source.symlink_metadata().is_ok() {
            let message = format!("{} already exists", source.display());
            return Err(CommandError::usage(
                Diagnostic::new(error_codes::UNWRITABLE, message).with_help("choose another id"),
            ));
        }
        let id = source.file_name().unwrap_or_default().to_string_lossy();
        let workspace_manifest_path = source.with_file_name(MANIFEST_FILE_NAME);
        let workspace_manifest = add_workspace_member(&workspace_manifest_path, &id)?;
        let sdk_directory = source.with_file_name(SDK_DIRECTORY);
        if sdk_directory.symlink_metadata().is_err() {
            Sdk::Rust.write_files(&sdk_directory).inspect_err(|_| drop(fs::remove_dir_all(&sdk_directory)))?;
        }
        let gitignore_path = source.with_file_name(".gitignore");
        if !gitignore_path.exists() {
            write_file(&gitignore_path, "/target/\n")?;
        }

        // An id can start with a digit, contain a dot or be a name that cargo reserves.
        let is_invalid = |character: char| !character.is_ascii_alphanumeric() && character != '_';
        let package_name = format!("scenario-{}", id.replace(is_invalid, "-"));
        let manifest = include_str!("../templates/package.toml").replace("NAME", &package_name);
        let standalone = include_str!("../templates/standalone.rs");
        let code =
            options.render_template(standalone, include_str!("../templates/surface.rs"), |text| format!("{text:?}"));
        create_file(&source.join(MANIFEST_FILE_NAME), &manifest)
            .and_then(|()| create_file(&source.join("scenario.rs"), &code))
            .and_then(|()| write_file(&workspace_manifest_path, &workspace_manifest))
            .inspect_err(|_| drop(fs::remove_dir_all(source)))
    }
}

/// Returns the text of the workspace's manifest with `member` added. It writes nothing.
fn add_workspace_member(manifest_path: &Path, member: &str) -> Result<String, CommandError> {
    let convert_error = |cause: &dyn Display| {
        let message = format!("cannot add the scenario to {}: {cause}", manifest_path.display());
        CommandError::usage(Diagnostic::new(error_codes::UNWRITABLE, message))
    };
    let manifest = match fs::read(manifest_path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => include_str!("../templates/workspace.toml").into(),
        result => text::decode_lossy(&result.map_err(|error| convert_error(&error))?),
    };
    let mut document = manifest.parse::<DocumentMut>().map_err(|error| convert_error(&error))?;
    let members = document.get_mut("workspace").and_then(|workspace| workspace.get_mut("members")?.as_array_mut());
    let members = members.ok_or_else(|| convert_error(&"it has no `members` under [workspace]"))?;
    if !members.iter().any(|other| other.as_str() == Some(member)) {
        members.push(member);
    }
    Ok(document.to_string())
}
