//! A component that is ready to compile.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use tapgate_config::{Roots, confined, limits, text};
use tapgate_diagnostics::Diagnostic;
use tapgate_sandbox::{Guest, GuestCompileError, Sandbox, ScenarioCode};

use crate::entry_point::create_guest;
use crate::error_codes;

pub struct ComponentArtifact {
    pub wasm: Vec<u8>,
    /// The file that `wasm` was read from.
    pub path: PathBuf,
    pub source_files: Vec<PathBuf>,
    /// The directory that the file names in its positions are relative to.
    pub source_root: Option<PathBuf>,
}

impl ScenarioCode for ComponentArtifact {
    fn compute_hash(&self) -> String {
        text::compute_sha256_hex(&self.wasm)
    }

    fn list_files(&self) -> Vec<PathBuf> {
        self.source_files.clone()
    }

    fn get_component(&self) -> Option<(&Path, &[u8])> {
        Some((&self.path, &self.wasm))
    }

    fn compile_guest(self: Box<Self>, sandbox: &Sandbox) -> Result<Guest, GuestCompileError> {
        let linked_component = sandbox.link_component(&self.wasm).map_err(GuestCompileError::InvalidSource)?;
        create_guest(linked_component, self.source_root).map_err(GuestCompileError::InvalidSource)
    }
}

/// Fails unless `file` resolves to a regular file under `roots`.
pub fn read_component(roots: &Roots, file: &Path) -> Result<Vec<u8>, Diagnostic> {
    let relative_path = file.strip_prefix(roots.registry_directory()).unwrap_or(file);
    let convert_error = |error: &dyn Display| {
        Diagnostic::new(error_codes::OUTPUT, format!("cannot read {}: {error}", relative_path.display()))
    };
    let canonical_path = roots.resolve(relative_path)?;
    let (directory, name) =
        canonical_path.parent().zip(canonical_path.file_name()).ok_or_else(|| convert_error(&"it is not a file"))?;
    confined::read_file(directory, name.as_ref(), limits::MAX_COMPONENT_BYTES).map_err(|error| convert_error(&error))
}
