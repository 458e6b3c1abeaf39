//! The `--verbose` log: tapgate's own `tracing` events, redacted and escaped, on standard error.

use std::io::{self, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use tapgate_diagnostics::escape::escape_lines;
use tapgate_redaction::Redactor;
use tapgate_reporters::print_to_stderr;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::time::Uptime;
use tracing_subscriber::layer::SubscriberExt;

/// The redactor of the current run. Before a run has loaded its secrets, only credential fields are masked.
static REDACTOR: Mutex<Option<Arc<Redactor>>> = Mutex::new(None);

pub fn enable_verbose_log() {
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(Level::DEBUG)
        .with_timer(Uptime::default())
        .with_writer(RedactingWriter::default)
        .finish();
    // The events of libraries can hold raw protocol data, in encodings that the redactor does not recognize.
    let own_targets = Targets::new().with_target("tapgate", Level::DEBUG);
    tracing::subscriber::set_global_default(subscriber.with(own_targets)).expect("no subscriber is installed yet");
}

pub fn set_verbose_log_redactor(redactor: Arc<Redactor>) {
    *REDACTOR.lock() = Some(redactor);
}

/// Buffers one event, so that a value is redacted whole.
#[derive(Default)]
struct RedactingWriter(Vec<u8>);

impl Write for RedactingWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for RedactingWriter {
    fn drop(&mut self) {
        let redactor = REDACTOR.lock().clone().unwrap_or_default();
        print_to_stderr(&escape_lines("tapgate: ", &redactor.redact_text(&String::from_utf8_lossy(&self.0))));
    }
}
