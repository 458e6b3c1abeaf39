//! Shared fixtures: a suite in a temporary directory, and a server that records its requests.

mod project;
mod server;
mod watch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use project::{CommandOutput, Project};
pub use server::{MockResponse, ReceivedRequest, Server};
pub use watch::{IDLE_MARKER, WatchProcess};

pub fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|directory| directory.join("wit").is_dir()).unwrap()
}

/// Returns the directory of `host` and of each crate under it.
pub fn list_host_crates() -> Vec<PathBuf> {
    let host_directory = get_repository_root().join("host");
    let entries = walkdir::WalkDir::new(host_directory.join("crates")).max_depth(2).sort_by_file_name();
    let directories = entries.into_iter().map(|entry| entry.unwrap().into_path());
    directories.filter(|directory| directory.join("src/lib.rs").exists()).chain([host_directory]).collect()
}

/// Returns the directory of this build, such as `target/debug`.
pub fn get_build_directory() -> PathBuf {
    get_binary_path().parent().unwrap().into()
}

pub fn get_binary_path() -> PathBuf {
    env!("CARGO_BIN_EXE_tapgate").into()
}

/// All tests share one compilation cache.
pub fn get_cache_directory() -> PathBuf {
    get_build_directory().join("test-cache")
}

/// Returns `is_present`. A missing prerequisite fails the test in CI, and is reported as a skip elsewhere.
pub fn check_prerequisite(description: &str, is_present: bool) -> bool {
    assert!(is_present || std::env::var_os("CI").is_none(), "{description} is missing, and CI needs it");
    if !is_present {
        // This bypasses the harness's capture, which hides the output of a passing test.
        let line = format!("skipped {}: {description} is missing\n", std::thread::current().name().unwrap_or("a test"));
        std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes()).unwrap();
    }
    is_present
}

/// Returns PATH, followed by the checkout's own tools.
fn list_program_directories() -> Vec<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).chain([get_repository_root().join(".tools/bin"), "/usr/sbin".into()]).collect()
}

pub fn find_program(program: &str) -> Option<PathBuf> {
    list_program_directories()
        .into_iter()
        .map(|directory| directory.join(program))
        .find(|candidate| candidate.is_file())
}

/// Returns a loopback port that was unused at the time of the call.
pub fn find_free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !condition() {
        assert!(Instant::now() < deadline, "timed out waiting until {description}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
