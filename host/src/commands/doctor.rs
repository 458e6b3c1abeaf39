//! `tapgate doctor`: what this machine has, and what the registry needs.

use std::path::{Path, PathBuf};

use tapgate_capability::{PrerequisiteCheck, Secrets, iterate_required_lanes, iterate_required_variants};
use tapgate_config::{Environment, Lane, Roots, Suite, Variant, directories};
use tapgate_diagnostics::{CommandError, escape};
use tapgate_events::Exit;
use tapgate_redaction::Redactor;
use tapgate_runner::languages::{LANGUAGES, resolve_sources};
use tapgate_runner::{SuiteLocator, check_capability_prerequisites, create_runtime};

use crate::output::print_to_stdout;

pub fn run_command(locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let suite = locator.find_registry_file().is_ok().then(|| locator.load_suite(Environment::Process)).transpose()?;
    let suite = suite.as_ref();
    let format_path = |path: PathBuf| path.display().to_string();
    let mut checks = vec![
        PrerequisiteCheck::new("cache directory", directories::create_cache_directory("").map(format_path), true),
        PrerequisiteCheck::new("state directory", directories::create_state_directory("").map(format_path), true),
    ];
    checks.extend(create_runtime()?.block_on(check_capability_prerequisites(suite)));
    checks.extend(check_toolchains(suite));
    checks.extend(suite.map(check_secrets_and_mounts).transpose()?.into_iter().flatten());

    let missing_count = checks.iter().filter(|check| check.is_required && !check.is_present).count();
    let summary = match (missing_count, suite) {
        (0, Some(_)) => "nothing that this registry needs is missing".into(),
        (0, None) => "no registry is here, so what is absent may not be needed".into(),
        _ => format!("{missing_count} missing"),
    };
    print_to_stdout(escape::escape_lines("", &format!("{}\n{summary}", format_table(&checks))))?;
    Ok(if missing_count == 0 { Exit::Green } else { Exit::Unverified })
}

fn format_table(checks: &[PrerequisiteCheck]) -> String {
    let width = checks.iter().map(|check| check.subject.chars().count()).max().unwrap_or(0);
    let format_row = |PrerequisiteCheck { subject, is_present, detail, is_required }: &PrerequisiteCheck| {
        let status = match (is_present, is_required) {
            (true, _) => "ok",
            (false, true) => "MISSING",
            (false, false) => "absent",
        };
        let detail = detail.replace('\n', &format!("\n{:1$}", "", width + 11));
        format!("{status:7}  {subject:width$}  {detail}\n")
    };
    checks.iter().map(format_row).collect()
}

fn check_toolchains(suite: Option<&Suite>) -> Vec<PrerequisiteCheck> {
    let sources = suite.map_or_else(Vec::new, |suite| {
        let roots = Roots::from_suite(suite);
        suite.registry.scenarios.values().flat_map(|row| resolve_sources(suite, &roots, row)).flatten().collect()
    });
    let directory = suite.map_or(Path::new("."), |suite| &suite.directory);
    let checks = LANGUAGES.iter().filter_map(|&language| {
        let is_required = sources.iter().any(|source| source.has_language(language));
        Some(PrerequisiteCheck::new(language.get_info().name, language.check_toolchain(directory)?, is_required))
    });
    checks.collect()
}

/// No secret's value is shown.
fn check_secrets_and_mounts(suite: &Suite) -> Result<Vec<PrerequisiteCheck>, CommandError> {
    let registry = &suite.registry;
    let secrets = Secrets::load(suite, &mut Redactor::default())?;
    let check_secret = |name: &String| secrets.verify_present(name).map(|()| "set");
    let check_mount = |name: &String| tapgate_docker::find_mount_error(suite, name).map_or(Ok("there"), Err);
    let is_present =
        |name: &String| check_secret(name).is_ok() || (registry.mounts.contains_key(name) && check_mount(name).is_ok());
    let is_required_by_variant = |variant: &Variant, name: &String| {
        variant.secrets.values().chain(variant.mounts.values()).any(|used| used == name)
            && !(variant.requires_any.contains(name) && variant.requires_any.iter().any(is_present))
    };
    let is_required_by_lane = |lane: &Lane, name: &String| {
        lane.secrets.contains(name)
            || lane.docker.as_ref().is_some_and(|docker| docker.mounts.contains(name))
            || (lane.judge && registry.judge.as_ref().is_some_and(|judge| judge.key.as_ref() == Some(name)))
    };
    let is_required = |name: &String| {
        iterate_required_lanes(registry).any(|lane| is_required_by_lane(lane, name))
            || iterate_required_variants(registry).any(|(_, variant)| is_required_by_variant(variant, name))
    };
    let secret_checks = registry
        .secrets
        .keys()
        .map(|name| PrerequisiteCheck::new(format!("secret {name}"), check_secret(name), is_required(name)));
    let mount_checks = registry
        .mounts
        .keys()
        .map(|name| PrerequisiteCheck::new(format!("mount {name}"), check_mount(name), is_required(name)));
    Ok(secret_checks.chain(mount_checks).collect())
}
