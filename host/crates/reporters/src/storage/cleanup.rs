//! Identifies the files that an earlier run wrote under `cases/` and `logs/`. Everything else
//! there is the user's, and survives when the run is replaced.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};

use tapgate_events::EventKind;

use crate::storage::event_reader;
use crate::storage::layout::{CASES_DIRECTORY, LOGS_DIRECTORY, OUTPUT_DIRECTORY, SCENARIO_TAP_FILE};

/// The contents of a run's `cases/` directory. Paths are absolute.
#[derive(Default)]
pub struct CaseFiles {
    /// Files that the run wrote, and each case's `out/` as a whole.
    pub generated_paths: Vec<PathBuf>,
    /// Directories that the run created, children before parents.
    pub generated_directories: Vec<PathBuf>,
    pub has_user_files: bool,
    /// tapgate creates none outside `out/`, and a new run could write through one.
    pub symlink: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum DirectoryKind {
    /// `cases/` itself, or the directory of a variant or of a row with several cases.
    Parent,
    /// The directory of a case, of one of its attempts, or of a case that it reported.
    Case,
    User,
}

struct CaseScanner<'a> {
    run_directory: &'a Path,
    /// `None` if the run's events cannot be read.
    planned_directories: Option<HashSet<PathBuf>>,
    parent_directories: HashSet<PathBuf>,
    /// Loaded on demand, since it takes parsing every event.
    attachments: OnceCell<HashSet<PathBuf>>,
    files: CaseFiles,
}

/// Must be called before the run's `events.jsonl` is removed.
pub fn scan_case_files(run_directory: &Path) -> CaseFiles {
    let cases_directory = run_directory.join(CASES_DIRECTORY);
    if cases_directory.is_symlink() {
        return CaseFiles { symlink: Some(cases_directory), ..CaseFiles::default() };
    }
    if !cases_directory.is_dir() {
        return CaseFiles::default();
    }
    let planned_directories = read_planned_directories(run_directory);
    let parents = planned_directories.iter().flatten().flat_map(|directory| directory.ancestors().skip(1));
    let mut scanner = CaseScanner {
        run_directory,
        parent_directories: parents.map(Path::to_owned).collect(),
        planned_directories,
        attachments: OnceCell::new(),
        files: CaseFiles::default(),
    };
    scanner.scan_directory(cases_directory, DirectoryKind::Parent);
    scanner.files
}

/// The regular files named `logs/<digits>-<name>.gate.log`.
pub fn list_stored_logs(run_directory: &Path) -> Vec<PathBuf> {
    let is_stored_log = |entry: &DirEntry| {
        let file_name = entry.file_name();
        let parts = file_name.to_str().and_then(|name| name.strip_suffix(".gate.log")?.split_once('-'));
        entry.file_type().is_ok_and(|file_type| file_type.is_file())
            && parts.is_some_and(|(index, _)| is_decimal(index))
    };
    let logs_directory = run_directory.join(LOGS_DIRECTORY);
    if logs_directory.is_symlink() {
        return Vec::new();
    }
    let entries = fs::read_dir(logs_directory).into_iter().flatten().flatten();
    entries.filter(is_stored_log).map(|entry| entry.path()).collect()
}

impl CaseScanner<'_> {
    fn scan_directory(&mut self, directory: PathBuf, kind: DirectoryKind) {
        let entries = fs::read_dir(&directory);
        self.files.has_user_files |= entries.is_err();
        for entry in entries.into_iter().flatten().flatten() {
            self.scan_entry(&entry, kind);
        }
        match kind {
            DirectoryKind::User => self.files.has_user_files = true,
            _ => self.files.generated_directories.push(directory),
        }
    }

    fn scan_entry(&mut self, entry: &DirEntry, parent_kind: DirectoryKind) {
        let path = entry.path();
        let file_name = entry.file_name();
        let name = file_name.to_string_lossy();
        let is_in_case = parent_kind == DirectoryKind::Case;
        match entry.file_type() {
            Ok(file_type) if file_type.is_symlink() => self.files.symlink = Some(path),
            Ok(file_type) if file_type.is_dir() => {
                if self.is_case_directory(&path) || (is_in_case && is_nested_case_name(&name)) {
                    self.scan_directory(path, DirectoryKind::Case);
                } else if self.parent_directories.contains(&path) {
                    self.scan_directory(path, DirectoryKind::Parent);
                } else if is_in_case && name == OUTPUT_DIRECTORY {
                    self.files.generated_paths.push(path);
                } else {
                    self.scan_directory(path, DirectoryKind::User);
                }
            }
            _ if is_in_case && (is_standard_file_name(&name) || self.is_attachment(&path)) => {
                self.files.generated_paths.push(path);
            }
            _ => self.files.has_user_files = true,
        }
    }

    fn is_case_directory(&self, directory: &Path) -> bool {
        match &self.planned_directories {
            Some(planned_directories) => planned_directories.contains(directory),
            None => directory.join(SCENARIO_TAP_FILE).is_file(),
        }
    }

    fn is_attachment(&self, file: &Path) -> bool {
        self.attachments.get_or_init(|| read_attachments(self.run_directory)).contains(file)
    }
}

fn read_planned_directories(run_directory: &Path) -> Option<HashSet<PathBuf>> {
    let plan = event_reader::read_plan(run_directory).ok()?;
    let cases = plan.iter().flat_map(|plan| &plan.cases);
    Some(cases.map(|case| run_directory.join(CASES_DIRECTORY).join(case.get_directory())).collect())
}

fn read_attachments(run_directory: &Path) -> HashSet<PathBuf> {
    let events = event_reader::read_events(run_directory).into_iter().flatten().flatten();
    let paths = events.filter_map(|event| match event.kind {
        EventKind::Attachment { path, .. } => Some(run_directory.join(path)),
        _ => None,
    });
    paths.collect()
}

fn is_standard_file_name(name: &str) -> bool {
    [SCENARIO_TAP_FILE, "stdout", "stderr"].contains(&name) || name.strip_suffix(".tap").is_some_and(is_attempt_name)
}

fn is_nested_case_name(name: &str) -> bool {
    is_attempt_name(name) || name.strip_prefix("case-").is_some_and(is_decimal)
}

fn is_attempt_name(name: &str) -> bool {
    name.strip_prefix("attempt-").is_some_and(is_decimal)
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
