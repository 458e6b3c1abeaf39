//! Runs the `build` commands of rows, and records their inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use tapgate_config::{Roots, ScenarioConfig, Suite};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{LanguageKind, LanguageList, ScenarioSource};

use crate::artifact::read_component;
use crate::digest::{self, Digests};
use crate::inputs::{collect_patterns, is_redirect_target, list_inputs};
use crate::store::{BuildOutput, StoreEntry};
use crate::{encode, error_codes, tool};

/// The modification time of a stale source while its command runs.
const BACKDATED_TIME: SystemTime = SystemTime::UNIX_EPOCH;

/// The `build` commands of a set of rows.
pub struct BuildCommands<'a> {
    languages: LanguageList,
    suite: &'a Suite,
    roots: &'a Roots,
    jobs: Vec<Job<'a>>,
}

/// One source and the command that generates it.
struct Job<'a> {
    row: &'a ScenarioConfig,
    configured_path: &'a Path,
    argv: &'a [String],
}

/// Fails if the row's command generates source code, such as a bundled script, and that code is stale.
pub fn verify_generated_source(
    suite: &Suite,
    row: &ScenarioConfig,
    source: &ScenarioSource,
) -> Result<(), CommandError> {
    if row.build.is_none() || source.kind() == LanguageKind::Prebuilt {
        return Ok(());
    }
    let entry = create_store_entry(suite, row, source.kind(), &source.entry_file)?;
    entry.verify_stamp().map_err(|reason| reason.into_error(suite, row, &source.path))
}

/// Returns the entry of a row that has a `build` command, with a snapshot of its current inputs.
pub fn create_store_entry(
    suite: &Suite,
    row: &ScenarioConfig,
    kind: LanguageKind,
    output_file: &Path,
) -> Result<StoreEntry, CommandError> {
    let constructor =
        if kind == LanguageKind::Prebuilt { StoreEntry::for_component } else { StoreEntry::for_generated_source };
    let mut files = list_inputs(suite, row)?;
    files.remove(output_file);
    let recipe = format!("{:?}", row.build.as_deref().unwrap_or_default());
    Ok(constructor(output_file, recipe).with_snapshot(digest::compute_digests(files)?))
}

