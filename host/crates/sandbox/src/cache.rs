//! A content-addressed cache of compiled components, in a private directory.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use wasmtime::Engine;
use wasmtime::component::Component;

const MAX_CACHE_BYTES: u64 = 2 << 30;
/// Each entry has a file with this extension beside it, which holds its checksum.
const CHECKSUM_EXTENSION: &str = "crc32";
const READ_BUFFER_BYTES: usize = 128 << 10;

pub struct ComponentCache {
    directory: PathBuf,
    engine: Engine,
    /// A hash of wasmtime's version, its settings and this processor.
    compatibility_hash: u64,
}

impl ComponentCache {
    pub fn new(directory: PathBuf, engine: &Engine) -> Self {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self { directory, engine: engine.clone(), compatibility_hash: hasher.finish() }
    }

    /// `key` must change whenever `compile` would produce a different component.
    pub fn get_or_compile<E>(&self, key: &str, compile: impl FnOnce() -> Result<Component, E>) -> Result<Component, E> {
        let path = self.directory.join(format!("{key}-{:016x}.cwasm", self.compatibility_hash));
        if let Some(component) = self.load_entry(&path) {
            return Ok(component);
        }
        // The lock makes concurrent runs compile once. The cache only saves time, so its errors are ignored.
        let _lock = File::create(path.with_extension("lock")).and_then(|file| file.lock().map(|()| file));
        if let Some(component) = self.load_entry(&path) {
            return Ok(component);
        }
        let component = compile();
        if let Ok(component) = &component {
            let _ = self.store_entry(&path, component).and_then(|()| self.evict_entries());
        }
        let _ = fs::remove_file(path.with_extension("lock"));
        component
    }

    #[allow(unsafe_code)]
    fn load_entry(&self, path: &Path) -> Option<Component> {
        // wasmtime validates only the header, and runs the rest as native code.
        if !self.verify_checksum(path).ok()? {
            return None;
        }
        // SAFETY: only this user can write the directory, only `store_entry` does, and it renames whole
        // files into place. With its checksum intact, this is wasmtime's own output, and it does
        // not change while mapped.
        unsafe { Component::deserialize_file(&self.engine, path) }.ok()
    }

    /// Checksumming the Python engine takes about half as long as a small run, so the second line of
    /// the checksum file records the last verification, which holds until its token changes.
    fn verify_checksum(&self, path: &Path) -> io::Result<bool> {
        let record = fs::read_to_string(path.with_extension(CHECKSUM_EXTENSION))?;
        let (expected_checksum, verified_token) = record.split_once('\n').unwrap_or((&record, ""));
        let token = compute_verification_token(path)?;
        if token == verified_token {
            return Ok(true);
        }
        let is_intact = compute_checksum(path)? == expected_checksum;
        if is_intact {
            let _ = self.write_checksum_file(path, &format!("{expected_checksum}\n{token}"));
        }
        Ok(is_intact)
    }

    fn write_checksum_file(&self, entry_path: &Path, contents: &str) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(contents.as_bytes())?;
        file.persist(entry_path.with_extension(CHECKSUM_EXTENSION))?;
        Ok(())
    }

    fn store_entry(&self, path: &Path, component: &Component) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        let bytes = component.serialize().map_err(io::Error::other)?;
        file.write_all(&bytes)?;
        self.write_checksum_file(path, &format_checksum(crc32fast::hash(&bytes), bytes.len()))?;
        file.as_file().sync_data()?;
        Ok(file.persist(path).map(drop)?)
    }

    fn evict_entries(&self) -> io::Result<()> {
        let describe_entry = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.accessed().ok()?, metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.directory)?.flatten().filter_map(describe_entry).collect();
        entries.sort();
        let mut total_byte_count = 0;
        for (_, byte_count, path) in entries.into_iter().rev() {
            total_byte_count += byte_count;
            if total_byte_count > MAX_CACHE_BYTES {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// Changes with any write to the file or copy of it, since the change time cannot be set. It also
/// changes every minute, for damage that happens below the file system.
fn compute_verification_token(path: &Path) -> io::Result<String> {
    let metadata = path.metadata()?;
    let current_minute = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 60;
    Ok(format!("{} {}.{} {current_minute}", metadata.ino(), metadata.ctime(), metadata.ctime_nsec()))
}

/// A CRC rather than a cryptographic hash, since it has to detect damage and not tampering.
fn compute_checksum(path: &Path) -> io::Result<String> {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, File::open(path)?);
    let mut hasher = crc32fast::Hasher::new();
    let mut file_length = 0;
    loop {
        let chunk = reader.fill_buf()?;
        let chunk_length = chunk.len();
        if chunk_length == 0 {
            return Ok(format_checksum(hasher.finalize(), file_length));
        }
        hasher.update(chunk);
        reader.consume(chunk_length);
        file_length += chunk_length;
    }
}

fn format_checksum(crc: u32, file_length: usize) -> String {
    format!("{crc:08x} {file_length}")
}
