//! The console output of a case's pages, which is saved if the case fails.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tapgate_capability::CaseContext;

use crate::protocol::{format_remote_object, get_str};

/// Older lines are discarded.
const MAX_LINES: usize = 1_000;

pub struct ConsoleLog {
    case: Arc<CaseContext>,
    lines: Mutex<VecDeque<String>>,
}

impl ConsoleLog {
    pub fn new(case: Arc<CaseContext>) -> Self {
        Self { case, lines: Mutex::default() }
    }

    /// Appends a line for a console message, an uncaught exception or a dialog. Ignores other events.
    pub fn handle_event(&self, event: &str, params: &Value) {
        let line = match event {
            "Runtime.consoleAPICalled" => {
                let arguments = params["args"].as_array().into_iter().flatten().map(format_remote_object);
                format!("{}: {}", get_str(&params["type"]), arguments.collect::<Vec<_>>().join(" "))
            }
            "Runtime.exceptionThrown" => {
                format!("uncaught: {}", format_remote_object(&params["exceptionDetails"]["exception"]))
            }
            "Log.entryAdded" => {
                let entry = &params["entry"];
                format!("{}: {} {}", get_str(&entry["level"]), get_str(&entry["text"]), get_str(&entry["url"]))
            }
            "Page.javascriptDialogOpening" => format!("{}: {}", get_str(&params["type"]), get_str(&params["message"])),
            _ => return,
        };
        let line = self.case.truncate_name(&line).trim_end().to_owned() + "\n";
        let mut lines = self.lines.lock();
        if lines.len() == MAX_LINES {
            lines.pop_front();
        }
        lines.push_back(line);
    }

    pub fn format_text(&self) -> String {
        self.lines.lock().iter().map(String::as_str).collect()
    }
}
