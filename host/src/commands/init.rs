//! `tapgate init`.

use std::fs;
use std::path::{Path, PathBuf};

use tapgate_component::paths::make_relative;
use tapgate_config::{Document, Environment, REGISTRY_FILE_NAME, Suite, parse_base_url, validate_log_path};
use tapgate_diagnostics::{CommandError, Diagnostic, escape};
use tapgate_events::{Exit, format_count};

use crate::error_codes::{ARGUMENT_INVALID, SCAFFOLD_FAILED};
use crate::output::print_to_stdout;
use crate::scaffold::adoption::{self, ExistingSuite};
use crate::scaffold::editor;
use crate::scaffold::files::{convert_write_error, create_file, quote_toml_string, verify_absent};
use tapgate_runner::SuiteLocator;
use tapgate_runner::languages::get_default_template;
use tapgate_sandbox::TemplateOptions;

const SURFACE_NAME: &str = "api";
const LANE_NAME: &str = "runtime";
const FIRST_SCENARIO_PATH: &str = "scenarios/hello.ts";

const ROOT_PATH_ADVICE: &str = "it requests `/`; if the application serves nothing there, change the path in it\n";

const APPLICATION_TEMPLATE: &str = r#"# To test an application, name it and its log here, and grant it to the lane below.
#
# [surfaces.api]
# url = "${API_URL:-http://127.0.0.1:8080}"
# health = "/healthz"
#
# [gate]
# files = ["app.log"]
"#;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("gated").multiple(true).requires("url"))]
pub struct Args {
    /// Where to write the suite [default: here]
    #[arg(value_name = "DIR")]
    directory: Option<PathBuf>,
    /// The application's base URL; needs --log or --start
    #[arg(long, requires = "gated", value_parser = parse_url)]
    url: Option<String>,
    /// A log file of the application's, to gate on; may be repeated
    #[arg(long, value_name = "FILE", group = "gated", value_parser = parse_log_path)]
    log: Vec<PathBuf>,
    /// A command that starts the application when it is not up; its output is gated
    #[arg(long, value_name = "COMMAND", group = "gated", value_parser = parse_command)]
    start: Option<String>,
    /// A path that answers 2xx once the application is ready [default: the port accepts]
    #[arg(long, value_name = "PATH", requires = "url")]
    health: Option<String>,
    /// In an existing suite, only write the editor's files again
    #[arg(long, conflicts_with_all = ["directory", "url"])]
    editor: bool,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    if args.editor {
        let suite = locator.load_suite(Environment::Unbound)?;
        editor::write_sdks(&suite)?;
        editor::configure_editor(&suite, get_default_template().scaffold)?;
        print_to_stdout("wrote the declarations under .tapgate/sdk\n")?;
        return Ok(Exit::Green);
    }
    let file = match (&args.directory, &locator.registry_path) {
        (Some(_), Some(_)) => {
            return Err(CommandError::usage(Diagnostic::new(
                ARGUMENT_INVALID,
                "give either a directory or --registry",
            )));
        }
        (None, Some(file)) if !file.is_dir() => file.clone(),
        (directory, registry_path) => {
            directory.clone().or(registry_path.clone()).unwrap_or_default().join(REGISTRY_FILE_NAME)
        }
    };
    verify_absent(&file, "add a scenario with `tapgate new ID`, or the editor's files with `tapgate init --editor`")?;

    let parent = std::path::absolute(&file).map_err(convert_write_error(&file))?.with_file_name("");
    let directory =
        fs::create_dir_all(&parent).and_then(|()| parent.canonicalize()).map_err(convert_write_error(&parent))?;
    let summary = match ExistingSuite::from_directory(&directory) {
        Some(existing) => adopt_suite(&args, &existing, &file, &directory)?,
        None => create_first_scenario(&args, &file, &directory)?,
    };
    let option =
        if file == Path::new(REGISTRY_FILE_NAME) { String::new() } else { format!(" --registry {}", file.display()) };
    print_to_stdout(escape::escape_lines("", &format!("{summary}next: tapgate run{option}")))?;
    Ok(Exit::Green)
}

