//! `tapgate audit`.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::IsTerminal;
use std::path::PathBuf;

use rayon::prelude::*;
use tapgate_audit::{AuditReport, Baseline, DiffReport, FileAccessSummary, Inventory, Report, UsageReport};
use tapgate_config::{Argv, Environment, Roots, ScenarioConfig, Suite, text};
use tapgate_diagnostics::CommandError;
use tapgate_events::Exit;

use crate::output::print_to_stdout;
use tapgate_runner::SuiteLocator;
use tapgate_runner::languages::{is_test_file, list_source_paths, load_code, resolve_path, resolve_sources};
use tapgate_sandbox::{LanguageKind, LoadContext};

#[derive(clap::Args)]
pub struct Args {
    /// What to print
    #[arg(long, value_enum, default_value = "table")]
    format: AuditFormat,
    /// Compare with a git ref, a .toml file or a ./directory, and exit 1 if access widened
    #[arg(long, value_name = "REF_OR_FILE", conflicts_with = "run")]
    against: Option<String>,
    /// List the denials and the unused grants of these runs
    #[arg(long, value_name = "DIR", num_args = 1..)]
    run: Vec<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AuditFormat {
    Table,
    Json,
    /// For a comment on a pull request
    Markdown,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let format = match args.format {
        AuditFormat::Table => {
            let is_color_disabled = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
            tapgate_audit::OutputFormat::Table { colour: std::io::stdout().is_terminal() && !is_color_disabled }
        }
        AuditFormat::Json => tapgate_audit::OutputFormat::Json,
        AuditFormat::Markdown => tapgate_audit::OutputFormat::Markdown,
    };
    if !args.run.is_empty() {
        return print_to_stdout(UsageReport::from_run_directories(&args.run)?.render(format)).map(|()| Exit::Green);
    }
    let inventory = Inventory::from_suite(locator.load_suite(Environment::Unbound)?);
    let suite = inventory.suite();
    let roots = &Roots::from_suite(suite);
    let scenarios = suite.registry.scenarios.iter();

    let Some(against) = args.against else {
        let codes =
            map_distinct_sources(scenarios.map(|(_, config)| config), |config| describe_code(suite, roots, config));
        return print_to_stdout(
            AuditReport::new(&inventory, |config| codes[&get_source_key(config)].clone()).render(format),
        )
        .map(|()| Exit::Green);
    };
    let baseline = Baseline::load(&against, suite)?;
    let sensitive = scenarios.filter(|(id, _)| inventory.is_sensitive(id)).map(|(_, config)| config);
    let files = map_distinct_sources(sensitive, |config| list_scenario_files(suite, roots, config));
    let diff = DiffReport::new(
        baseline,
        &inventory,
        |config| files[&get_source_key(config)].clone(),
        |config| describe_code(suite, roots, config).file_access,
    );
    print_to_stdout(diff.render(format))?;
    Ok(if diff.widened { Exit::Red } else { Exit::Green })
}

/// The keys of a scenario that determine the files that it loads.
type SourceKey = (Option<PathBuf>, Option<PathBuf>, Option<Argv>, Option<PathBuf>);

fn get_source_key(config: &ScenarioConfig) -> SourceKey {
    (config.source.clone(), config.fixtures.clone(), config.build.clone(), config.config.clone())
}

fn map_distinct_sources<'a, T: Send>(
    scenarios: impl Iterator<Item = &'a ScenarioConfig>,
    load: impl Fn(&ScenarioConfig) -> T + Sync,
) -> HashMap<SourceKey, T> {
    let mut seen = HashSet::new();
    let distinct: Vec<&ScenarioConfig> = scenarios.filter(|config| seen.insert(get_source_key(config))).collect();
    distinct.into_par_iter().map(|config| (get_source_key(config), load(config))).collect()
}

/// A source that does not load is part of the report and not an error, since the grants do not depend on it.
fn describe_code(suite: &Suite, roots: &Roots, config: &ScenarioConfig) -> tapgate_audit::ScenarioCode {
    let mut description = tapgate_audit::ScenarioCode::default();
    let mut has_test_files = false;
    let mut config_files = BTreeSet::new();
    let mut inspect_source = || -> Result<(), CommandError> {
        let sources = resolve_sources(suite, roots, config).map_err(CommandError::usage)?;
        if sources.is_empty() {
            return Ok(());
        }
        description.is_built_natively =
            config.build.is_some() || sources.iter().any(|source| source.kind() == LanguageKind::Compiled);
        has_test_files = sources.iter().any(|source| is_test_file(LoadContext { suite, roots, row: config }, source));
        let mut hashes = Vec::new();
        for source in &sources {
            let code = load_code(suite, roots, config, source)?;
            hashes.push(code.compute_hash());
            config_files.extend(code.list_config_files().into_iter().filter(|path| !roots.contains(path)));
            if let Some((_, wasm)) = code.get_component() {
                let imports = description.imports.get_or_insert_default();
                let mut new_imports = tapgate_sandbox::list_imports(wasm).map_err(CommandError::usage)?;
                new_imports.retain(|name| !imports.contains(name));
                imports.extend(new_imports);
            }
        }
        description.hash = hashes.into_iter().reduce(|first, second| text::compute_sha256_hex(first + &second));
        tapgate_config::resolve_fixtures_directory(config, roots).map(drop).map_err(CommandError::usage)
    };
    let problem = inspect_source().err().map(|error| error.message);
    let config_names = config_files.iter().map(|path| suite.format_path(path));
    let file_access = has_test_files.then(|| FileAccessSummary::new(&suite.registry, config_names));
    tapgate_audit::ScenarioCode { problem, file_access, ..description }
}

/// The path in `source` comes first, since it is the only known file of a scenario that is not built.
fn list_scenario_files(suite: &Suite, roots: &Roots, config: &ScenarioConfig) -> Vec<PathBuf> {
    let paths = list_source_paths(suite, config).unwrap_or_default();
    let mut files: Vec<PathBuf> = paths.iter().flat_map(|path| roots.resolve(path)).collect();
    files.extend(tapgate_config::resolve_fixtures_directory(config, roots).ok().flatten());
    let sources = paths.iter().flat_map(|path| resolve_path(path, config, roots));
    for code in sources.flat_map(|source| load_code(suite, roots, config, &source)) {
        files.extend(code.list_files());
        files.extend(code.list_config_files());
        // A commit can hold a stored component with a matching stamp, and leave the source unchanged.
        files.extend(code.get_component().map(|(path, _)| path.to_owned()));
    }
    files
}
