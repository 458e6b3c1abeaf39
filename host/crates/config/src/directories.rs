//! tapgate's private directories, which are outside any checkout.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::{env, io};

use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes::PRIVATE_DIRECTORY_UNUSABLE;

/// Creates the directory `name` for files that can be regenerated: compiled components and the Python engine.
pub fn create_cache_directory(name: &str) -> Result<PathBuf, CommandError> {
    create_user_directory("TAPGATE_CACHE_DIR", "XDG_CACHE_HOME", ".cache", name)
}

/// Creates the directory `name` for files that the runs on one machine share: locks and liveness files.
pub fn create_state_directory(name: &str) -> Result<PathBuf, CommandError> {
    create_user_directory("TAPGATE_STATE_DIR", "XDG_STATE_HOME", ".local/state", name)
}

fn create_user_directory(
    override_variable: &str,
    xdg_variable: &str,
    home_subdirectory: &str,
    name: &str,
) -> Result<PathBuf, CommandError> {
    let create_error = |message: String| {
        let diagnostic = Diagnostic::new(PRIVATE_DIRECTORY_UNUSABLE, message);
        CommandError::unverified(diagnostic.with_help(format!("set {override_variable} to a private directory")))
    };
    let read_variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let base_directory = read_variable(override_variable)
        .or_else(|| Some(read_variable(xdg_variable)?.join("tapgate")))
        .or_else(|| Some(env::home_dir()?.join(home_subdirectory).join("tapgate")))
        .ok_or_else(|| create_error("no home directory".into()))?;
    let directory = base_directory.join(name);
    create_private_directory(&directory)
        .map_err(|error| create_error(format!("cannot use {}: {error}", directory.display())))
}

/// Returns the absolute path of `directory`.
fn create_private_directory(directory: &Path) -> io::Result<PathBuf> {
    DirBuilder::new().recursive(true).mode(0o700).create(directory)?;
    // The cache holds native code and the state holds leases, so write access equals the privileges of this user.
    let metadata = fs::metadata(directory)?;
    if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o022 != 0 {
        return Err(io::Error::other("another user can write to it"));
    }
    std::path::absolute(directory)
}
