//! `tapgate list`.

use serde_json::json;
use tapgate_capability::Case;
use tapgate_config::{Environment, Registry};
use tapgate_diagnostics::{CommandError, escape};
use tapgate_events::Exit;
use tapgate_runner::{SuiteLocator, list_cases};

use crate::options::SelectionArgs;
use crate::output::print_to_stdout;

/// A longer name does not widen the other lines.
const MAX_NAME_WIDTH: usize = 120;

#[derive(clap::Args)]
pub struct Args {
    /// What to print
    #[arg(long, value_enum, default_value = "table")]
    format: ListFormat,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ListFormat {
    Table,
    Json,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let suite = locator.load_suite(Environment::Unbound)?;
    let cases = list_cases(locator, &suite, &args.selection.into_selection(locator))?;
    let registry = suite.registry;
    let convert_to_json = |case: &Case| {
        let config = case.scenario_config(&registry);
        json!({
            "name": case.name,
            "scenario": case.scenario,
            "variant": case.variant,
            "lane": config.lane,
            "source": case.get_source(&registry).map(|source| source.to_string_lossy()),
            "titles": case.titles,
            "description": config.description,
            "tags": config.tags,
            "excluded": config.excluded,
        })
    };
    print_to_stdout(match args.format {
        ListFormat::Table => format_case_table(&registry, &cases),
        ListFormat::Json => {
            let json = format!("{:#}", cases.iter().map(convert_to_json).collect::<serde_json::Value>());
            json.lines().fold(String::new(), |text, line| text + &escape::escape_json_line(line) + "\n")
        }
    })?;
    Ok(Exit::Green)
}

/// Formats one line for each case, with its name, lane, description, tags and exclusion.
pub fn format_case_table(registry: &Registry, cases: &[Case]) -> String {
    let count_characters = |text: &String| text.chars().count();
    let name_width = cases.iter().map(|case| count_characters(&case.name)).max().unwrap_or(0).min(MAX_NAME_WIDTH);
    let lane_width = cases.iter().map(|case| count_characters(&case.scenario_config(registry).lane)).max().unwrap_or(0);
    let format_line = |case: &Case| {
        let config = case.scenario_config(registry);
        let tags = (!config.tags.is_empty()).then(|| format!("[{}]", config.tags.join(", ")));
        let excluded = case.get_exclusion_reason(registry).map(|reason| format!("(excluded: {reason})"));
        let notes: Vec<String> = [config.description.clone(), tags, excluded].into_iter().flatten().collect();
        let line = format!("{:name_width$}  {:lane_width$}  {}", case.name, config.lane, notes.join(" "));
        escape::escape_lines("", line.replace(char::is_control, " ").trim_end())
    };
    cases.iter().map(format_line).collect()
}
