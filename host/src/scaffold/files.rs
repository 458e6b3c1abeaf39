//! Creates a suite's files, and never replaces an existing one.

use std::io;
use std::path::Path;

use tapgate_component::staged_file::StagedFile;
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes::{ALREADY_EXISTS, SCAFFOLD_FAILED};

pub fn verify_absent(path: &Path, help: &str) -> Result<(), CommandError> {
    if path.symlink_metadata().is_err() {
        return Ok(());
    }
    let diagnostic = Diagnostic::new(ALREADY_EXISTS, format_args!("{} already exists", path.display()));
    Err(CommandError::usage(diagnostic.with_help(help)))
}

pub fn create_file(path: &Path, text: &str) -> Result<(), CommandError> {
    StagedFile::new(path, text.as_bytes()).and_then(StagedFile::create_destination).map_err(convert_write_error(path))
}

pub fn create_file_if_absent(path: &Path, text: &str) -> Result<(), CommandError> {
    if path.symlink_metadata().is_ok() { Ok(()) } else { create_file(path, text) }
}

pub fn convert_write_error(path: &Path) -> impl Fn(io::Error) -> CommandError {
    move |error| {
        CommandError::usage(Diagnostic::new(SCAFFOLD_FAILED, format_args!("cannot write {}: {error}", path.display())))
    }
}

pub fn quote_toml_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
