//! `tapgate new`.

use std::fs::{self, OpenOptions};
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tapgate_component::staged_file::StagedFile;
use tapgate_config::{Environment, Registry, Roots, Suite, is_valid_name};
use tapgate_diagnostics::{CommandError, Diagnostic, escape, suggest_name};
use tapgate_events::Exit;

use crate::error_codes::{ALREADY_EXISTS, ARGUMENT_INVALID};
use crate::output::print_to_stdout;
use crate::scaffold::editor;
use crate::scaffold::files::{convert_write_error, create_file, quote_toml_string, verify_absent};
use tapgate_runner::SuiteLocator;
use tapgate_runner::languages::{LanguageTemplate, find_template, get_default_template, list_templates};
use tapgate_runner::unregistered::find_unregistered_files;
use tapgate_sandbox::{FileKind, LanguageKind, TemplateOptions};

#[derive(clap::Args)]
pub struct Args {
    /// The scenario's id, which also names its file. A script that is there already only gets its row
    id: String,
    /// The language to write it in [default: ts]
    #[arg(long, value_parser = create_language_parser())]
    lang: Option<LanguageTemplate>,
    /// The lane whose grants it has [default: the only one, or else `runtime`]
    #[arg(long, value_name = "NAME")]
    lane: Option<String>,
}

fn create_language_parser() -> impl TypedValueParser<Value = LanguageTemplate> {
    let values = list_templates()
        .map(|LanguageTemplate { template, .. }| PossibleValue::new(template.name).aliases(template.aliases));
    PossibleValuesParser::new(values).map(|name| find_template(&name).expect("the parser accepts only known names"))
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let suite = locator.load_suite(Environment::Unbound)?;
    let id = &args.id;
    if !is_valid_name(id) {
        let diagnostic = Diagnostic::new(ARGUMENT_INVALID, format_args!("`{id}` cannot be an id"));
        return Err(CommandError::usage(diagnostic.with_help("use letters, digits, `-`, `_` and `.`")));
    }
    if suite.registry.scenarios.contains_key(id) {
        let diagnostic = Diagnostic::new(ALREADY_EXISTS, format_args!("the registry has a scenario `{id}` already"));
        return Err(CommandError::usage(diagnostic.with_help("choose another id")));
    }
    let lane = choose_lane(&suite.registry, args.lane.as_deref())?;

    // The row is appended as text, so the rest of the file stays as it is, byte for byte.
    let document = &suite.documents[0];
    let format_row = |source: &str| {
        let key = toml_edit::Key::new(id.as_str());
        let separator = if document.text.ends_with('\n') { "\n" } else { "\n\n" };
        let row = format!(
            "{separator}[scenarios.{key}]\nsource = {}\nlane = {}\n",
            quote_toml_string(source),
            quote_toml_string(lane)
        );
        if document.text.contains("\r\n") { row.replace('\n', "\r\n") } else { row }
    };
    let mut with_row = suite.documents.clone();
    with_row[0].text += &format_row(id);
    Suite::from_documents(suite.directory.clone(), with_row, Environment::Unbound, tapgate_policy::validate_grants)?;

    let existing_file = find_unregistered_files(&suite, &Roots::from_suite(&suite)).into_iter().find(|file| {
        let has_language = args.lang.is_none_or(|language| file.kind == FileKind::Scenario(Some(language.template)));
        file.kind != FileKind::Test && file.derive_id() == *id && has_language
    });
    let existing_language = existing_file.as_ref().and_then(|file| match file.kind {
        FileKind::Scenario(template) => find_template(template?.name),
        FileKind::Test => None,
    });
    let language = existing_language.or(args.lang).unwrap_or_else(get_default_template);
    let source_path = match &existing_file {
        Some(file) => file.source.clone(),
        None => {
            let path = editor::get_scenario_directory(&suite)?.join(language.template.format_source_name(id));
            let help = "it has no entry point, a row loads it, or it is listed under [unregistered]; choose another id";
            verify_absent(&path, help)?;
            path
        }
    };
    let source = suite.format_path(&source_path);

    // The registry is replaced last, so that it is unchanged if any write fails.
    let staged_registry =
        stage_append(&document.path, &format_row(&source)).map_err(convert_write_error(&document.path))?;
    editor::write_sdks(&suite)?;
    let advice = editor::configure_editor(&suite, language.scaffold)?;
    if existing_file.is_none() {
        language.scaffold.create_scenario(&source_path, create_template_options(&suite.registry, lane), create_file)?;
    }
    staged_registry.replace_destination().map_err(convert_write_error(&document.path))?;

    let build = if language.kind == LanguageKind::Compiled { " --build" } else { "" };
    let action = if existing_file.is_some() { "added a row for" } else { "wrote a row and" };
    let advice = advice.map(|advice| advice + "\n").unwrap_or_default();
    let message = format!("{action} {source}, on the lane `{lane}`\n{advice}next: tapgate run{build} {id}");
    print_to_stdout(escape::escape_lines("", &message))?;
    Ok(Exit::Green)
}

fn stage_append(path: &Path, text: &str) -> std::io::Result<StagedFile> {
    // A rename would replace a read-only file too.
    OpenOptions::new().append(true).open(path)?;
    StagedFile::new(path, &[fs::read(path)?.as_slice(), text.as_bytes()].concat())
}

fn choose_lane<'a>(registry: &'a Registry, requested: Option<&'a str>) -> Result<&'a str, CommandError> {
    let only_lane = registry.lanes.keys().next().filter(|_| registry.lanes.len() == 1);
    let lane = requested.or(only_lane.map(String::as_str)).unwrap_or("runtime");
    if registry.lanes.contains_key(lane) {
        return Ok(lane);
    }
    let cause =
        requested.map_or("name the scenario's lane with --lane".into(), |lane| format!("there is no lane `{lane}`"));
    let help = suggest_name(requested.unwrap_or_default(), registry.lanes.keys());
    Err(CommandError::usage(Diagnostic::new(ARGUMENT_INVALID, cause).with_help(help)))
}

/// The template sends a request only to a surface that the lane grants without restrictions.
fn create_template_options<'a>(registry: &'a Registry, lane: &str) -> TemplateOptions<'a> {
    let unrestricted_rules =
        registry.lanes[lane].http.iter().filter(|rule| rule.methods.is_none() && rule.paths.is_none());
    let surface = unrestricted_rules.filter_map(|rule| rule.surface.as_deref()).next();
    TemplateOptions { surface, path: surface.and_then(|name| registry.surfaces[name].health.as_deref()).unwrap_or("/") }
}