impl<'a> BuildCommands<'a> {
    pub fn new(languages: LanguageList, suite: &'a Suite, roots: &'a Roots, rows: &[&'a ScenarioConfig]) -> Self {
        let jobs = rows
            .iter()
            .filter_map(|&row| Some(Job { row, configured_path: row.source.as_ref()?, argv: row.build.as_ref()? }));
        let mut seen_jobs = BTreeSet::new();
        let jobs = jobs.filter(|job| seen_jobs.insert((job.configured_path, job.argv))).collect();
        Self { languages, suite, roots, jobs }
    }

    /// Runs each distinct command, and returns the number of sources that they generated.
    pub fn run_all(&self) -> Result<usize, CommandError> {
        // An input that changes during the build is a by-product or a concurrent edit. A second attempt handles both.
        if self.attempt_build()?.is_some()
            && let Some(file) = self.attempt_build()?
        {
            let message = format!("{} changed during the build", self.suite.format_path(&file));
            let help = "build again; if it is not a source, have git ignore it, move it under target/, or narrow the row's `inputs`";
            return Err(CommandError::usage(Diagnostic::new(error_codes::INPUT_CHANGED, message).with_help(help)));
        }
        Ok(self.jobs.len())
    }

    pub fn has_stale_output(&self) -> Result<bool, CommandError> {
        for job in &self.jobs {
            if self.create_job_entry(job, &self.resolve_source(job)?)?.verify_stamp().is_err() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Runs the commands and stores their outputs. If an input changed meanwhile, it stores nothing and
    /// returns that input.
    fn attempt_build(&self) -> Result<Option<PathBuf>, CommandError> {
        let mut initial_digests = Digests::new();
        let mut output_files = BTreeSet::new();
        let mut commands = Vec::new();
        for job in &self.jobs {
            let source = self.resolve_source(job)?;
            initial_digests.extend(self.digest_named_inputs(job, &source)?);
            initial_digests.extend(digest::compute_digests(list_inputs(self.suite, job.row)?)?);
            output_files.insert(source.entry_file);
            if !commands.contains(&job.argv) {
                commands.push(job.argv);
            }
        }
        let is_output = |file: &PathBuf| {
            output_files.contains(file) || file.extension().is_some_and(|extension| extension == "wasm")
        };
        initial_digests.retain(|file, _| file.is_file() && !is_output(file) && !is_redirect_target(file));
        for argv in commands {
            self.run_shared_command(&self.jobs.iter().filter(|job| job.argv == argv).collect::<Vec<_>>())?;
        }

        // Digests are computed after all commands, since one command's by-products can be another's inputs.
        let mut outputs = Vec::new();
        for job in &self.jobs {
            let source = self.resolve_source(job)?;
            let inputs = self.digest_named_inputs(job, &source)?;
            let mut wasm = None;
            if source.kind() == LanguageKind::Prebuilt {
                let module = read_component(self.roots, &source.path).map_err(CommandError::usage)?;
                wasm = Some(encode::encode_component(module, &self.suite.format_path(&source.path))?);
            }
            outputs.push((self.create_job_entry(job, &source)?, BuildOutput { wasm, inputs, source_root: None }));
        }
        match initial_digests.into_iter().find(|(file, digest)| !digest::has_digest(file, digest)) {
            Some((file, _)) => Ok(Some(file)),
            None => outputs.into_iter().try_for_each(|(entry, output)| entry.save_output(output)).map(|()| None),
        }
    }

    /// Runs the command that `jobs` share. Stale components are moved away first, so that one which the
    /// command does not overwrite is not stamped as new. Stale source code can be the author's own, so it
    /// stays, but is backdated for a command that compares modification times.
    fn run_shared_command(&self, jobs: &[&Job]) -> Result<(), CommandError> {
        let mut backup_paths = BTreeMap::new();
        let mut backdated_files = Vec::new();
        for job in jobs {
            let source = self.resolve_source(job)?;
            let entry = self.create_job_entry(job, &source)?;
            if entry.verify_stamp().is_ok() {
                continue;
            }
            if source.kind() == LanguageKind::Prebuilt && source.path.exists() {
                backup_paths.insert(source.path, entry.move_to_backup()?);
            } else {
                backdated_files.extend(backdate_file(&source.entry_file));
            }
        }
        let result = self.run_command(jobs[0]);
        let job_without_output = jobs.iter().find(|job| !self.suite.resolve_path(job.configured_path).exists());
        for (path, backup_path) in backup_paths {
            // Errors are ignored, since the backup is stale.
            let _ = if path.exists() { fs::remove_file(backup_path) } else { fs::rename(backup_path, path) };
        }
        for (file, original_time) in backdated_files {
            if file.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| time == BACKDATED_TIME) {
                let _ = file.set_modified(original_time);
            }
        }
        result?;
        let Some(Job { argv, configured_path, .. }) = job_without_output else { return Ok(()) };
        let message = format!("`{}` did not create {}", argv.join(" "), configured_path.display());
        let help = "set `source` to the file that the command writes";
        Err(CommandError::usage(Diagnostic::new(error_codes::OUTPUT, message).with_help(help)))
    }

    fn run_command(&self, job: &Job) -> Result<(), CommandError> {
        let Some((program, arguments)) = job.argv.split_first() else {
            return Err(CommandError::usage(Diagnostic::new(
                error_codes::BUILD_FAILED,
                "the `build` command is empty",
            )));
        };
        let program = if program.contains('/') { self.suite.resolve_path(program) } else { program.into() };
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.suite.directory);
        tool::run_tool(
            &mut command,
            &job.configured_path.display().to_string(),
            "install it, or correct the row's `build`",
        )
    }

    /// The result changes during a build: a missing output resolves to a component.
    fn resolve_source(&self, job: &Job) -> Result<ScenarioSource, CommandError> {
        ScenarioSource::from_path(self.languages, job.configured_path, job.row, self.roots).map_err(CommandError::usage)
    }

    fn create_job_entry(&self, job: &Job, source: &ScenarioSource) -> Result<StoreEntry, CommandError> {
        create_store_entry(self.suite, job.row, source.kind(), &source.entry_file)
    }

    /// Digests the inputs that count even if git ignores them: the output and the files that the command
    /// names. Unless the row has `inputs`, the output's directory and named directories under `roots` count too.
    fn digest_named_inputs(&self, job: &Job, source: &ScenarioSource) -> Result<Digests, CommandError> {
        let registry_directory = self.roots.registry_directory();
        let words = job.argv.iter().flat_map(|word| word.split([' ', '=']).chain([word.as_str()]));
        let named_paths =
            words.filter(|word| !word.is_empty()).filter_map(|word| registry_directory.join(word).canonicalize().ok());
        let named_paths = named_paths
            .filter(|path| self.roots.contains(path) || (path.is_file() && path.starts_with(registry_directory)));
        let mut paths: BTreeSet<_> = named_paths.chain(source.entry_file.parent().map(Path::to_owned)).collect();
        if collect_patterns(self.suite, job.row).is_some() {
            paths.retain(|path| path.is_file());
        }
        let trees = paths.iter().map(|path| digest::list_tree(path)).collect::<Result<Vec<_>, _>>()?;
        digest::compute_digests(trees.into_iter().flatten().chain([source.entry_file.clone()]))
    }
}

/// Returns the open file and its original modification time.
fn backdate_file(path: &Path) -> Option<(File, SystemTime)> {
    let file = path.is_file().then(|| File::open(path))?.ok()?;
    let original_time = file.metadata().ok()?.modified().ok()?;
    file.set_modified(BACKDATED_TIME).ok().map(|()| (file, original_time))
}