/// Writes the registry `file` with one new scenario, and returns the lines that describe the result.
fn create_first_scenario(args: &Args, file: &Path, directory: &Path) -> Result<String, CommandError> {
    let scenario_path = file.with_file_name(FIRST_SCENARIO_PATH);
    verify_absent(&scenario_path, "move it away, or write the suite into another directory")?;
    let text = format!(
        "{}\n{}\n{}\n[scenarios.hello]\nsource = \"{FIRST_SCENARIO_PATH}\"\nlane = \"{LANE_NAME}\"\n",
        format_header(),
        format_application_tables(args, args.url.as_deref(), directory)?,
        format_lane(args.url.is_some()),
    );
    let suite = parse_registry(file, directory, &text)?;

    // The registry comes last, so that `init` can be repeated after any write fails.
    let scaffold = get_default_template().scaffold;
    editor::write_sdks(&suite)?;
    editor::configure_editor(&suite, scaffold)?;
    let surface = args.url.as_ref().map(|_| SURFACE_NAME);
    let template_options = TemplateOptions { surface, path: args.health.as_deref().unwrap_or("/") };
    scaffold.create_scenario(&scenario_path, template_options, create_file)?;
    create_file(file, &text).inspect_err(|_| drop(fs::remove_file(&scenario_path)))?;
    let advice = if args.url.is_some() && args.health.is_none() { ROOT_PATH_ADVICE } else { "" };
    Ok(format!("wrote {} and {}\n{advice}", file.display(), scenario_path.display()))
}

/// Writes the registry `file` with rows for the `existing` tests, and returns the lines that describe the result.
fn adopt_suite(args: &Args, existing: &ExistingSuite, file: &Path, directory: &Path) -> Result<String, CommandError> {
    let url_variable = existing.variables.find_base_url();
    let url = args.url.clone().or(url_variable.map(|name| existing.variables.format_url_binding(name)));
    let surface = url.as_ref().map(|_| SURFACE_NAME);
    let secrets = adoption::list_secret_names(existing, surface);
    let mut text = format!(
        "{}\n# A test file can read everything under these paths, and nothing else.\nroots = {}\n\n{}\n{}{}",
        format_header(),
        format_toml_list(existing.roots.iter().map(|root| root.to_string_lossy())),
        format_application_tables(args, url.as_deref(), directory)?,
        adoption::format_secret_tables(existing, surface),
        format_lane(surface.is_some()),
    );
    if !secrets.is_empty() {
        text += &format!("secrets = {}\n", format_toml_list(secrets.iter().map(|(_, name)| name)));
    }
    text += &adoption::format_test_rows(existing, LANE_NAME, surface);
    let suite = parse_registry(file, directory, &text)?;
    let (unregistered_table, unregistered_count) = adoption::format_unregistered_table(existing, &suite);
    editor::write_sdks(&suite)?;
    create_file(file, &(text + &unregistered_table))?;

    let file_count = format_count(existing.test_files.len() as u64, "test file");
    let row_count = format_count(existing.rows.len() as u64, "row");
    let mut summary = format!("wrote {} with {row_count} for {file_count}\n", file.display());
    let is_unmapped =
        |name: &&str| Some(*name) != url_variable && !secrets.iter().any(|(variable, _)| variable == name);
    let unmapped_variables: Vec<&str> = existing.variables.iterate_names().filter(is_unmapped).collect();
    if !unmapped_variables.is_empty() {
        summary += &format!("the tests also read {}; set what they need in `env`\n", unmapped_variables.join(", "));
    }
    if unregistered_count > 0 {
        let path_count = format_count(unregistered_count, "path");
        summary += &format!("listed {path_count} under [unregistered]; verify that no test there must run\n");
    }
    summary += match (&args.url, surface) {
        (Some(_), _) => "",
        (None, Some(_)) => "the gate is off until [gate] names the application's log\n",
        (None, None) => "the tests can send no request until the registry has a surface\n",
    };
    Ok(summary)
}

