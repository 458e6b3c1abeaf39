//! File transfers to and from a container.

use std::path::Path;
use std::sync::atomic::Ordering;

use tapgate_config::{limits, text};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::{Download, EngineErrorKind, EntryKind, FileOwner, Upload};

use super::instance::Container;
use crate::container_path::normalize_container_path;
use crate::output_volume::collect_regular_files;
use crate::spec::{InputFile, MountSource};

const MAX_SYMLINK_DEPTH: usize = 8;
const MAX_PASSWD_BYTES: u64 = 1 << 20;
/// The maximum contents of `out/`, plus a tar header for each file.
const MAX_OUTPUT_ARCHIVE_BYTES: u64 = limits::MAX_OUTPUT_DIRECTORY_BYTES + limits::MAX_OUTPUT_FILES * 2048;

impl Container {
    pub async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostCallError> {
        let max_body = self.case().lane().max_body;
        let download = self.download_following_symlinks(path, max_body.0).await?;
        match download.parse_root_entry()?.kind {
            EntryKind::File(Some(contents)) if contents.len() as u64 <= max_body.0 => Ok(contents.to_vec()),
            EntryKind::File(_) => Err(self
                .case()
                .recorder
                .record_limit_error(format_args!("{path} is over {max_body}, the lane's `max_body`"))),
            _ => Err(HostCallError::invalid(format_args!("{path} is not a regular file"))),
        }
    }

    pub async fn write_file(&self, file: &InputFile) -> Result<(), HostCallError> {
        let mut upload = self.resources.create_upload(self.get_file_owner().await?);
        upload.add_file(&file.path, file.get_effective_mode(), &file.contents.0)?;
        self.is_output_dirty.store(true, Ordering::Relaxed);
        Ok(self.client.upload_archive(upload).await?)
    }

    /// Copies the file or directory at `path` to `destination` under `out/`.
    pub async fn copy_out(&self, path: &str, destination: &str) -> Result<(), HostCallError> {
        let download = self.download_following_symlinks(path, MAX_OUTPUT_ARCHIVE_BYTES).await?;
        for (relative_path, contents) in collect_regular_files(self.case(), &download)? {
            let output_path = Path::new(destination).join(relative_path);
            self.case().write_output_file(&output_path.components().as_path().to_string_lossy(), contents)?;
        }
        Ok(())
    }

    pub fn has_output_mount(&self) -> bool {
        self.find_output_mount().is_some()
    }

    pub fn has_uncollected_output(&self) -> bool {
        self.has_output_mount() && self.is_output_dirty.load(Ordering::Relaxed)
    }

    /// Returns whether anything exists at `path` under the `out/` mount.
    pub async fn has_output_entry(&self, path: &str) -> Result<bool, HostCallError> {
        let Some(target) = self.find_output_mount() else { return Ok(false) };
        match self.client.download_archive(&normalize_container_path(&format!("{target}/{path}"))?, 0).await {
            Ok(_) => Ok(true),
            Err(error) if error.kind == EngineErrorKind::NotFound => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    /// Copies the changes in the `out/` mount to the host.
    pub async fn collect_output_volume(&self) -> Result<(), HostCallError> {
        let Some(target) = self.find_output_mount() else { return Ok(()) };
        let may_write_more = self.is_running();
        let download = self.client.download_archive(target, MAX_OUTPUT_ARCHIVE_BYTES).await?;
        self.resources.output_volume.apply_download(self.case(), &download)?;
        self.is_output_dirty.store(may_write_more, Ordering::Relaxed);
        Ok(())
    }

    /// Copies the scenario's changes in `out/` to the mount.
    pub(super) async fn upload_output_changes(&self) -> Result<(), HostCallError> {
        let Some(target) = self.find_output_mount() else { return Ok(()) };
        let mut upload = self.resources.create_upload(self.get_file_owner().await?);
        self.resources.output_volume.stage_changes(self.case(), &mut upload, target)?;
        self.upload_with_staged_output(upload).await
    }

    /// If the container has an `out/` mount, `upload` must contain the staged changes for it.
    pub(super) async fn upload_with_staged_output(&self, upload: Upload) -> Result<(), HostCallError> {
        self.client.upload_archive(upload).await?;
        if self.has_output_mount() {
            self.resources.output_volume.commit_staged_changes();
        }
        Ok(())
    }

    /// Returns the user and the group of the main process, which own the uploaded files.
    pub(super) async fn get_file_owner(&self) -> Result<FileOwner, HostCallError> {
        let setting = self.spec.process.user.as_deref().or(self.image.config.user.as_deref()).unwrap_or_default();
        let (user, group) = setting.split_once(':').unwrap_or((setting, ""));
        let resolve_owner = || async {
            let account = match user.parse() {
                Ok(uid) => FileOwner { uid, gid: 0 },
                Err(_) if user.is_empty() || user == "root" => FileOwner::default(),
                Err(_) => self.look_up_user(user).await?,
            };
            Ok(FileOwner { gid: group.parse().unwrap_or(account.gid), ..account })
        };
        self.file_owner.get_or_try_init(resolve_owner).await.copied()
    }

    async fn look_up_user(&self, user: &str) -> Result<FileOwner, HostCallError> {
        let download = self.download_following_symlinks("/etc/passwd", MAX_PASSWD_BYTES).await?;
        let passwd = match download.parse_root_entry()?.kind {
            EntryKind::File(Some(contents)) => text::decode_lossy(contents),
            _ => String::new(),
        };
        let parse_entry = |line: &str| match line.split(':').collect::<Vec<_>>()[..] {
            [name, _, uid, gid, ..] if name == user => {
                Some(FileOwner { uid: uid.parse().ok()?, gid: gid.parse().ok()? })
            }
            _ => None,
        };
        passwd.lines().find_map(parse_entry).ok_or_else(|| {
            HostErrorCode::Failed.with_message(format_args!("{} has no user `{user}`", self.image.reference))
        })
    }

    /// Symbolic links are resolved inside the container.
    async fn download_following_symlinks(&self, path: &str, max_bytes: u64) -> Result<Download, HostCallError> {
        let mut current_path = normalize_container_path(path)?;
        for _ in 0..MAX_SYMLINK_DEPTH {
            let download = self.client.download_archive(&current_path, max_bytes).await?;
            let EntryKind::Symlink(target) = download.parse_root_entry()?.kind else { return Ok(download) };
            current_path =
                normalize_container_path(&Path::new(&current_path).join("..").join(target).to_string_lossy())?;
        }
        Err(HostCallError::invalid(format_args!(
            "{path} resolves through more than {MAX_SYMLINK_DEPTH} symbolic links"
        )))
    }

    /// Returns the target of the `out/` mount.
    fn find_output_mount(&self) -> Option<&str> {
        let mount = self.spec.mounts.iter().find(|mount| mount.source == MountSource::OutputDirectory)?;
        Some(&mount.target)
    }
}
