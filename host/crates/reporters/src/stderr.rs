//! Messages on standard error.

use std::io::Write;

use crate::interrupt::InterruptibleWriter;

pub fn print_to_stderr(text: &str) {
    // `InterruptibleWriter` needs a thread and a descriptor, and `text` may report that none is available.
    match InterruptibleWriter::new(std::io::stderr()).write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::TimedOut => drop(write!(std::io::stderr(), "{text}")),
        _ => {}
    }
}
