//! The standard streams and the environment of the process, which tests replace.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use crate::interrupt::InterruptibleWriter;
use crate::sink::BoxWriter;

/// The format of standard output.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    /// TAP version 13
    Tap,
    /// The events, one JSON object a line
    Json,
    /// Human-readable text
    Terminal,
}

#[derive(Clone, Copy)]
pub struct ConsoleSettings {
    pub format: OutputFormat,
    /// Whether standard output is a terminal.
    pub is_terminal: bool,
    /// Returns the value of an environment variable, or `None` if it is unset or empty.
    pub read_env: fn(&str) -> Option<OsString>,
}

pub struct Console {
    pub settings: ConsoleSettings,
    pub stdout: BoxWriter,
    pub stderr: BoxWriter,
}

impl Console {
    pub fn from_process(format: Option<OutputFormat>) -> Self {
        let is_terminal = io::stdout().is_terminal();
        let format = format.unwrap_or(if is_terminal { OutputFormat::Terminal } else { OutputFormat::Tap });
        let read_env = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        Self {
            settings: ConsoleSettings { format, is_terminal, read_env },
            stdout: Box::new(InterruptibleWriter::new(io::stdout())),
            stderr: Box::new(InterruptibleWriter::new(io::stderr())),
        }
    }
}
