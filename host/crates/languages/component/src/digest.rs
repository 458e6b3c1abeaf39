//! Computes the digests of a build's inputs.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use tapgate_config::{confined, limits, text};
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes;

/// By path. `None` means that the file does not exist.
pub type Digests = BTreeMap<PathBuf, Option<String>>;

/// The device, the inode and the change time, which unlike the modification time cannot be set.
type FileVersion = (u64, u64, i64, i64);

/// The components of a suite share most of their inputs, such as the SDK.
static DIGEST_CACHE: Mutex<BTreeMap<FileVersion, String>> = Mutex::new(BTreeMap::new());

/// File times are coarse, so a file that changed more recently than this can change again and keep its version.
const MIN_CACHEABLE_AGE: Duration = Duration::from_secs(2);

pub fn compute_digests(paths: impl IntoIterator<Item = PathBuf>) -> Result<Digests, CommandError> {
    let compute_entry = |path: PathBuf| match compute_digest(&path) {
        Ok(digest) => Ok((path, digest)),
        Err(error) => Err(convert_read_error(&path, error)),
    };
    paths.into_iter().map(compute_entry).collect()
}

pub fn has_digest(path: &Path, expected: &Option<String>) -> bool {
    compute_digest(path).is_ok_and(|actual| actual == *expected)
}

/// Fails if a file was modified since `start_time`, because the compiler may have read either version.
/// `digests` must be computed first, so that none is of a version that is saved after this check.
pub fn check_unchanged_since(start_time: SystemTime, digests: &Digests) -> Result<(), CommandError> {
    let build_interval = start_time..=SystemTime::now();
    // Cargo itself writes the lock file.
    let mut files = digests.keys().filter(|file| file.is_file() && !file.ends_with("Cargo.lock"));
    match files.find(|file| get_modification_time(file).is_some_and(|time| build_interval.contains(&time))) {
        Some(file) => {
            let message = format!("{} changed during the build", file.display());
            Err(CommandError::usage(Diagnostic::new(error_codes::INPUT_CHANGED, message).with_help("build again")))
        }
        None => Ok(()),
    }
}

pub fn get_modification_time(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).and_then(|metadata| metadata.modified()).ok()
}

fn convert_read_error(path: &Path, error: io::Error) -> CommandError {
    CommandError::usage(Diagnostic::new(error_codes::INPUT, format!("cannot read {}: {error}", path.display())))
}

/// Returns the digest of a file's contents or of a directory's entry names, or `None` if `path` does not exist.
pub fn compute_digest(path: &Path) -> io::Result<Option<String>> {
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        result => result?,
    };
    if metadata.is_dir() {
        let mut entries = list_source_names(path)?;
        // A link can be retargeted to a directory that has the same names.
        entries.extend(fs::read_link(path).map(PathBuf::into_os_string));
        return Ok(Some(text::compute_sha256_hex(entries.join(OsStr::new("/")).as_encoded_bytes())));
    }
    if metadata.len() > limits::MAX_COMPONENT_BYTES {
        // Too large to hash on every run.
        return Ok(Some(format!(
            "{} bytes, modified at {}.{}",
            metadata.len(),
            metadata.mtime(),
            metadata.mtime_nsec()
        )));
    }
    let version = (metadata.dev(), metadata.ino(), metadata.ctime(), metadata.ctime_nsec());
    if let Some(digest) = DIGEST_CACHE.lock().get(&version) {
        return Ok(Some(digest.clone()));
    }
    let canonical_path = path.canonicalize()?;
    let (directory, name) = canonical_path.parent().zip(canonical_path.file_name()).ok_or(ErrorKind::IsADirectory)?;
    let bytes = confined::read_file(directory, name.as_ref(), limits::MAX_COMPONENT_BYTES).map_err(io::Error::other)?;
    let digest = text::compute_sha256_hex(bytes);
    let change_time = SystemTime::UNIX_EPOCH + Duration::from_secs(metadata.ctime().unsigned_abs());
    if change_time.elapsed().is_ok_and(|age| age > MIN_CACHEABLE_AGE) {
        DIGEST_CACHE.lock().insert(version, digest.clone());
    }
    Ok(Some(digest))
}

/// Returns `path` and, if it is a directory, the sources under it. Symbolic links to directories are not followed.
pub fn list_tree(path: &Path) -> Result<Vec<PathBuf>, CommandError> {
    let mut paths = vec![path.to_owned()];
    if path.is_dir() && !path.is_symlink() {
        for name in list_source_names(path).map_err(|error| convert_read_error(path, error))? {
            paths.extend(list_tree(&path.join(name))?);
        }
    }
    Ok(paths)
}

/// Excludes generated files, which are created and removed while the sources stay the same.
fn list_source_names(directory: &Path) -> io::Result<Vec<OsString>> {
    let mut names = fs::read_dir(directory)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| {
        let name = name.to_string_lossy();
        !(name.starts_with('.')
            || name.ends_with(".wasm")
            || ["target", "node_modules", "__pycache__"].contains(&&*name))
    });
    names.sort();
    Ok(names)
}
