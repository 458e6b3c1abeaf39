//! A case's `out/` directory after the case has ended.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tapgate_capability::CaseContext;
use tapgate_events::EventKind;
use walkdir::WalkDir;

/// If there are more files, the reports name only the directory.
const MAX_LISTED_FILES: usize = 20;

/// Redacts the files and records them as attachments. Secrets are never written to `out/`, but masked
/// values remain in it until this call, since the scenario can read its files back.
pub fn publish_output_files(case: &CaseContext) -> io::Result<()> {
    let directory = case.output_directory();
    let mut files = Vec::new();
    for entry in WalkDir::new(&directory).sort_by_file_name().into_iter().filter(|_| directory.exists()) {
        let entry = entry?;
        if entry.file_type().is_file() {
            if let Cow::Owned(redacted) = case.run.redactor.redact_file(&fs::read(entry.path())?) {
                fs::write(entry.path(), redacted)?;
            }
            files.push(entry.into_path());
        }
    }
    // The earlier tests of the instance have attached their own files.
    attach_output_files(case, if case.file_access.is_some() { case.take_written_files() } else { files });
    Ok(())
}

/// `files` are absolute paths under `out/`.
pub fn attach_output_files(case: &CaseContext, files: Vec<PathBuf>) {
    let directory = case.output_directory();
    for file in if files.len() > MAX_LISTED_FILES { vec![directory.clone()] } else { files } {
        let format_relative = |root: &Path| file.strip_prefix(root).unwrap_or(&file).display().to_string();
        let title = format!("out/{}", format_relative(&directory));
        case.recorder.record_event(EventKind::Attachment { title, path: format_relative(&case.run.directory) });
    }
}
