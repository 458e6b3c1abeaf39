//! The JSON output of `cargo metadata` and `cargo build`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tapgate_config::text;

/// From `cargo metadata`.
#[derive(Deserialize)]
pub struct Workspace {
    pub workspace_root: PathBuf,
    pub target_directory: PathBuf,
    /// Holds intermediate files. It is the target directory unless `build.build-dir` is set.
    pub build_directory: Option<PathBuf>,
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub id: String,
    pub manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
pub struct Target {
    crate_types: Vec<String>,
    pub src_path: PathBuf,
}

/// A `compiler-artifact` message.
#[derive(Deserialize)]
pub struct Unit {
    pub package_id: String,
    pub manifest_path: PathBuf,
    pub target: Target,
    pub filenames: Vec<PathBuf>,
    /// Cargo reused an earlier build.
    pub fresh: bool,
}

/// A `build-script-executed` message.
#[derive(Deserialize)]
struct BuildScriptRun {
    package_id: String,
    out_dir: PathBuf,
}

pub struct BuildMessages {
    pub units: Vec<Unit>,
    scripts: Vec<BuildScriptRun>,
}

impl Package {
    pub fn directory(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }

    pub fn is_cdylib(&self) -> bool {
        self.targets.iter().flat_map(|target| &target.crate_types).any(|kind| kind == "cdylib")
    }
}

impl BuildMessages {
    pub fn from_stdout(stdout: &[u8]) -> Self {
        let lines = || stdout.split(|&byte| byte == b'\n');
        Self {
            units: lines().filter_map(|line| serde_json::from_slice(line).ok()).collect(),
            scripts: lines().filter_map(|line| serde_json::from_slice(line).ok()).collect(),
        }
    }

    /// Whether the package has a build script that does not declare its inputs. Cargo then runs it
    /// after a change to any file of the package, and lists none of them.
    pub fn reads_unlisted_files(&self, package_id: &str) -> bool {
        self.scripts.iter().filter(|script| script.package_id == package_id).any(|script| {
            // No message carries the script's directives. If this file moves, the whole package counts.
            !fs::read(script.out_dir.with_file_name("run").join("stdout"))
                .is_ok_and(|stdout| text::decode_lossy(&stdout).contains("rerun-if-"))
        })
    }
}
