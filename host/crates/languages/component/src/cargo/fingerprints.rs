//! Records the digests of the sources that each unit in a target directory was compiled from.
//!
//! Cargo compares only modification times. It does not recompile a file that was recontents with an old
//! time, and in a shared target directory it reuses another checkout's build of the same crate.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::messages::Unit;
use crate::digest::{self, Digests};
use crate::paths::{make_absolute, make_relative};

/// Tells backup tools to skip a directory. Cargo writes it only into one that it creates itself.
const CACHE_TAG: &str = "Signature: 8a477f597d28d172789f06886806bc55\n";

pub struct FingerprintFile {
    /// Locked, since another checkout's build would overwrite the outputs before they are read.
    file: File,
    workspace_root: PathBuf,
    /// By the unit's output.
    entries: BTreeMap<PathBuf, Fingerprint>,
}

#[derive(Serialize, Deserialize)]
struct Fingerprint {
    /// The modification time of the output.
    compiled: SystemTime,
    /// The inputs of a scenario that used the unit, which include the unit's own. Relative to the workspace.
    inputs: Digests,
}

impl FingerprintFile {
    pub fn open_locked(target_directory: &Path, workspace_root: &Path) -> io::Result<Self> {
        if !target_directory.exists() {
            fs::create_dir_all(target_directory)?;
            fs::write(target_directory.join("CACHEDIR.TAG"), CACHE_TAG)?;
        }
        let path = target_directory.join("tapgate-ledger.json");
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents)?;
        // If the file is new or corrupt, no unit counts as current.
        let entries = serde_json::from_slice(&contents).unwrap_or_default();
        Ok(Self { file, workspace_root: workspace_root.into(), entries })
    }

    /// Records a unit that has just been compiled.
    pub fn record_unit(&mut self, unit: &Unit, inputs: &Digests) {
        let Some((output, compiled)) = get_output_with_time(unit) else { return };
        let inputs = inputs.iter().map(|(file, digest)| (make_relative(&self.workspace_root, file), digest.clone()));
        self.entries.insert(output.clone(), Fingerprint { compiled, inputs: inputs.collect() });
    }

    /// Returns whether a unit that cargo reused was compiled from the current sources.
    pub fn is_current(&self, unit: &Unit) -> bool {
        let Some((output, compiled)) = get_output_with_time(unit) else { return false };
        let Some(entry) = self.entries.get(output).filter(|entry| entry.compiled == compiled) else { return false };
        entry.inputs.contains_key(&make_relative(&self.workspace_root, &unit.manifest_path))
            && entry.inputs.iter().all(|(input, digest)| {
                let file = make_absolute(&self.workspace_root, input);
                // If a newer file belonged to this unit, cargo would have recompiled it.
                digest::get_modification_time(&file) > Some(compiled) || digest::has_digest(&file, digest)
            })
    }

    pub fn save_entries(&mut self) -> io::Result<()> {
        self.entries.retain(|output, _| output.exists());
        self.file.set_len(0)?;
        self.file.write_all_at(&serde_json::to_vec(&self.entries)?, 0)
    }
}

fn get_output_with_time(unit: &Unit) -> Option<(&PathBuf, SystemTime)> {
    let output = unit.filenames.first()?;
    Some((output, digest::get_modification_time(output)?))
}
