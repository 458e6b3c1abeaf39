//! The shop's log: a JSON object a line.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

pub struct Log(File);

impl Log {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            File::options().create(true).append(true).open(path)
        };
        open().map(Self).with_context(|| format!("cannot write to {}", path.display()))
    }

    /// The request id lets the gate name the case behind a line.
    pub fn write(&self, level: &str, request_id: Option<&str>, message: &str) {
        let time = format!("{:.3}", jiff::Timestamp::now());
        let line = json!({ "time": time, "level": level, "msg": message, "request_id": request_id });
        (&self.0).write_all(format!("{line}\n").as_bytes()).expect("the log is writable");
    }
}
