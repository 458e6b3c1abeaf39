//! The engine's output for one module, and the cache that stores it between runs.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Deserialize;
use tapgate_config::text;

use crate::engine;
use crate::script::Module;

/// The length of a SHA-256 in hexadecimal, with which each cache entry starts.
pub const CHECKSUM_LENGTH: usize = 64;

/// The default is an empty module whose names are unknown.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Translation {
    pub syntax_error: Option<SourceError>,
    pub lint_error: Option<SourceError>,
    /// It applies only if the module is a scenario's entry, and not if it is a helper.
    pub entry_lint_error: Option<SourceError>,
    /// The unconditional imports that the engine does not satisfy by itself.
    pub imports: Vec<Import>,
    /// The names that the module defines, unless they are known only at run time.
    pub names: Option<Vec<String>>,
    #[serde(skip)]
    pub bytecode: Vec<u8>,
}

/// A range of characters on one line. All fields are counted from 1, and `end_column` is exclusive.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Span {
    pub line: usize,
    pub column: usize,
    /// `None` if the range continues past the end of the line.
    pub end_column: Option<usize>,
}

#[derive(Debug, Deserialize)]
pub struct SourceError {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Debug, Deserialize)]
pub struct Import {
    /// The number of leading dots.
    pub level: usize,
    pub module: String,
    /// The `name` in `from module import name`.
    pub name: Option<String>,
    pub is_in_function: bool,
    pub span: Span,
    /// Why the import fails, if it names the standard library or the SDK.
    pub built_in_error: Option<String>,
    /// The remedy if the import fails.
    pub help: Option<String>,
}

impl Translation {
    /// Returns the translation that an earlier run made of the same source.
    pub fn load_cached(module: &Module) -> Option<Self> {
        if module.file.is_none() {
            return Some(Self::default());
        }
        let entry = fs::read(get_cache_path(module)?).ok()?;
        let (checksum, output) = entry.split_at_checked(CHECKSUM_LENGTH)?;
        (checksum == compute_checksum(module, output).as_bytes()).then(|| Self::parse_output(output).ok())?
    }

    /// Parses the output of the engine's `translate`, and caches it for later runs.
    pub fn parse_and_cache(module: &Module, output: &[u8]) -> serde_json::Result<Self> {
        let translation = Self::parse_output(output)?;
        // The cache only saves time, so its errors are ignored.
        let _ = write_cache_entry(module, output);
        Ok(translation)
    }

    /// Returns whether the module certainly does not define `name`. Python itself defines some names
    /// that start with two underscores.
    pub fn lacks_name(&self, name: &str) -> bool {
        !name.starts_with("__") && self.names.as_ref().is_some_and(|names| !names.iter().any(|defined| defined == name))
    }

    fn parse_output(output: &[u8]) -> serde_json::Result<Self> {
        let mut parts = output.splitn(2, |&byte| byte == b'\n');
        let summary = serde_json::from_slice(parts.next().unwrap_or_default())?;
        Ok(Self { bytecode: parts.next().unwrap_or_default().to_vec(), ..summary })
    }
}

/// There is one entry for each file and not for each version of it, so that edits do not grow the cache.
fn get_cache_path(module: &Module) -> Option<PathBuf> {
    let name = text::compute_sha256_hex(module.file.as_ref()?.as_os_str().as_encoded_bytes());
    Some(engine::create_cache_directory().ok()?.join(name))
}

/// It also covers `output`, so that a corrupt entry is translated again.
fn compute_checksum(module: &Module, output: &[u8]) -> String {
    let source_hash = text::compute_sha256_hex(&module.source);
    let output_hash = text::compute_sha256_hex(output);
    text::compute_sha256_hex(format!("{source_hash} {output_hash} {} {}", module.is_first_party, module.path))
}

fn write_cache_entry(module: &Module, output: &[u8]) -> io::Result<()> {
    let mut file = fs::File::create(get_cache_path(module).ok_or(io::ErrorKind::NotFound)?)?;
    file.write_all(&[compute_checksum(module, output).as_bytes(), output].concat())
}
