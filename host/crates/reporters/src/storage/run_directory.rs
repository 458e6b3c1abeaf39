//! Creates the directory of a run, or reuses the directory of an earlier run.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use tapgate_config::directories;
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes;
use crate::options::ReportOptions;
use crate::sink::{self, create_write_error};
use crate::storage::cleanup::{self, CaseFiles};
use crate::storage::layout::{
    CASES_DIRECTORY, EFFECTIVE_CONFIG_FILE, EVENTS_FILE, LOCK_FILE, LOGS_DIRECTORY, REPORT_FILES, RUNS_DIRECTORY,
    TAPGATE_DIRECTORY, TRASH_DIRECTORY,
};
use crate::storage::lock::DirectoryLock;
use crate::storage::{event_reader, history, trash};

pub struct RunDirectory {
    path: PathBuf,
    lock: DirectoryLock,
    run_id: String,
    /// Whether the events being reported are read from this directory, so its `events.jsonl` must not be rewritten.
    is_event_source: bool,
    /// The number of runs to keep, if this directory is under `.tapgate/runs` and pruning has not started.
    retained_run_count: Option<usize>,
    cleanup_threads: Vec<JoinHandle<()>>,
}

impl RunDirectory {
    pub fn from_options(options: &ReportOptions) -> Result<Self, CommandError> {
        if let Some(path) = &options.report_directory {
            let directory = Self::create_or_replace(path, &options.run_id)?;
            history::update_latest_link(&options.suite_directory, &directory.path);
            return Ok(directory);
        }
        let name = format!("{}-{}", options.started_at.strftime("%Y%m%dT%H%M%S%.3fZ"), options.run_id);
        let relative_path = Path::new(RUNS_DIRECTORY).join(name);
        let path = create_tapgate_directory(&options.suite_directory)?.join(&relative_path);
        let mut directory = Self::open_and_lock(&path, &options.run_id)?;
        directory.retained_run_count = Some(options.retained_run_count);
        history::update_latest_link(&options.suite_directory, &relative_path);
        Ok(directory)
    }

    /// `path` must be absent, empty, or the directory of an earlier run. That run's files are removed,
    /// its reports first. Files that tapgate did not write are kept.
    pub fn create_or_replace(path: &Path, run_id: &str) -> Result<Self, CommandError> {
        let mut directory = Self::open_and_lock(path, run_id)?;
        directory.remove_files(REPORT_FILES)?;
        directory.remove_files(&[EFFECTIVE_CONFIG_FILE])?;
        let case_files = cleanup::scan_case_files(&directory.path);
        let case_removal_result = directory.remove_case_files(&case_files);
        directory.remove_files(&[EVENTS_FILE])?;
        case_removal_result?;
        directory.remove_stored_logs()?;
        let logs_directory = directory.path.join(LOGS_DIRECTORY);
        match case_files.symlink.or(logs_directory.is_symlink().then_some(logs_directory)) {
            None => Ok(directory),
            Some(symlink) => Err(create_symlink_error(&symlink)),
        }
    }

    /// Opens a stored run, in order to write its reports again from its own events.
    pub fn reopen_stored_run(path: &Path, run_id: &str) -> Result<Self, CommandError> {
        // A CI artifact may contain a symbolic link, through which a `scenario.tap` would be written.
        let entries = walkdir::WalkDir::new(path.join(CASES_DIRECTORY)).follow_root_links(false);
        if let Some(symlink) = entries.into_iter().flatten().find(|entry| entry.file_type().is_symlink()) {
            return Err(create_symlink_error(symlink.path()));
        }
        let mut directory = Self::open_and_lock(path, run_id)?;
        directory.remove_files(REPORT_FILES)?;
        directory.is_event_source = true;
        Ok(directory)
    }

