//! An archive from a container, read in memory.

use std::io;
use std::path::{Path, PathBuf};
use std::pin::pin;

use bollard::query_parameters::DownloadFromContainerOptions;
use futures_util::TryStreamExt;
use tar::EntryType;

use crate::container::EngineContainer;
use crate::error::{EngineError, EngineErrorKind};

/// The allowance for tar headers, in addition to the size limit of the contents.
const HEADER_ALLOWANCE_BYTES: u64 = 32 << 10;

/// The archive of one file or directory.
pub struct Download {
    tar: Vec<u8>,
    /// The archive exceeded the size limit, and its remainder was not read.
    pub is_truncated: bool,
}

pub struct ArchiveEntry<'a> {
    /// Relative to the requested path. It is empty for that path itself.
    pub path: PathBuf,
    pub uid: u64,
    pub mode: u32,
    pub kind: EntryKind<'a>,
}

#[derive(Clone)]
pub enum EntryKind<'a> {
    /// The contents, or `None` if they are truncated.
    File(Option<&'a [u8]>),
    Directory,
    Symlink(PathBuf),
    Special,
}

impl EngineContainer {
    /// Stops reading after approximately `max_bytes` of contents.
    pub async fn download_archive(&self, path: &str, max_bytes: u64) -> Result<Download, EngineError> {
        let options = DownloadFromContainerOptions { path: path.into() };
        let mut chunks = pin!(self.engine.api.download_from_container(&self.id, Some(options)));
        let mut tar = Vec::new();
        let convert_error = |error| match EngineError::from_api_error(format_args!("read {path}"), &error) {
            EngineError { kind: kind @ EngineErrorKind::NotFound, .. } => {
                kind.with_message(format_args!("the container has no {path}"))
            }
            error => error,
        };
        while let Some(chunk) = self.engine.run_with_liveness_check(chunks.try_next()).await?.map_err(convert_error)? {
            tar.extend_from_slice(&chunk);
            if tar.len() as u64 > max_bytes.saturating_add(HEADER_ALLOWANCE_BYTES) {
                return Ok(Download { tar, is_truncated: true });
            }
        }
        Ok(Download { tar, is_truncated: false })
    }
}

impl Download {
    /// Returns the number of bytes that were received, including the headers.
    pub fn get_size(&self) -> u64 {
        self.tar.len() as u64
    }

    /// Returns the first `max_count` entries. An archive without entries is an error.
    pub fn parse_entries(&self, max_count: usize) -> Result<Vec<ArchiveEntry<'_>>, EngineError> {
        self.read_entries(max_count).map_err(|error| {
            EngineErrorKind::Failed.with_message(format_args!("the engine sent an invalid archive: {error}"))
        })
    }

    /// Returns the entry of the requested path itself.
    pub fn parse_root_entry(&self) -> Result<ArchiveEntry<'_>, EngineError> {
        Ok(self.parse_entries(1)?.remove(0))
    }

    fn read_entries(&self, max_count: usize) -> io::Result<Vec<ArchiveEntry<'_>>> {
        let strip_root = |path: &Path| path.components().skip(1).collect::<PathBuf>();
        let mut entries = Vec::<ArchiveEntry<'_>>::new();
        for entry in tar::Archive::new(&self.tar[..]).entries()?.take(max_count) {
            let entry = entry?;
            let header = entry.header();
            let link_target = entry.link_name()?.unwrap_or_default();
            let kind = match header.entry_type() {
                EntryType::Regular => {
                    let remainder = self.tar.get(entry.raw_file_position() as usize..).unwrap_or_default();
                    EntryKind::File(remainder.get(..entry.size() as usize))
                }
                EntryType::Link => {
                    let original_path = strip_root(&link_target);
                    let original = entries.iter().find(|earlier| earlier.path == original_path);
                    original.map_or(EntryKind::Special, |original| original.kind.clone())
                }
                EntryType::Directory => EntryKind::Directory,
                EntryType::Symlink => EntryKind::Symlink(link_target.into_owned()),
                _ => EntryKind::Special,
            };
            entries.push(ArchiveEntry {
                path: strip_root(&entry.path()?),
                uid: header.uid()?,
                mode: header.mode()?,
                kind,
            });
        }
        if entries.is_empty() { Err(io::Error::other("it is empty")) } else { Ok(entries) }
    }
}
