//! Reads the host's visible files. Every path is an absolute guest path whose parents are directories.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use bytes::Bytes;
use cap_std::fs::{Dir, Metadata};
use tapgate_capability::{FileAccess, OperationOutput};
use tapgate_config::{Roots, Suite};
use tapgate_redaction::Redactor;

use super::cache::{ContentCache, FileVersion};
use super::entry::{HostEntry, HostEntryKind};
use super::no_follow;
use super::visibility::{Visibility, VisibilityRules};

/// Every report directory contains this file.
const REPORT_DIRECTORY_MARKER: &str = ".tapgate-run";

pub struct HostTree {
    roots: Roots,
    rules: VisibilityRules,
    cache: Arc<ContentCache>,
}

impl HostTree {
    pub fn new(access: FileAccess, suite: &Suite, cache: Arc<ContentCache>) -> Self {
        Self { roots: access.roots.clone(), rules: VisibilityRules::new(access, suite), cache }
    }

    pub fn list_mount_points(&self) -> Vec<PathBuf> {
        self.roots.list_mounts().map(|(_, guest_path)| guest_path).collect()
    }

    pub(super) fn look_up_entry(&self, guest_path: &Path) -> Option<HostEntry> {
        let path = self.to_visible_path(guest_path).ok()?;
        match path.parent().zip(path.file_name()) {
            Some((parent, name)) => self.describe_entry(&self.open_directory(parent).ok()?, name.as_ref(), &path),
            None => self.describe_entry(&self.open_directory(&path).ok()?, ".".as_ref(), &path),
        }
    }

    /// Returns the visible entries, sorted by name. A name that is not UTF-8 cannot be passed to a guest.
    pub(super) fn list_directory(&self, guest_path: &Path) -> io::Result<Vec<(String, HostEntryKind)>> {
        let path = self.to_visible_path(guest_path)?;
        let directory = self.open_directory(&path)?;
        let mut entries = Vec::new();
        for entry in directory.entries()? {
            if let Ok(name) = entry?.file_name().into_string()
                && let Some(entry) = self.describe_entry(&directory, name.as_ref(), &path.join(&name))
            {
                entries.push((name, entry.kind));
            }
        }
        entries.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        Ok(entries)
    }

    /// Returns the contents with placeholders for secrets. A file over `max_bytes` is `ErrorKind::FileTooLarge`.
    pub(super) fn read_file(&self, guest_path: &Path, redactor: &Redactor, max_bytes: u64) -> io::Result<Bytes> {
        let file = self.open_file(guest_path)?;
        let metadata = file.metadata()?;
        let check_size = |size: u64| if size > max_bytes { Err(ErrorKind::FileTooLarge) } else { Ok(size as usize) };
        let size = check_size(metadata.len())?;
        let version = FileVersion::from(&metadata);
        if let Some(contents) = self.cache.get_contents(version) {
            return Ok(contents);
        }
        let mut contents = Vec::with_capacity(size + 1);
        // The file may have grown since its metadata was read.
        check_size(file.take(max_bytes.saturating_add(1)).read_to_end(&mut contents)? as u64)?;
        contents.replace_secrets(redactor);
        let contents = Bytes::from(contents);
        if redactor.has_secrets() {
            self.cache.insert_contents(version, contents.clone());
        }
        Ok(contents)
    }

    /// Returns the length of what `read_file` returns, or the size on disk if the file cannot be read.
    pub(super) fn get_file_size(&self, guest_path: &Path, redactor: &Redactor, max_bytes: u64) -> io::Result<u64> {
        if redactor.has_secrets()
            && let Ok(contents) = self.read_file(guest_path, redactor, max_bytes)
        {
            return Ok(contents.len() as u64);
        }
        let path = self.to_visible_path(guest_path)?;
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
        Ok(self.open_directory(parent)?.symlink_metadata(name)?.len())
    }

    fn to_visible_path(&self, guest_path: &Path) -> io::Result<PathBuf> {
        let path = self.roots.to_host_path(guest_path);
        Ok(path.filter(|path| self.rules.get_visibility(path) != Visibility::Hidden).ok_or(ErrorKind::NotFound)?)
    }

    fn open_directory(&self, path: &Path) -> io::Result<Dir> {
        no_follow::open_directory(self.roots.registry_directory(), path)
    }

    fn open_file(&self, guest_path: &Path) -> io::Result<File> {
        let path = self.to_visible_path(guest_path)?;
        if self.rules.get_visibility(&path) == Visibility::Ancestor {
            return Err(ErrorKind::NotFound.into());
        }
        no_follow::open_regular_file(self.roots.registry_directory(), &path)
    }

    /// Describes the entry `name` of `parent`, whose host path is `path`, unless it is absent or hidden.
    fn describe_entry(&self, parent: &Dir, name: &Path, path: &Path) -> Option<HostEntry> {
        let visibility = Some(self.rules.get_visibility(path)).filter(|value| *value != Visibility::Hidden)?;
        let metadata = parent.symlink_metadata(name).ok()?;
        let kind = if metadata.is_symlink() {
            HostEntryKind::Link(self.resolve_link(path)?)
        } else if metadata.is_dir() {
            let is_report_directory =
                visibility == Visibility::UnderRoot && parent.exists(name.join(REPORT_DIRECTORY_MARKER));
            (!is_report_directory).then_some(HostEntryKind::Directory)?
        } else if visibility == Visibility::Ancestor {
            return None;
        } else if metadata.is_file() {
            HostEntryKind::File
        } else {
            HostEntryKind::Special
        };
        Some(HostEntry { kind, modification_time: get_modification_time(&metadata).unwrap_or_default() })
    }

    /// The result is resolved again as a guest path, so a link that changes meanwhile exposes nothing.
    fn resolve_link(&self, path: &Path) -> Option<String> {
        let target = path.canonicalize().ok().filter(|path| self.rules.get_visibility(path) != Visibility::Hidden)?;
        self.roots.to_guest_path(&target)?.into_os_string().into_string().ok()
    }
}

fn get_modification_time(metadata: &Metadata) -> Option<Duration> {
    metadata.modified().ok()?.into_std().duration_since(UNIX_EPOCH).ok()
}
