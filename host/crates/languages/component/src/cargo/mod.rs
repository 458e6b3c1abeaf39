//! Builds Rust scenarios, with one invocation of cargo for each workspace.

mod fingerprints;
mod messages;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use tapgate_config::{Suite, text};
use tapgate_diagnostics::{CommandError, Diagnostic};

use self::fingerprints::FingerprintFile;
use self::messages::{BuildMessages, Package, Unit, Workspace};
use crate::store::{BuildOutput, StoreEntry};
use crate::tool::{capture_output, create_toolchain_error, run_tool};
use crate::{depfile, digest, error_codes};

pub const MANIFEST_FILE_NAME: &str = "Cargo.toml";
const TARGET: &str = "wasm32-wasip2";
const INSTALL_HELP: &str = "install Rust, and then `rustup target add wasm32-wasip2`";

struct BuildAttempt {
    /// One for each member that was built.
    outputs: Vec<BuildOutput>,
    /// The packages that cargo reused, and that may have been compiled from other sources.
    unverified_package_ids: BTreeSet<String>,
}

pub fn create_store_entry(package_directory: &Path) -> StoreEntry {
    StoreEntry::for_component(&package_directory.join(MANIFEST_FILE_NAME), TARGET.into())
}

pub fn build_packages(suite: &Suite, mut pending_directories: BTreeSet<PathBuf>) -> Result<(), CommandError> {
    while let Some(directory) = pending_directories.first().cloned() {
        let display_name = suite.format_path(&directory);
        let workspace = Workspace::read_metadata(&directory, &display_name)?;
        let members: Vec<_> =
            workspace.packages.iter().filter(|package| pending_directories.remove(package.directory())).collect();
        if pending_directories.contains(&directory) {
            let error = Diagnostic::new(error_codes::CRATE_TYPE, format!("{display_name} is a workspace"));
            return Err(CommandError::usage(error.with_help("set `source` to the directory of one of its packages")));
        }
        workspace.build_members(suite, &members)?;
    }
    Ok(())
}

/// Checks that the toolchain which is active in `directory` can build components.
pub fn check_target(directory: &Path) -> Result<String, Diagnostic> {
    let output =
        Command::new("rustc").args(["--print=target-libdir", "--target", TARGET]).current_dir(directory).output();
    match output.ok().filter(|output| output.status.success()) {
        Some(output) if Path::new(text::decode_lossy(&output.stdout).trim()).exists() => {
            Ok(format!("has the {TARGET} target"))
        }
        Some(_) => Err(Diagnostic::new(error_codes::TOOLCHAIN, format!("Rust's {TARGET} target is not installed"))
            .with_help(format!("run `rustup target add {TARGET}`"))),
        None => Err(Diagnostic::new(error_codes::TOOLCHAIN, "cannot run `rustc`").with_help(INSTALL_HELP)),
    }
}

impl Workspace {
    fn read_metadata(directory: &Path, display_name: &str) -> Result<Self, CommandError> {
        let mut cargo = Command::new("cargo");
        cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(directory);
        serde_json::from_slice(&capture_output(&mut cargo, display_name, INSTALL_HELP)?)
            .map_err(|error| create_toolchain_error(format!("cannot parse the output of `cargo metadata`: {error}")))
    }

    fn build_members(&self, suite: &Suite, members: &[&Package]) -> Result<(), CommandError> {
        if let Some(package) = members.iter().find(|package| !package.is_cdylib()) {
            let message = format!("{} does not build a component", suite.format_path(&package.manifest_path));
            let help = "add `crate-type = [\"cdylib\"]` under [lib]";
            return Err(CommandError::usage(Diagnostic::new(error_codes::CRATE_TYPE, message).with_help(help)));
        }
        let convert_error = |error| {
            let message = format!("cannot write to {}: {error}", self.target_directory.display());
            CommandError::unverified(Diagnostic::new(error_codes::UNWRITABLE, message))
        };
        let mut fingerprints =
            FingerprintFile::open_locked(&self.target_directory, &self.workspace_root).map_err(convert_error)?;
        let mut attempt = self.attempt_build(suite, members, &mut fingerprints)?;
        if !attempt.unverified_package_ids.is_empty() {
            let cleaned_ids = attempt.unverified_package_ids;
            let mut cargo = self.create_command("clean", &cleaned_ids);
            run_tool(cargo.arg("--quiet"), &self.describe_members(suite, members), INSTALL_HELP)?;
            attempt = self.attempt_build(suite, members, &mut fingerprints)?;
            if let Some(id) = cleaned_ids.intersection(&attempt.unverified_package_ids).next() {
                let error = Diagnostic::new(error_codes::TOOLCHAIN, format!("cargo reused a stale build of {id}"));
                return Err(CommandError::unverified(error.with_help("run `cargo clean`")));
            }
        }
        fingerprints.save_entries().map_err(convert_error)?;
        let mut outputs = members.iter().zip(attempt.outputs);
        outputs.try_for_each(|(package, output)| create_store_entry(package.directory()).save_output(output))
    }

