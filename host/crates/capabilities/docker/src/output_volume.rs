//! Synchronizes a case's `out/` directory with the volume that its containers mount.
//!
//! Only regular files are transferred, and the host writes them itself, so no link, owner or secret
//! reaches the directory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use parking_lot::Mutex;
use tapgate_capability::CaseContext;
use tapgate_config::{Size, confined, limits, text};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::{Download, EntryKind, Upload};
use walkdir::WalkDir;

#[derive(Default)]
pub struct OutputVolume {
    /// The digest of each file when the directory and the volume last had the same contents for it.
    synced_digests: Mutex<HashMap<PathBuf, String>>,
    /// The digests of the latest upload. If they counted as synced before it succeeds, a failed upload
    /// would look like the deletion of those files.
    staged_digests: Mutex<Vec<(PathBuf, String)>>,
}

impl OutputVolume {
    /// Adds the files that changed in `out/` to `upload`, under `target` and writable by any user.
    pub fn stage_changes(&self, case: &CaseContext, upload: &mut Upload, target: &str) -> Result<(), HostCallError> {
        let root = case.output_directory();
        let mut staged_digests = self.staged_digests.lock();
        staged_digests.clear();
        for entry in WalkDir::new(&root).into_iter().flatten().filter(|entry| !entry.file_type().is_dir()) {
            let path = entry.path().strip_prefix(&root).expect("a walk stays below its root");
            let contents = confined::read_file(&root, path, limits::MAX_OUTPUT_DIRECTORY_BYTES).map_err(|error| {
                HostErrorCode::Failed.with_message(format_args!("cannot read out/{}: {error}", path.display()))
            })?;
            let digest = text::compute_sha256_hex(&contents);
            if self.has_changed(path, &digest) {
                staged_digests.push((path.into(), digest));
                let parents: Vec<_> = path.ancestors().skip(1).collect();
                for parent in parents.iter().rev().skip(1) {
                    upload.add_directory(Path::new(target).join(parent), 0o777)?;
                }
                upload.add_file(Path::new(target).join(path), 0o666, &contents)?;
            }
        }
        Ok(())
    }

    /// Call it when the upload of `stage_changes` has succeeded.
    pub fn commit_staged_changes(&self) {
        let staged_digests = std::mem::take(&mut *self.staged_digests.lock());
        self.synced_digests.lock().extend(staged_digests);
    }

    /// Applies the containers' writes and deletions to `out/`. `download` is the whole volume.
    pub fn apply_download(&self, case: &CaseContext, download: &Download) -> Result<(), HostCallError> {
        let files = collect_regular_files(case, download)?;
        let deleted: Vec<_> = self.synced_digests.lock().extract_if(|path, _| !files.contains_key(path)).collect();
        for (path, _) in deleted {
            Dir::open_ambient_dir(case.output_directory(), cap_std::ambient_authority())
                .and_then(|directory| directory.remove_file(&path))
                .map_err(|error| {
                    HostErrorCode::Failed.with_message(format_args!("cannot remove out/{}: {error}", path.display()))
                })?;
        }
        for (path, contents) in files {
            // `write_output_file` replaces secrets, and the digest must be that of the stored file.
            let contents = case.run.redactor.replace_secrets(contents);
            let digest = text::compute_sha256_hex(&contents);
            if self.has_changed(&path, &digest) {
                case.write_output_file(&path.to_string_lossy(), &contents)?;
                self.synced_digests.lock().insert(path, digest);
            }
        }
        Ok(())
    }

    fn has_changed(&self, path: &Path, digest: &str) -> bool {
        self.synced_digests.lock().get(path).is_none_or(|synced_digest| synced_digest != digest)
    }
}

/// Returns the regular files in `download` by their paths under `out/`, and records the others as evidence.
pub fn collect_regular_files<'a>(
    case: &CaseContext,
    download: &'a Download,
) -> Result<HashMap<PathBuf, &'a [u8]>, HostCallError> {
    let max_count = limits::MAX_OUTPUT_FILES as usize;
    let entries = if download.is_truncated { Vec::new() } else { download.parse_entries(max_count + 1)? };
    if download.is_truncated || entries.len() > max_count {
        let max_size = Size(limits::MAX_OUTPUT_DIRECTORY_BYTES);
        let message = format!("out/ takes at most {max_size} in {max_count} files and directories");
        return Err(case.recorder.record_limit_error(message));
    }
    let mut files = HashMap::new();
    let mut skipped_paths = Vec::new();
    for entry in entries {
        let path = case.run.redactor.redact_text(&entry.path.to_string_lossy()).into_owned();
        match entry.kind {
            EntryKind::File(Some(contents)) => drop(files.insert(path.into(), contents)),
            EntryKind::File(None) => {
                return Err(
                    HostErrorCode::Unreachable.with_message(format_args!("the engine sent only part of {path}"))
                );
            }
            EntryKind::Directory => {}
            EntryKind::Symlink(_) | EntryKind::Special => skipped_paths.push(path),
        }
    }
    if !skipped_paths.is_empty() {
        case.recorder
            .record_evidence("not copied to out/, because they are not regular files", skipped_paths.join("\n"));
    }
    Ok(files)
}
