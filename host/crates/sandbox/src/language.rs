//! The interface of a scenario language. The runner holds the list of implementations.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use tapgate_config::{Roots, ScenarioConfig, Suite};
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::engine::Sandbox;
use crate::guest::Guest;
use crate::scaffold::{Scaffold, Template};

pub trait Language: Sync {
    fn get_info(&self) -> &'static LanguageInfo;

    /// Classifies a file that no row refers to. It inspects only the name and the text, so that a
    /// file that does not load is found too.
    fn detect_file_kind(&self, path: &Path) -> Option<FileKind>;

    /// Builds the `sources` that are missing or stale, and returns their count. Only this method and
    /// `check_toolchain` may run a tool that the suite can configure.
    fn build_sources(
        &self,
        _suite: &Suite,
        _roots: &Roots,
        _sources: &BTreeSet<PathBuf>,
    ) -> Result<usize, CommandError> {
        Ok(0)
    }

    /// Reads a row's code without running or building any of it. `source` is a `ScenarioSource::path`.
    fn load_code(&self, context: LoadContext, source: &Path) -> Result<Box<dyn ScenarioCode>, CommandError>;

    /// Returns whether `source` declares its cases through the `tests` interface, instead of being one case.
    fn is_test_file(&self, _context: LoadContext, _source: &Path) -> Result<bool, CommandError> {
        Ok(false)
    }

    /// Like `load_code`, for the test files that one instance runs in order. There is at least one.
    fn load_test_files(
        &self,
        context: LoadContext,
        sources: &[PathBuf],
    ) -> Result<Box<dyn ScenarioCode>, CommandError> {
        self.load_code(context, &sources[0])
    }

    /// Describes the toolchain that would be used in `directory`, for `tapgate doctor`. Returns `None`
    /// if the language needs none.
    fn check_toolchain(&self, _directory: &Path) -> Option<Result<String, Diagnostic>> {
        None
    }

    /// Returns `None` if `tapgate new` cannot create a scenario in this language.
    fn get_scaffold(&self) -> Option<&dyn Scaffold> {
        None
    }
}

#[derive(Debug)]
pub struct LanguageInfo {
    /// Unique among the languages, and shown by `tapgate doctor`.
    pub name: &'static str,
    pub kind: LanguageKind,
    /// The extensions of a `source` that is a file. If there are none, the source is the directory
    /// that contains the entry file.
    pub extensions: &'static [&'static str],
    /// A `source` that is a directory contains exactly one entry file, among those of all languages.
    pub entry_file_names: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LanguageKind {
    /// An engine interprets the source inside the sandbox.
    Script,
    /// A native compiler builds a component from the source.
    Compiled,
    /// The source is a component.
    Prebuilt,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// A file with a scenario's entry point, and the template of its language if there is one.
    Scenario(Option<&'static Template>),
    /// A file for a test framework, without a scenario's entry point.
    Test,
}

#[derive(Clone, Copy)]
pub struct LoadContext<'a> {
    pub suite: &'a Suite,
    pub roots: &'a Roots,
    pub row: &'a ScenarioConfig,
}

/// A scenario's code, loaded but not yet compiled.
pub trait ScenarioCode: Send {
    /// Returns a SHA-256 that is equal for equal code in any copy of the checkout.
    fn compute_hash(&self) -> String;

    /// Returns the absolute paths of the source files.
    fn list_files(&self) -> Vec<PathBuf>;

    /// Returns the canonical paths of the framework's configuration files, which a test file can read
    /// even if they are outside `roots`.
    fn list_config_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Returns the unsupported imports and APIs that the code names, for `tapgate check`. Each fails
    /// only when it is used, so a run does not refuse them.
    fn list_unsupported_uses(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Makes the guest report unsupported imports and APIs as collection errors. Only `tapgate check` calls it.
    fn enable_unsupported_report(&mut self) {}

    /// Returns the path and the bytes of the component, unless the code is a script.
    fn get_component(&self) -> Option<(&Path, &[u8])> {
        None
    }

    fn compile_guest(self: Box<Self>, sandbox: &Sandbox) -> Result<Guest, GuestCompileError>;
}

#[derive(Debug, thiserror::Error)]
pub enum GuestCompileError {
    /// The code has no position to point at, so the error is reported at the row's `source` key.
    #[error(transparent)]
    InvalidSource(Diagnostic),
    #[error(transparent)]
    Other(#[from] CommandError),
}

/// Reads the start of a file, for `Language::detect_file_kind`.
pub fn read_for_detection(path: &Path) -> Option<Vec<u8>> {
    const MAX_INSPECTED_BYTES: u64 = 64 << 20;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(MAX_INSPECTED_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