    /// Recreates and locks the directory if it was deleted during the run, so that this failure can be
    /// reported. Fails if another run has locked it in the meantime.
    pub fn restore_lock(&mut self) -> Result<(), CommandError> {
        if !self.lock.is_valid() {
            fs::create_dir_all(&self.path).map_err(|error| create_write_error(self.path.display(), &error))?;
            self.lock = DirectoryLock::try_acquire(&self.path, &self.run_id)?;
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_event_source(&self) -> bool {
        self.is_event_source
    }

    /// Returns the path relative to the working directory if it is inside it, and else the absolute path.
    pub fn format_display_path(&self) -> String {
        let working_directory = std::env::current_dir().ok();
        match working_directory.and_then(|base| self.path.strip_prefix(base).ok()) {
            Some(relative_path) if relative_path.as_os_str().is_empty() => ".".into(),
            relative_path => relative_path.unwrap_or(&self.path).display().to_string(),
        }
    }

    /// Removes old runs on a background thread.
    pub fn start_pruning(&mut self) {
        if let Some(retained_run_count) = self.retained_run_count.take() {
            let current_run = self.path.clone();
            self.spawn_cleanup_thread(move || history::prune_runs(&current_run, retained_run_count));
        }
    }

    /// A file that does not exist is not an error.
    pub fn remove_files(&self, names: &[&str]) -> Result<(), CommandError> {
        names.iter().map(|name| self.path.join(name)).try_for_each(|path| match fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(create_write_error(path.display(), &error)),
            _ => Ok(()),
        })
    }

    fn open_and_lock(requested_path: &Path, run_id: &str) -> Result<Self, CommandError> {
        let to_write_error = |error: io::Error| create_write_error(requested_path.display(), &error);
        fs::create_dir_all(requested_path).map_err(to_write_error)?;
        let path = requested_path.canonicalize().map_err(to_write_error)?;
        // A concurrent run creates its lock file before any other, so the lock file is checked after the listing.
        let mut entries = fs::read_dir(&path).map_err(to_write_error)?.flatten();
        let is_empty = entries.all(|entry| entry.file_name() == "lost+found");
        drop(entries);
        if !is_empty && !path.join(LOCK_FILE).is_file() && event_reader::read_header(&path).is_err() {
            let message = format!("{} is not empty and is not the directory of a run", requested_path.display());
            let diagnostic = Diagnostic::new(error_codes::DIRECTORY_CONFLICT, message);
            return Err(CommandError::usage(diagnostic.with_help("give --report-dir a new or empty directory")));
        }
        Ok(Self {
            lock: DirectoryLock::try_acquire(&path, run_id)?,
            path,
            run_id: run_id.to_owned(),
            is_event_source: false,
            retained_run_count: None,
            cleanup_threads: Vec::new(),
        })
    }

    fn remove_case_files(&mut self, files: &CaseFiles) -> Result<(), CommandError> {
        if files.has_user_files || files.symlink.is_some() {
            for path in &files.generated_paths {
                let result = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
                result.map_err(|error| create_write_error(path.display(), &error))?;
            }
            // `remove_dir` fails for exactly those directories that still contain a user's file.
            files.generated_directories.iter().for_each(|directory| drop(fs::remove_dir(directory)));
        } else if !files.generated_directories.is_empty() {
            self.discard_cases_directory()?;
        }
        Ok(())
    }

    /// Prefers a trash directory outside the run directory, so that deletion can outlast the process. A copy
    /// of the run directory that is made right after the run must contain no earlier case.
    fn discard_cases_directory(&mut self) -> Result<(), CommandError> {
        let cases_directory = self.path.join(CASES_DIRECTORY);
        if let Ok(trash_directory) = directories::create_state_directory(TRASH_DIRECTORY)
            && trash::move_to_trash(&cases_directory, &trash_directory).is_ok()
        {
            self.spawn_cleanup_thread(move || trash::empty_trash_in_background(&trash_directory));
        } else {
            let trash_directory = self.path.clone();
            trash::move_to_trash(&cases_directory, &trash_directory)
                .map_err(|error| create_write_error(cases_directory.display(), &error))?;
            self.spawn_cleanup_thread(move || trash::empty_trash(&trash_directory));
        }
        Ok(())
    }

    fn remove_stored_logs(&self) -> Result<(), CommandError> {
        let log_paths = cleanup::list_stored_logs(&self.path);
        for path in &log_paths {
            fs::remove_file(path).map_err(|error| create_write_error(path.display(), &error))?;
        }
        if !log_paths.is_empty() {
            // This fails if a user's file remains.
            let _ = fs::remove_dir(self.path.join(LOGS_DIRECTORY));
        }
        Ok(())
    }

    fn spawn_cleanup_thread(&mut self, task: impl FnOnce() + Send + 'static) {
        self.cleanup_threads.extend(thread::Builder::new().name("cleanup".into()).spawn(task));
    }
}

impl Drop for RunDirectory {
    fn drop(&mut self) {
        self.cleanup_threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Creates `.tapgate` under `parent`, with a `.gitignore` that ignores all of it, and returns its path.
pub fn create_tapgate_directory(parent: &Path) -> Result<PathBuf, CommandError> {
    let directory = parent.join(TAPGATE_DIRECTORY);
    let gitignore_path = directory.join(".gitignore");
    if gitignore_path.symlink_metadata().is_err() {
        fs::create_dir_all(&directory).map_err(|error| create_write_error(directory.display(), &error))?;
        sink::write_file(&gitignore_path, |writer| writer.write_all(b"*\n"))?;
    }
    Ok(directory)
}

fn create_symlink_error(symlink: &Path) -> CommandError {
    let message = format!("{} is a symbolic link, which the run could write through", symlink.display());
    let diagnostic = Diagnostic::new(error_codes::DIRECTORY_CONFLICT, message);
    CommandError::usage(diagnostic.with_help("remove it, or choose another --report-dir"))
}
