//! Finds the Chromium executable.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tapgate_config::Suite;

const PROGRAM_NAMES: [&str; 5] = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "chrome"];
const MACOS_PATHS: [&str; 2] = [
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

#[derive(Debug, thiserror::Error)]
pub enum ExecutableError {
    #[error(
        "no Chromium or Chrome is on PATH; install one (`apt install chromium`), or set `executable` under [browser]"
    )]
    NotInstalled,
    #[error("there is no program `{}`; correct `executable` under [browser]", .0.display())]
    NotFound(PathBuf),
}

/// Returns the program that `browser.executable` names. Without that key or a suite, searches the default locations.
pub fn find_executable(suite: Option<&Suite>) -> Result<PathBuf, ExecutableError> {
    if let Some(suite) = suite
        && let Some(configured) = &suite.registry.browser.executable
    {
        let executable = match configured.components().count() {
            1 => find_on_path(configured),
            _ => Some(suite.resolve_path(configured)).filter(|path| is_executable(path)),
        };
        return executable.ok_or_else(|| ExecutableError::NotFound(configured.clone()));
    }
    PROGRAM_NAMES
        .iter()
        .find_map(|name| find_on_path(Path::new(name)))
        .or_else(|| MACOS_PATHS.into_iter().map(PathBuf::from).find(|path| is_executable(path)))
        .ok_or(ExecutableError::NotInstalled)
}

fn find_on_path(name: &Path) -> Option<PathBuf> {
    let search_path = env::var_os("PATH")?;
    let mut candidates = env::split_paths(&search_path).map(|directory| directory.join(name));
    std::path::absolute(candidates.find(|path| is_executable(path))?).ok()
}

fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.permissions().mode() & 0o111 != 0)
}
