//! Log messages for the case's drill-down. They never affect the verdict.

use std::fmt::Display;

use crate::bindings::log::{Level, write};

/// Logs at level `debug`.
pub fn debug(message: impl Display) {
    write(Level::Debug, &message.to_string());
}

/// Logs at level `info`.
pub fn info(message: impl Display) {
    write(Level::Info, &message.to_string());
}

/// Logs at level `warn`.
pub fn warn(message: impl Display) {
    write(Level::Warn, &message.to_string());
}

/// Logs at level `error`. Only a check fails the case.
pub fn error(message: impl Display) {
    write(Level::Error, &message.to_string());
}
