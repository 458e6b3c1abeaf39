//! `tapgate scan`: classifies existing logs with the gate's rules.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use tapgate_config::Gate;
use tapgate_diagnostics::{CommandError, Diagnostic, escape};
use tapgate_events::{Exit, RecordClass, format_count};
use tapgate_logs::{ScanError, ScannedRecord, Scanner};
use tapgate_redaction::Redactor;

use crate::error_codes::SCAN_FAILED;
use crate::output::print_to_stdout;
use tapgate_runner::SuiteLocator;

/// The limit for each class. Later records are only counted.
const MAX_PRINTED_RECORDS: u64 = 1_000;

#[derive(clap::Args)]
pub struct Args {
    /// Log files; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

#[derive(Default)]
struct Totals {
    fatal_count: u64,
    error_count: u64,
    allowed_count: u64,
    has_failure: bool,
}

pub fn run_command(args: Args, locator: &SuiteLocator) -> Result<Exit, CommandError> {
    let mut redactor = Redactor::default();
    let has_registry = locator.find_registry_file().is_ok() || !locator.overlay_paths.is_empty();
    let config =
        if has_registry { locator.load_suite_with_secrets(&mut redactor)?.0.registry.gate } else { Gate::default() };
    let scanner = Scanner::new(&config);
    let mut totals = Totals::default();
    for path in &args.files {
        let mut print_result = Ok(());
        let on_record = |record: ScannedRecord<'_>| {
            if totals.add_record(&record) && print_result.is_ok() {
                print_result = print_to_stdout(format_record(path, &record, &redactor));
            }
        };
        let scan_result = open_log(path).map_err(ScanError::from).and_then(|file| scanner.scan_file(&file, on_record));
        scan_result.map_err(|error| {
            CommandError::usage(Diagnostic::new(SCAN_FAILED, format_args!("cannot scan {}: {error}", path.display())))
        })?;
        print_result?;
    }
    print_to_stdout(format!(
        "{}, {} and {} in {}\n",
        format_count(totals.fatal_count, "fatal record"),
        format_count(totals.error_count, "error"),
        format_count(totals.allowed_count, "allowed record"),
        format_count(args.files.len() as u64, "file"),
    ))?;
    Ok(if totals.has_failure { Exit::Red } else { Exit::Green })
}

impl Totals {
    /// Returns whether the record should be printed.
    fn add_record(&mut self, record: &ScannedRecord<'_>) -> bool {
        self.has_failure |= record.is_failure;
        let count = match record.classification.class {
            _ if record.is_allowed => &mut self.allowed_count,
            RecordClass::Fatal => &mut self.fatal_count,
            RecordClass::Error | RecordClass::Benign => &mut self.error_count,
        };
        *count += 1;
        !record.is_allowed && *count <= MAX_PRINTED_RECORDS
    }
}

fn open_log(path: &Path) -> io::Result<File> {
    if path == "-" { Ok(io::stdin().as_fd().try_clone_to_owned()?.into()) } else { File::open(path) }
}

fn format_record(path: &Path, record: &ScannedRecord<'_>, redactor: &Redactor) -> String {
    let class = record.classification.class.as_str();
    let heading = format!("{}:{}: {class}: {}", path.display(), record.line_number, record.classification.reason);
    escape::escape_lines("", &heading) + &escape::escape_lines("  | ", &record.format_excerpt(redactor))
}