fn parse_registry(file: &Path, directory: &Path, text: &str) -> Result<Suite, CommandError> {
    let documents = vec![Document { path: file.into(), text: text.into() }];
    Suite::from_documents(directory.into(), documents, Environment::Unbound, tapgate_policy::validate_grants)
}

/// These three parsers attribute an error to the option, since the registry has not been written yet.
fn parse_url(text: &str) -> Result<String, Diagnostic> {
    if !text.contains("${") {
        parse_base_url(text).map_err(|error| Diagnostic::new(ARGUMENT_INVALID, error))?;
    }
    Ok(text.into())
}

fn parse_log_path(text: &str) -> Result<PathBuf, Diagnostic> {
    validate_log_path(Path::new(text)).map(|()| text.into()).map_err(|error| Diagnostic::new(ARGUMENT_INVALID, error))
}

fn parse_command(text: &str) -> Result<String, Diagnostic> {
    if text.trim().is_empty() {
        Err(Diagnostic::new(ARGUMENT_INVALID, "the command is empty"))
    } else {
        Ok(text.into())
    }
}

fn format_header() -> String {
    format!("#:schema {}\nversion = 1\n", editor::SCHEMA_PATH)
}

fn format_lane(has_surface: bool) -> String {
    let comment = if has_surface { "" } else { "# " };
    format!(
        "# A scenario can do only what its lane lists.\n\
         [lanes.{LANE_NAME}]\n{comment}http = [{{ surface = \"{SURFACE_NAME}\" }}]\n"
    )
}

fn format_toml_list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| quote_toml_string(item.as_ref())).collect();
    format!("[{}]", items.join(", "))
}

/// The arguments are relative to the working directory, and the registry's paths to its own directory.
fn format_application_tables(args: &Args, url: Option<&str>, directory: &Path) -> Result<String, CommandError> {
    let Some(url) = url else { return Ok(APPLICATION_TEMPLATE.into()) };
    let current_directory = std::env::current_dir().map_err(|error| {
        CommandError::usage(Diagnostic::new(
            SCAFFOLD_FAILED,
            format_args!("cannot read the working directory: {error}"),
        ))
    })?;
    let relative_directory = make_relative(directory, &current_directory);
    let mut text = String::new();
    if let Some(start) = &args.start {
        text += &format!("[app]\nstart = {}\n", format_toml_list(split_command(start)));
        if !relative_directory.as_os_str().is_empty() {
            text += &format!("cwd = {}\n", quote_toml_string(&relative_directory.to_string_lossy()));
        }
        text += "\n";
    }
    text += &format!("[surfaces.{SURFACE_NAME}]\nurl = {}\n", quote_toml_string(url));
    if let Some(health) = &args.health {
        text += &format!("health = {}\n", quote_toml_string(health));
    }
    text += "\n# A fatal line in the application's log fails the run.\n[gate]\n";
    if args.url.is_none() {
        return Ok(text + "off = \"no log is configured yet\" # replace this line with: files = [\"app.log\"]\n");
    }
    if !args.log.is_empty() {
        let paths = args.log.iter().map(|log| relative_directory.join(log).display().to_string());
        text += &format!("files = {}\n", format_toml_list(paths));
    }
    Ok(text + "# quiet = true # if the application logs nothing for a request\n")
}

/// A command without shell syntax is split into words, so that a reviewer sees the name of the program.
fn split_command(command: &str) -> Vec<&str> {
    let is_plain = command.chars().all(|character| character.is_alphanumeric() || " -_./:,@+".contains(character));
    if is_plain { command.split_whitespace().collect() } else { vec!["sh", "-c", command] }
}