    fn attempt_build(
        &self,
        suite: &Suite,
        members: &[&Package],
        fingerprints: &mut FingerprintFile,
    ) -> Result<BuildAttempt, CommandError> {
        let start_time = SystemTime::now();
        let mut cargo = self.create_command("build", members.iter().map(|package| &package.id));
        cargo.args(["--lib", "--message-format=json-render-diagnostics"]);
        let stdout = capture_output(&mut cargo, &self.describe_members(suite, members), INSTALL_HELP)
            .map_err(|error| check_target(&self.workspace_root).err().map_or(error, CommandError::unverified))?;
        let messages = BuildMessages::from_stdout(&stdout);

        let mut attempt = BuildAttempt { outputs: Vec::new(), unverified_package_ids: BTreeSet::new() };
        for package in members {
            let (output, units) = self.collect_output(package, &messages)?;
            digest::check_unchanged_since(start_time, &output.inputs)?;
            for unit in units {
                if !unit.fresh {
                    fingerprints.record_unit(unit, &output.inputs);
                } else if !fingerprints.is_current(unit) {
                    attempt.unverified_package_ids.insert(unit.package_id.clone());
                }
            }
            attempt.outputs.push(output);
        }
        Ok(attempt)
    }

    fn create_command<'a>(&self, subcommand: &str, package_ids: impl IntoIterator<Item = &'a String>) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.args([subcommand, "--release", "--target", TARGET]).current_dir(&self.workspace_root);
        cargo.args(package_ids.into_iter().flat_map(|id| ["--package", id]));
        cargo
    }

    fn describe_members(&self, suite: &Suite, members: &[&Package]) -> String {
        match members {
            [member] => suite.format_path(member.directory()),
            _ => format!("the scenarios of {}", suite.format_path(&self.workspace_root.join(MANIFEST_FILE_NAME))),
        }
    }

    /// Also returns the units whose sources are among the inputs, which excludes crates from a package registry.
    fn collect_output<'a>(
        &self,
        package: &Package,
        messages: &'a BuildMessages,
    ) -> Result<(BuildOutput, Vec<&'a Unit>), CommandError> {
        let package_directory = package.directory().display();
        let package_units = messages.units.iter().filter(|unit| unit.package_id == package.id);
        let component_path = package_units
            .flat_map(|unit| &unit.filenames)
            .find(|file| file.extension().is_some_and(|extension| extension == "wasm"))
            .ok_or_else(|| create_toolchain_error(format!("cargo built no component for {package_directory}")))?;
        let convert_error =
            |error| create_toolchain_error(format!("cannot read the build of {package_directory}: {error}"));

        // Files that a build script generated are not inputs, since a copy of the checkout does not have them.
        let build_directory = self.build_directory.as_ref().unwrap_or(&self.target_directory);
        let build_directory = build_directory.canonicalize().map_err(convert_error)?;
        let mut inputs = BTreeSet::new();
        for file in depfile::read_dependencies(&component_path.with_extension("d"), &self.workspace_root)? {
            if !file.canonicalize().map_err(convert_error)?.starts_with(&build_directory) {
                inputs.extend(digest::list_tree(&file)?);
            }
        }
        // Cargo lists the sources of path dependencies, but no manifest or configuration file.
        let is_used = |unit: &&Unit| unit.target.src_path.canonicalize().is_ok_and(|root| inputs.contains(&root));
        let units: Vec<_> = messages.units.iter().filter(is_used).collect();
        for Unit { manifest_path, package_id, .. } in &units {
            inputs.extend([manifest_path.clone(), manifest_path.with_file_name("build.rs")]);
            if let Some(directory) = manifest_path.parent().filter(|_| messages.reads_unlisted_files(package_id)) {
                inputs.extend(digest::list_tree(directory)?);
            }
        }
        inputs.extend(
            [MANIFEST_FILE_NAME, "Cargo.lock", ".cargo/config.toml"].map(|name| self.workspace_root.join(name)),
        );

        let wasm = Some(fs::read(component_path).map_err(convert_error)?);
        let inputs = digest::compute_digests(inputs)?;
        Ok((BuildOutput { wasm, inputs, source_root: Some(self.workspace_root.clone()) }, units))
    }
}
