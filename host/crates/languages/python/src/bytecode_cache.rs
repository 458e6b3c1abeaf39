//! The bytecode of the modules that test files import, stored by the hash of their source.
//!
//! A test cannot poison it: an entry is the translator's output for the source that its key covers. Nor can a
//! test fill it or store a secret in it, since only a file under `roots` that has no secret is compiled.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};

use parking_lot::Mutex;
use tapgate_capability::CaseContext;
use tapgate_config::{Roots, confined, text};
use tapgate_diagnostics::CommandError;
use tempfile::NamedTempFile;
use wasmtime::component::Component;

use crate::engine;
use crate::translation::CHECKSUM_LENGTH;
use crate::translator::{self, CompileMode};

#[derive(Clone)]
pub struct BytecodeCache(Arc<CacheState>);

struct CacheState {
    engine: Component,
    roots: Roots,
    directory: PathBuf,
}

impl BytecodeCache {
    pub fn new(engine: Component, roots: Roots) -> Result<Self, CommandError> {
        Ok(Self(Arc::new(CacheState { engine, roots, directory: engine::create_cache_directory()?.join("bytecode") })))
    }

    /// Returns `None` if the guest must compile `source` itself.
    pub async fn load_bytecode(
        self,
        case: Arc<CaseContext>,
        guest_path: String,
        source: Vec<u8>,
        mode: CompileMode,
    ) -> Option<Vec<u8>> {
        let mode_suffix = [mode.is_rewritten, mode.is_first_party].map(u8::from);
        let name = format!("{}-{}{}", text::compute_sha256_hex(&source), mode_suffix[0], mode_suffix[1]);
        let entry_path = self.0.directory.join(name);
        if let Some(bytecode) = read_entry(&entry_path) {
            return Some(bytecode);
        }
        let create_entry = move || {
            // Cases that miss the same entry at once wait for one compilation.
            static MISS_LOCK: Mutex<()> = Mutex::new(());
            self.0.is_cacheable(&case, Path::new(&guest_path), &source).then_some(())?;
            let _guard = MISS_LOCK.lock();
            read_entry(&entry_path).or_else(|| {
                let bytecode = translator::compile_module(&self.0.engine, &source, mode).ok()?;
                // The cache only saves time, so its errors are ignored.
                let _ = self.0.write_entry(&entry_path, &bytecode);
                Some(bytecode)
            })
        };
        tokio::task::spawn_blocking(create_entry).await.ok()?
    }
}

impl CacheState {
    /// The answer for a file with a secret does not depend on `source`, so it cannot confirm a guess.
    fn is_cacheable(&self, case: &CaseContext, guest_path: &Path, source: &[u8]) -> bool {
        let read_source = || {
            let file = self.roots.resolve(&self.roots.to_host_path(guest_path)?).ok()?;
            confined::read_file(file.parent()?, Path::new(file.file_name()?), source.len() as u64).ok()
        };
        read_source()
            .is_some_and(|contents| contents == source && *case.run.redactor.replace_secrets(source) == *source)
    }

    fn write_entry(&self, entry_path: &Path, bytecode: &[u8]) -> io::Result<()> {
        static PRUNING: Once = Once::new();
        PRUNING.call_once(|| self.remove_expired_entries());
        fs::create_dir_all(&self.directory)?;
        let mut file = NamedTempFile::new_in(&self.directory)?;
        file.write_all(&[text::compute_sha256_hex(bytecode).as_bytes(), bytecode].concat())?;
        file.persist(entry_path)?;
        Ok(())
    }

    /// Each edit adds an entry. One that is still in use is compiled again.
    fn remove_expired_entries(&self) {
        for entry in fs::read_dir(&self.directory).into_iter().flatten().flatten().filter(engine::is_expired) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// Returns `None` for a missing or corrupt entry.
fn read_entry(entry_path: &Path) -> Option<Vec<u8>> {
    let entry = fs::read(entry_path).ok()?;
    let (checksum, bytecode) = entry.split_at_checked(CHECKSUM_LENGTH)?;
    (checksum == text::compute_sha256_hex(bytecode).as_bytes()).then(|| bytecode.to_vec())
}
