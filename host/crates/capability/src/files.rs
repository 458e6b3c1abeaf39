//! The files of a case: its fixtures, its `out/` directory and its attachments.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use serde::Serialize;
use tapgate_config::confined::{self, FileError};
use tapgate_config::{Size, limits, normalize_path};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_events::EventKind;
use tapgate_policy::Denial;

use crate::authorizer::Authorizer;
use crate::case_context::CaseContext;
use crate::operation::Operation;
use crate::output::{OperationError, OperationOutput, base64_bytes};
use crate::permit::OperationPermit;

#[derive(Serialize)]
pub struct ReadFixture<'a> {
    pub path: &'a str,
}

#[derive(Serialize)]
pub struct ReadOutputFile<'a> {
    pub path: &'a str,
}

#[derive(Serialize)]
pub struct FindOutputFile<'a> {
    pub path: &'a str,
}

#[derive(Serialize)]
pub struct WriteOutputFile<'a> {
    pub path: &'a str,
    #[serde(with = "base64_bytes")]
    pub contents: &'a [u8],
}

/// These operations need no grant. A path that leaves its directory is denied when it is opened.
macro_rules! impl_file_operation {
    ($type:ident, $name:literal, $output:ty, $perform:expr) => {
        impl Operation for $type<'_> {
            const NAME: &'static str = $name;
            type Driver = ();
            type Output = $output;

            fn authorize_io(&self, (): &(), _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
                Ok(())
            }

            async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<$output, OperationError> {
                let perform: fn(Self, &CaseContext) -> Result<$output, HostCallError> = $perform;
                Ok(perform(self, permit.case())?)
            }
        }
    };
}

impl_file_operation!(ReadFixture, "files.read-fixture", Vec<u8>, |file, case| case.read_raw_fixture(file.path));
impl_file_operation!(ReadOutputFile, "files.read-out", Vec<u8>, |file, case| {
    case.read_confined_file(&case.output_directory(), file.path, "out/")
});
impl_file_operation!(FindOutputFile, "files.find-out", bool, |file, case| case.has_output_file(file.path));
impl_file_operation!(WriteOutputFile, "files.write-out", (), |file, case| {
    case.write_output_file(file.path, file.contents)
});

impl CaseContext {
    /// Reads a fixture on behalf of another operation, with placeholders for secrets.
    pub fn read_fixture(&self, path: &str) -> Result<Vec<u8>, HostCallError> {
        let mut contents = self.read_raw_fixture(path)?;
        contents.replace_secrets(&self.run.redactor);
        Ok(contents)
    }

    pub fn has_output_file(&self, path: &str) -> Result<bool, HostCallError> {
        confined::has_entry(&self.output_directory(), Path::new(path))
            .map_err(|error| self.convert_file_error("read", "out/", path, error))
    }

    /// Writes a file under `out/`, with placeholders for secrets.
    pub fn write_output_file(&self, path: &str, contents: &[u8]) -> Result<(), HostCallError> {
        if self.is_listing {
            return Err(self.deny_while_listing("files", format_args!("write out/{path}")));
        }
        let byte_count = contents.len() as u64;
        let total_byte_count = self.output_byte_count.fetch_add(byte_count, Ordering::Relaxed) + byte_count;
        if total_byte_count > limits::MAX_OUTPUT_DIRECTORY_BYTES
            || self.output_file_count.fetch_add(1, Ordering::Relaxed) >= limits::MAX_OUTPUT_FILES
        {
            let max_size = Size(limits::MAX_OUTPUT_DIRECTORY_BYTES);
            let message = format!("out/ takes at most {max_size} in {} writes", limits::MAX_OUTPUT_FILES);
            return Err(self.recorder.record_limit_error(message));
        }
        let redactor = &self.run.redactor;
        let redacted_path = redactor.redact_text(path);
        confined::write_file(&self.output_directory(), Path::new(&*redacted_path), &redactor.replace_secrets(contents))
            .map_err(|error| self.convert_file_error("write", "out/", path, error))?;
        if self.file_access.is_some() {
            self.written_files.lock().insert(normalize_path(&self.output_directory().join(&*redacted_path)));
        }
        Ok(())
    }

    /// Returns the absolute paths of the files that a test file has written under `out/` since the previous call.
    pub fn take_written_files(&self) -> Vec<PathBuf> {
        Vec::from_iter(std::mem::take(&mut *self.written_files.lock()))
    }

    pub fn has_output_files(&self) -> bool {
        self.output_file_count.load(Ordering::Relaxed) > 0
    }

    /// The directory is created by the first write. The tests of one instance share that of the first.
    pub fn output_directory(&self) -> PathBuf {
        self.run.directory.join(self.format_attempt_directory(&self.case.directory)).join("out")
    }

    /// Stores a file that the host produced, such as `stdout` or a screenshot, in the current case's directory.
    pub fn attach_file(&self, title: &str, file_name: &str, contents: &[u8]) -> Result<(), HostCallError> {
        if self.is_listing {
            return Ok(());
        }
        let path = format!("{}/{file_name}", self.format_attempt_directory(&self.current_directory.lock()));
        confined::write_file(&self.run.directory, Path::new(&path), &self.run.redactor.redact_file(contents))
            .map_err(|error| HostErrorCode::Failed.with_message(format_args!("cannot write {path}: {error}")))?;
        self.recorder.record_event(EventKind::Attachment { title: title.into(), path });
        Ok(())
    }

    /// A retry has its own directory, so that files of an earlier attempt cannot make it pass.
    fn format_attempt_directory(&self, case_directory: &str) -> String {
        match self.attempt {
            1 => format!("cases/{case_directory}"),
            attempt => format!("cases/{case_directory}/attempt-{attempt}"),
        }
    }

    fn read_raw_fixture(&self, path: &str) -> Result<Vec<u8>, HostCallError> {
        let Some(root) = &self.fixtures_directory else {
            let denial = Denial {
                rule: format!("scenarios.{}.fixtures", self.case.scenario),
                reason: "this row has no fixtures; give it a directory with `fixtures = \"…\"`".into(),
            };
            return Err(self.deny_access("files", format_args!("read the fixture {path}"), denial));
        };
        self.read_confined_file(root, path, "the fixture ")
    }

    fn read_confined_file(&self, root: &Path, path: &str, path_prefix: &str) -> Result<Vec<u8>, HostCallError> {
        confined::read_file(root, Path::new(path), self.lane().max_body.0)
            .map_err(|error| self.convert_file_error("read", path_prefix, path, error))
    }

    fn convert_file_error(&self, verb: &str, path_prefix: &str, path: &str, error: FileError) -> HostCallError {
        let message = format!("cannot {verb} {path_prefix}{path}: {error}");
        match error {
            FileError::Escapes => {
                let reason =
                    "a scenario accesses only its fixtures and its out/; no path or link may leave them".into();
                let denial = Denial { rule: "roots".into(), reason };
                self.deny_access("files", format_args!("{verb} {path_prefix}{path}"), denial)
            }
            FileError::Missing => HostErrorCode::NotFound.with_message(message),
            FileError::TooLarge(_) => {
                self.recorder.record_limit_error(format_args!("{message}, the lane's `max_body`"))
            }
            FileError::Other(_) => HostErrorCode::Failed.with_message(message),
        }
    }
}
