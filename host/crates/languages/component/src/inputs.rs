//! The input files of a row's `build` command, which does not report what it reads.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tapgate_config::{InputPattern, ScenarioConfig, Suite, normalize_path};
use tapgate_diagnostics::{CommandError, Diagnostic};
use walkdir::{DirEntry, WalkDir};

use crate::{error_codes, git};

/// Marks a report directory, whose files change during every run.
const RUN_MARKER: &str = ".tapgate-run";
/// Skipped where git cannot say what is ignored.
const GENERATED_DIRECTORIES: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "target"];

/// The absolute paths that `inputs` selects, or by default every file under the registry's
/// directory that git does not ignore.
pub fn list_inputs(suite: &Suite, row: &ScenarioConfig) -> Result<BTreeSet<PathBuf>, CommandError> {
    let mut files = BTreeSet::new();
    let Some(patterns) = collect_patterns(suite, row) else {
        files.extend(list_source_files(&suite.directory));
        let excluded_files = list_excluded_files(suite);
        files.retain(|file| !excluded_files.contains(file));
        return Ok(files);
    };
    for text in patterns {
        let pattern = InputPattern::parse(text)
            .map_err(|error| CommandError::usage(Diagnostic::new(error_codes::INPUT, error)))?;
        let base = normalize_path(&suite.resolve_path(&pattern.base));
        let mut matches = if base.is_file() { vec![base.clone()] } else { list_source_files(&base) };
        matches.retain(|file| file.strip_prefix(&base).is_ok_and(|relative| pattern.is_match(relative)));
        if matches.is_empty() {
            let message = format!("the `inputs` entry {text:?} matches no file");
            let help = "write it relative to the registry's directory";
            return Err(CommandError::usage(Diagnostic::new(error_codes::INPUT, message).with_help(help)));
        }
        files.extend(matches);
    }
    Ok(files)
}

/// The union of `inputs` over the rows that share this row's build, since they share its stamp
/// too. `None` if any of them uses the default.
pub(crate) fn collect_patterns<'a>(suite: &'a Suite, row: &'a ScenarioConfig) -> Option<BTreeSet<&'a String>> {
    let rows = suite.registry.scenarios.values().filter(|other| other.source == row.source && other.build == row.build);
    let mut patterns = BTreeSet::new();
    for other in rows.chain([row]) {
        patterns.extend(other.inputs.as_ref()?);
    }
    Some(patterns)
}

/// Returns whether this process's standard output or standard error is redirected to `path`.
pub(crate) fn is_redirect_target(path: &Path) -> bool {
    static TARGET_IDS: LazyLock<Vec<(u64, u64)>> = LazyLock::new(|| {
        let read_file_id = |descriptor: BorrowedFd<'_>| {
            let metadata = File::from(descriptor.try_clone_to_owned().ok()?).metadata().ok()?;
            metadata.is_file().then(|| (metadata.dev(), metadata.ino()))
        };
        [read_file_id(io::stdout().as_fd()), read_file_id(io::stderr().as_fd())].into_iter().flatten().collect()
    });
    !TARGET_IDS.is_empty()
        && path.metadata().is_ok_and(|metadata| TARGET_IDS.contains(&(metadata.dev(), metadata.ino())))
}

/// Build outputs, the application's logs and secrets, which change while the sources do not.
fn list_excluded_files(suite: &Suite) -> HashSet<PathBuf> {
    let registry = &suite.registry;
    let outputs = registry.scenarios.values().filter(|row| row.build.is_some()).flat_map(|row| &row.source);
    let secrets = registry.secrets.values().flat_map(|secret| &secret.file);
    outputs.chain(&registry.gate.files).chain(secrets).map(|path| normalize_path(&suite.resolve_path(path))).collect()
}

/// Excludes tapgate's own files.
fn list_source_files(directory: &Path) -> Vec<PathBuf> {
    // An empty list means that the directory itself is ignored, which says nothing about its files.
    let unignored_paths = git::list_unignored_paths(directory).filter(|paths| !paths.is_empty());
    let mut paths = unignored_paths.unwrap_or_else(|| walk_directory(directory));

    let parents: HashSet<&Path> = paths.iter().filter_map(|path| path.parent()).collect();
    let is_run_directory = |parent: &&Path| *parent != directory && parent.join(RUN_MARKER).exists();
    let run_directories: Vec<PathBuf> = parents.into_iter().filter(is_run_directory).map(Path::to_owned).collect();
    paths.retain(|path| {
        let is_state = path.strip_prefix(directory).is_ok_and(|path| path.iter().any(|name| name == ".tapgate"));
        !is_state && !run_directories.iter().any(|run_directory| path.starts_with(run_directory))
    });

    let mut files = Vec::new();
    for path in paths {
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() && !path.is_symlink() => files.extend(list_source_files(&path)),
            Ok(metadata) if metadata.is_dir() || metadata.is_file() => files.push(path),
            // Deleted since it was committed, or a socket or a FIFO.
            _ => {}
        }
    }
    files
}

fn walk_directory(directory: &Path) -> Vec<PathBuf> {
    let is_included = |entry: &DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0 || !(name == ".tapgate" || GENERATED_DIRECTORIES.iter().any(|generated| name == *generated))
    };
    let entries = WalkDir::new(directory).into_iter().filter_entry(is_included).flatten();
    entries.filter(|entry| entry.depth() > 0 && !entry.file_type().is_dir()).map(DirEntry::into_path).collect()
}
