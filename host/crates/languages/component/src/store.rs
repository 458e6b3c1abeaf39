//! Stores a built component in `.tapgate/` beside its source, and therefore under `roots`.
//!
//! A stamp file holds the digest of every input. The stamp is as untrusted as the source, so it does not
//! determine which file is loaded.

use std::collections::BTreeMap;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tapgate_config::{Roots, ScenarioConfig, Suite, confined, text};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{LoadContext, ScenarioCode};

use crate::artifact::{ComponentArtifact, read_component};
use crate::digest::{self, Digests};
use crate::error_codes;
use crate::inputs::is_redirect_target;
use crate::paths::{make_absolute, make_relative};

const STORE_DIRECTORY: &str = ".tapgate";
const MAX_STAMP_BYTES: u64 = 128 << 20;
/// The digest of a file that receives tapgate's own output, as in `tapgate run > run.tap`. It equals any other.
const REDIRECT_TARGET_DIGEST: &str = "redirect target";

/// The stored build of one source.
pub struct StoreEntry {
    /// The directory of the source, which the stamp's paths are relative to.
    directory: PathBuf,
    /// The file in `directory` that the build starts from.
    entry_file_name: PathBuf,
    /// The name of the entry's files in `.tapgate/`, without their extensions.
    file_stem: PathBuf,
    /// Identifies everything other than files that affects the result.
    recipe: String,
    /// The current inputs of a `build` command. Unlike a stamp's `inputs`, they also reveal new files.
    snapshot: Snapshot,
}

/// Digests by path, relative to the source's directory. A path that is not UTF-8 is escaped.
type Snapshot = BTreeMap<String, Option<String>>;

#[derive(Serialize, Deserialize)]
struct Stamp {
    recipe: String,
    component: Option<String>,
    source_root: Option<PathBuf>,
    inputs: Digests,
    #[serde(default, skip_serializing_if = "Snapshot::is_empty")]
    snapshot: Snapshot,
}

/// All paths are absolute.
pub struct BuildOutput {
    /// `None` if the build generated source code.
    pub wasm: Option<Vec<u8>>,
    pub inputs: Digests,
    pub source_root: Option<PathBuf>,
}

/// Why a source must be built before it can run.
pub enum RebuildReason {
    NotBuilt,
    InputChanged(PathBuf),
    RecipeChanged,
    StampUnreadable(confined::FileError),
    StampInvalid,
    StampOfOtherSource,
    ComponentUnreadable(Diagnostic),
    ComponentChanged,
}

impl RebuildReason {
    pub fn into_error(self, suite: &Suite, row: &ScenarioConfig, source: &Path) -> CommandError {
        let description = match self {
            Self::NotBuilt => "has not been built".into(),
            Self::InputChanged(file) => {
                format!("is stale: {} has changed since it was built", suite.format_path(&file))
            }
            Self::RecipeChanged => "is stale: it was built by another command or with another SDK".into(),
            Self::StampUnreadable(error) => format!("has no usable build: cannot read its stamp: {error}"),
            Self::StampInvalid => "has no usable build: its stamp is not valid".into(),
            Self::StampOfOtherSource => "has no usable build: its stamp belongs to another source".into(),
            Self::ComponentUnreadable(error) => format!("has no usable build: {error}"),
            Self::ComponentChanged => "has no usable build: the component is not the one that was built".into(),
        };
        let id = suite.registry.scenarios.iter().find(|(_, other)| *other == row).map(|(id, _)| format!(" {id}"));
        let diagnostic =
            Diagnostic::new(error_codes::BUILD_REQUIRED, format!("{} {description}", suite.format_path(source)));
        CommandError::usage(
            diagnostic.with_help(format!("run `tapgate build{}`, or add --build", id.unwrap_or_default())),
        )
    }
}

impl StoreEntry {
    pub fn for_component(entry_file: &Path, recipe: String) -> Self {
        let entry_file_name = PathBuf::from(entry_file.file_name().unwrap_or_default());
        Self {
            directory: entry_file.parent().unwrap_or(entry_file).into(),
            file_stem: entry_file_name.clone(),
            entry_file_name,
            recipe,
            snapshot: Snapshot::new(),
        }
    }

    /// A generated source can be compiled afterwards, and its component then has a separate entry.
    pub fn for_generated_source(entry_file: &Path, recipe: String) -> Self {
        let entry = Self::for_component(entry_file, recipe);
        Self { file_stem: entry.file_stem.with_added_extension("made"), ..entry }
    }

    /// Makes the entry current only for exactly these files, with these digests.
    pub fn with_snapshot(self, digests: Digests) -> Self {
        let format_key = |file: &Path| {
            let path = make_relative(&self.directory, file).into_os_string();
            path.into_string().unwrap_or_else(|path| path.as_encoded_bytes().escape_ascii().to_string())
        };
        let create_entry = |(file, digest): (PathBuf, Option<String>)| {
            (format_key(&file), if is_redirect_target(&file) { Some(REDIRECT_TARGET_DIGEST.into()) } else { digest })
        };
        let snapshot = digests.into_iter().map(create_entry).collect();
        Self { snapshot, ..self }
    }

    pub fn verify_stamp(&self) -> Result<(), RebuildReason> {
        self.read_current_stamp().map(drop)
    }

