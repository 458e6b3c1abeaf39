//! The tar archives in which the engine transfers files. None is ever extracted on the host.

mod download;
mod upload;

pub use download::{ArchiveEntry, Download, EntryKind};
pub use upload::{FileOwner, Upload};
