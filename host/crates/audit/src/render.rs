//! Renders a report for a terminal, as Markdown or as JSON. Text from a registry or a run is always escaped.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use tapgate_diagnostics::escape;

/// The version of the JSON format of the reports.
pub const JSON_FORMAT_VERSION: u32 = 1;

/// A longer cell shifts the rest of its own row, and does not widen its column.
const MAX_COLUMN_WIDTH: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputFormat {
    Table { colour: bool },
    Json,
    Markdown,
}

pub trait Report: Serialize {
    #[doc(hidden)]
    fn build_page(&self) -> Page;

    fn render(&self, format: OutputFormat) -> String {
        match format {
            OutputFormat::Table { colour } => self.build_page().render_terminal(colour),
            OutputFormat::Markdown => self.build_page().render_markdown(),
            OutputFormat::Json => {
                let json = serde_json::to_string_pretty(self).expect("a report is serializable");
                json.lines().fold(String::new(), |text, line| text + &escape::escape_json_line(line) + "\n")
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Info,
    Alert,
}

pub struct Page {
    pub title: String,
    pub severity: Severity,
    /// The word that connects the title to `subject`.
    pub preposition: &'static str,
    /// The files, the revision or the runs that the report is about.
    pub subject: String,
    /// A table without rows is not rendered.
    pub tables: Vec<Table>,
}

pub struct Table {
    title: String,
    severity: Severity,
    columns: &'static [&'static str],
    /// A row may be shorter than `columns`.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(title: &str, columns: &'static [&'static str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        let escape_row = |row: Vec<String>| row.iter().map(|cell| escape::escape_line(cell).into_owned()).collect();
        Self { title: title.into(), severity: Severity::Info, columns, rows: rows.map(escape_row).collect() }
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    fn compute_column_width(&self, column_index: usize) -> usize {
        let widths = self.rows.iter().filter_map(|row| row.get(column_index)).map(|cell| cell.chars().count());
        widths.filter(|width| *width <= MAX_COLUMN_WIDTH).max().unwrap_or(0)
    }
}

impl Page {
    fn iterate_nonempty_tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| !table.rows.is_empty())
    }

    fn render_terminal(&self, use_color: bool) -> String {
        let get_style = |severity: Severity| match severity {
            _ if !use_color => Style::new(),
            Severity::Info => Style::new().bold(),
            Severity::Alert => AnsiColor::Red.on_default().bold(),
        };
        let style = get_style(self.severity);
        let subject = escape::escape_line(&self.subject);
        let mut output = format!("{style}{}{style:#} ({} {subject})\n", self.title, self.preposition);
        for table in self.iterate_nonempty_tables() {
            let style = get_style(table.severity);
            let _ = writeln!(output, "\n{style}{}{style:#}", table.title);
            let widths: Vec<usize> = (0..table.columns.len()).map(|index| table.compute_column_width(index)).collect();
            for row in &table.rows {
                let line: String = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
                output += &escape::escape_lines("", line.trim_end());
            }
        }
        output
    }

    fn render_markdown(&self) -> String {
        let subject = format_code_span(&escape::escape_line(&self.subject));
        let mut output = format!("## tapgate audit\n\n**{}** ({} {subject})\n", self.title, self.preposition);
        for table in self.iterate_nonempty_tables() {
            let _ = writeln!(output, "\n### {}\n\n| {} |", table.title.replace('_', "\\_"), table.columns.join(" | "));
            let _ = writeln!(output, "|{}", "---|".repeat(table.columns.len()));
            for row in &table.rows {
                let cells: Vec<String> = row.iter().map(|cell| format_code_span(cell).replace('|', "\\|")).collect();
                let _ = writeln!(output, "| {} |", cells.join(" | "));
            }
        }
        output
    }
}

/// Returns a Markdown code span, in which links, tags and mentions have no effect.
fn format_code_span(text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    // Renderers disagree on whether `\\|` ends a cell.
    let text = text.replace("\\|", "\\\u{200b}|");
    let max_backtick_count = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(max_backtick_count + 1);
    let padding = if max_backtick_count > 0 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