    pub fn load_artifact(&self, roots: &Roots) -> Result<ComponentArtifact, RebuildReason> {
        let stamp = self.read_current_stamp()?;
        let path = self.directory.join(self.get_relative_path("wasm"));
        let wasm = read_component(roots, &path).map_err(RebuildReason::ComponentUnreadable)?;
        if Some(text::compute_sha256_hex(&wasm)) != stamp.component {
            return Err(RebuildReason::ComponentChanged);
        }
        let existing_inputs = stamp.inputs.iter().filter(|(_, digest)| digest.is_some());
        let source_files = existing_inputs.map(|(input, _)| make_absolute(&self.directory, input)).collect();
        let source_root = stamp.source_root.map(|root| make_absolute(&self.directory, &root));
        Ok(ComponentArtifact { wasm, path, source_files, source_root })
    }

    /// Implements `Language::load_code` for a source whose component is stored here.
    pub fn load_code(&self, context: LoadContext, source: &Path) -> Result<Box<dyn ScenarioCode>, CommandError> {
        let artifact = self.load_artifact(context.roots);
        Ok(Box::new(artifact.map_err(|reason| reason.into_error(context.suite, context.row, source))?))
    }

    pub fn save_output(&self, output: BuildOutput) -> Result<(), CommandError> {
        let inputs = output.inputs.into_iter().map(|(input, digest)| (make_relative(&self.directory, &input), digest));
        let stamp = Stamp {
            recipe: self.recipe.clone(),
            component: output.wasm.as_ref().map(text::compute_sha256_hex),
            source_root: output.source_root.map(|root| make_relative(&self.directory, &root)),
            inputs: inputs.collect(),
            snapshot: self.snapshot.clone(),
        };
        self.write_files(output.wasm.as_deref(), &stamp).map_err(|error| self.convert_write_error(error))
    }

    /// Moves the entry file into `.tapgate/`, and returns its new path.
    pub fn move_to_backup(&self) -> Result<PathBuf, CommandError> {
        let backup_path = self.directory.join(self.get_relative_path("old"));
        self.create_store_directory()
            .and_then(|_| fs::rename(self.directory.join(&self.entry_file_name), &backup_path))
            .map_err(|error| self.convert_write_error(error))?;
        Ok(backup_path)
    }

    /// Each file is replaced atomically, since a run can be reading it.
    fn write_files(&self, wasm: Option<&[u8]>, stamp: &Stamp) -> io::Result<()> {
        let store_directory = self.create_store_directory()?;
        let stamp = serde_json::to_vec_pretty(stamp)?;
        let files = [
            Some((Path::new(STORE_DIRECTORY).join(".gitignore"), &b"*\n"[..])),
            wasm.map(|wasm| (self.get_relative_path("wasm"), wasm)),
            Some((self.get_relative_path("json"), &stamp)),
        ];
        for (name, contents) in files.into_iter().flatten() {
            let permissions = fs::Permissions::from_mode(0o666);
            let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(&store_directory)?;
            file.write_all(contents)?;
            file.persist(self.directory.join(name))?;
        }
        Ok(())
    }

    fn create_store_directory(&self) -> io::Result<PathBuf> {
        let store_directory = self.directory.join(STORE_DIRECTORY);
        if store_directory.is_symlink() {
            return Err(io::Error::other("it is a symbolic link"));
        }
        fs::create_dir_all(&store_directory).map(|()| store_directory)
    }

    fn convert_write_error(&self, error: io::Error) -> CommandError {
        let message = format!("cannot write to {}: {error}", self.directory.join(STORE_DIRECTORY).display());
        CommandError::unverified(Diagnostic::new(error_codes::UNWRITABLE, message))
    }

    fn read_current_stamp(&self) -> Result<Stamp, RebuildReason> {
        let stamp = self.read_stamp()?;
        if stamp.recipe != self.recipe {
            return Err(RebuildReason::RecipeChanged);
        }
        if !stamp.inputs.contains_key(&self.entry_file_name) {
            return Err(RebuildReason::StampOfOtherSource);
        }
        for (input, digest) in &stamp.inputs {
            let file = make_absolute(&self.directory, input);
            if !digest::has_digest(&file, digest) {
                return Err(RebuildReason::InputChanged(file));
            }
        }
        let mut paths = self.snapshot.keys().chain(stamp.snapshot.keys());
        let has_changed = |path: &&String| {
            let digests = [self.snapshot.get(*path), stamp.snapshot.get(*path)];
            digests[0] != digests[1]
                && !digests.into_iter().flatten().flatten().any(|digest| digest == REDIRECT_TARGET_DIGEST)
        };
        if let Some(path) = paths.find(has_changed) {
            return Err(RebuildReason::InputChanged(make_absolute(&self.directory, Path::new(path))));
        }
        Ok(stamp)
    }

    fn read_stamp(&self) -> Result<Stamp, RebuildReason> {
        match confined::read_file(&self.directory, &self.get_relative_path("json"), MAX_STAMP_BYTES) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|_| RebuildReason::StampInvalid),
            Err(confined::FileError::Missing) => Err(RebuildReason::NotBuilt),
            Err(error) => Err(RebuildReason::StampUnreadable(error)),
        }
    }

    /// The result is relative to `directory`.
    fn get_relative_path(&self, extension: &str) -> PathBuf {
        Path::new(STORE_DIRECTORY).join(&self.file_stem).with_added_extension(extension)
    }
}
