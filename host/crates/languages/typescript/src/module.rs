//! One compiled source file.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use tapgate_config::text;
use tapgate_diagnostics::Diagnostic;

use crate::compile::{CompiledModule, FileFormat, compile_module};
use crate::{error_codes, files};

/// Scenarios share helpers and packages, which this cache compiles once.
static MODULE_CACHE: LazyLock<Mutex<HashMap<PathBuf, Arc<Module>>>> = LazyLock::new(Mutex::default);

#[derive(Debug)]
pub struct Module {
    pub path: PathBuf,
    pub digest: String,
    pub source: String,
    pub compiled: CompiledModule,
}

/// `name` is the path that messages show.
pub fn load_module(path: &Path, name: &str) -> Result<Arc<Module>, Diagnostic> {
    get_file_format(path, name)?;
    let bytes = files::read_regular_file(path).map_err(|error| create_read_error(name, error))?;
    create_module(path, name, &bytes)
}

/// Like `load_module`, for a file that is already read.
pub fn create_module(path: &Path, name: &str, bytes: &[u8]) -> Result<Arc<Module>, Diagnostic> {
    let format = get_file_format(path, name)?;
    let digest = text::compute_sha256_hex(bytes);
    if let Some(cached) = MODULE_CACHE.lock().get(path).filter(|cached| cached.digest == digest) {
        return Ok(cached.clone());
    }
    let source = text::read_utf8(bytes, files::MAX_FILE_BYTES).map_err(|error| create_read_error(name, error))?;
    let source = text::normalize_text(&source);
    let compiled = compile_module(path, &source, format).map_err(|error| error.into_diagnostic(name, &source))?;
    let module = Arc::new(Module { path: path.into(), digest, source, compiled });
    MODULE_CACHE.lock().insert(path.into(), module.clone());
    Ok(module)
}

/// The error has no location, since an excerpt would show the contents of a file that is not source code.
fn get_file_format(path: &Path, name: &str) -> Result<FileFormat, Diagnostic> {
    FileFormat::from_path(path).ok_or_else(|| {
        create_read_error(name, "only .ts, .js and .json files can be imported")
            .with_help("use context.fixture(), or node:fs in a test file")
    })
}

fn create_read_error(name: &str, reason: impl Display) -> Diagnostic {
    Diagnostic::new(error_codes::UNREADABLE, format!("cannot read {name}: {reason}"))
}
