//! Reads the source line at which a scenario failed.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tapgate_config::{confined, text};
use tapgate_events::{PlannedCase, Position};
use tapgate_redaction::{Redactor, truncate_with_byte_count};

const MAX_FILE_BYTES: u64 = 1 << 20;
const MAX_LINE_BYTES: usize = 200;
const SOURCE_EXTENSIONS: [&str; 11] = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx", "py", "rs", "c"];

#[derive(Default)]
struct CachedFile {
    path: PathBuf,
    redacted_text: String,
}

pub struct SourceExcerpts {
    suite_directory: PathBuf,
    redactor: Arc<Redactor>,
    /// Consecutive failures are usually in the same file.
    last_file: RefCell<CachedFile>,
}

impl SourceExcerpts {
    pub fn new(suite_directory: PathBuf, redactor: Arc<Redactor>) -> Self {
        Self { suite_directory, redactor, last_file: RefCell::default() }
    }

    /// The guest controls `position`, so only source files inside the case's own `source` are read.
    pub fn read_line(&self, case: &PlannedCase, position: &Position) -> Option<String> {
        let source = self.suite_directory.join(case.source.as_ref()?);
        let path = self.suite_directory.join(&position.file);
        let (root, relative_path) = match path.strip_prefix(&source).ok()? {
            suffix if suffix.as_os_str().is_empty() => (source.parent()?, Path::new(source.file_name()?)),
            suffix => (source.as_path(), suffix),
        };
        if !SOURCE_EXTENSIONS.contains(&relative_path.extension()?.to_str()?) {
            return None;
        }
        let mut file = self.last_file.borrow_mut();
        if file.path != path {
            let bytes = confined::read_file(root, relative_path, MAX_FILE_BYTES).ok()?;
            *file = CachedFile { path: path.clone(), redacted_text: text::decode_lossy(&self.redactor.redact(&bytes)) };
        }
        let mut line = file.redacted_text.lines().nth(position.line.checked_sub(1)? as usize)?.trim().to_owned();
        truncate_with_byte_count(&mut line, MAX_LINE_BYTES);
        Some(line)
    }
}
