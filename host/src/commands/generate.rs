//! `tapgate generate`: files that are derived from the command line's and the registry's types.

use std::path::PathBuf;
use std::{fs, io};

use clap_complete::Shell;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_events::Exit;

use crate::error_codes::OUTPUT_UNWRITABLE;
use crate::output::print_to_stdout;
use crate::schema::generate_registry_schema;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    artifact: Artifact,
}

#[derive(clap::Subcommand)]
enum Artifact {
    /// Print the JSON Schema of registry.toml, for editors
    Schema,
    /// Print a shell's completions
    Completions { shell: Shell },
    /// Print the manual page, or write those of all commands
    Man {
        /// Write a page for each command into this directory
        #[arg(value_name = "DIR")]
        directory: Option<PathBuf>,
    },
}

pub fn run_command(args: Args, mut cli: clap::Command) -> Result<Exit, CommandError> {
    let convert_error = |error: io::Error| CommandError::unverified(Diagnostic::new(OUTPUT_UNWRITABLE, error));
    let mut text = Vec::new();
    match args.artifact {
        Artifact::Schema => text = generate_registry_schema().into(),
        Artifact::Completions { shell } => clap_complete::generate(shell, &mut cli, "tapgate", &mut text),
        Artifact::Man { directory: None } => clap_mangen::Man::new(cli).render(&mut text).map_err(convert_error)?,
        Artifact::Man { directory: Some(directory) } => {
            fs::create_dir_all(&directory).and_then(|()| clap_mangen::generate_to(cli, &directory)).map_err(
                |error| convert_error(error).with_context(format_args!("cannot write to {}", directory.display())),
            )?
        }
    }
    print_to_stdout(text).map(|()| Exit::Green)
}
