//! The engine component, which is installed beside the binary or prepared once with componentize-py.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, io};

use tapgate_config::{directories, text};
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::embedded::ENGINE_SOURCES;
use crate::error_codes;

const TOOL_REQUIREMENT: &str = "componentize-py==0.25.1";
/// The packages that are part of the engine.
const PACKAGE_REQUIREMENTS: [&str; 6] =
    ["pytest==9.2.0", "iniconfig==2.3.1", "packaging==26.4", "pluggy==1.7.0", "pygments==2.21.1", "tzdata==2026.6"];
/// The version of the CPython that componentize-py contains.
const PYTHON_VERSION: &str = "3.14";
/// How long the cache keeps bytecode, and the engine of another tapgate version.
const CACHE_RETENTION: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MAX_TOOL_OUTPUT_LINES: usize = 20;

/// Returns a hash of everything that the engine is built from.
pub fn get_engine_key() -> &'static str {
    static ENGINE_KEY: LazyLock<String> = LazyLock::new(|| {
        let inputs = ENGINE_SOURCES.iter().flat_map(|&(path, contents)| [path, contents]);
        let inputs: Vec<_> = inputs.chain([TOOL_REQUIREMENT]).chain(PACKAGE_REQUIREMENTS).collect();
        text::compute_sha256_hex(inputs.join("\0"))
    });
    &ENGINE_KEY
}

/// The name contains the key, so that the engine of another version is never loaded.
fn format_file_name() -> String {
    format!("tapgate-python-{}.wasm", &get_engine_key()[..16])
}

/// Returns the directory that holds this engine and the bytecode that it produced.
pub fn create_cache_directory() -> Result<PathBuf, CommandError> {
    directories::create_cache_directory(&format!("python/engine-{}", &get_engine_key()[..16]))
}

/// Succeeds if the engine exists, or if there is a Python interpreter to prepare it with.
pub fn check_toolchain() -> Result<String, Diagnostic> {
    let is_cached = || create_cache_directory().is_ok_and(|directory| directory.join(format_file_name()).exists());
    if find_installed_engine().is_some() || is_cached() {
        return Ok("its engine is prepared".into());
    }
    match Command::new("python3").arg("--version").stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => Ok(text::decode_lossy(&output.stdout).trim().into()),
        _ => Err(Diagnostic::new(error_codes::ENGINE, "install python3 with pip, to prepare its engine once")),
    }
}

/// Returns the component's bytes, for the sandbox to compile if its cache has no entry. Without an
/// installed engine, the first call on a machine needs Python and pip.
pub fn load_engine() -> Result<Vec<u8>, CommandError> {
    let path = match find_installed_engine() {
        Some(path) => path,
        None => {
            let path = create_cache_directory()?.join(format_file_name());
            remove_if_corrupt(&path);
            path
        }
    };
    if !path.exists() {
        prepare_engine(&directories::create_cache_directory("python")?, &path).map_err(|error| {
            let help = format!(
                "preparing it once needs `python3` (3.9 or later) with pip or venv, and a package index that has \
                 {TOOL_REQUIREMENT} and pytest; or use a release archive, which includes it as share/tapgate/{}",
                format_file_name()
            );
            let message = format!("cannot prepare the Python engine: {error}");
            CommandError::unverified(Diagnostic::new(error_codes::ENGINE, message).with_help(help))
        })?;
    }
    eprintln!("tapgate: compiling the Python engine for this machine; later runs find it in the cache");
    fs::read(&path).map_err(|error| {
        CommandError::unverified(Diagnostic::new(
            error_codes::ENGINE,
            format!("cannot read {}: {error}", path.display()),
        ))
    })
}

/// Removes a cached engine that does not match its checksum file, so that it is prepared again.
fn remove_if_corrupt(engine_path: &Path) {
    if let Ok(bytes) = fs::read(engine_path)
        && fs::read_to_string(engine_path.with_extension("sha256")).ok() != Some(text::compute_sha256_hex(bytes))
    {
        // If this fails, compiling the engine reports the corruption.
        let _ = fs::remove_file(engine_path);
    }
}

/// Searches the layout of a release archive, and then the binary's own directory.
fn find_installed_engine() -> Option<PathBuf> {
    let binary = env::current_exe().and_then(fs::canonicalize).ok()?;
    let candidates =
        ["../share/tapgate", "."].map(|directory| binary.with_file_name(directory).join(format_file_name()));
    candidates.into_iter().find(|path| path.exists())
}

fn prepare_engine(cache_directory: &Path, engine_path: &Path) -> io::Result<()> {
    let lock_file = File::create(cache_directory.join("lock"))?;
    lock_file.lock()?;
    if engine_path.exists() {
        return Ok(());
    }
    eprintln!("tapgate: preparing the Python engine with {TOOL_REQUIREMENT}, once for this version");
    prune_cache(cache_directory);
    // The name is unique, since the subprocesses of a killed run can still be writing to its directory.
    let temporary_directory = tempfile::Builder::new().prefix("scratch-").tempdir_in(cache_directory)?;
    let build_directory = temporary_directory.path();
    let tool_directory = cache_directory.join(TOOL_REQUIREMENT.replace("==", "-"));
    if !tool_directory.exists() {
        install_packages(build_directory, &[TOOL_REQUIREMENT], &tool_directory)?;
    }
    let packages_key = text::compute_sha256_hex(PACKAGE_REQUIREMENTS.join(" "));
    let packages_directory = cache_directory.join(format!("packages-{}", &packages_key[..16]));
    if !packages_directory.exists() {
        let arguments = [&["--no-compile", "--python-version", PYTHON_VERSION][..], &PACKAGE_REQUIREMENTS].concat();
        install_packages(build_directory, &arguments, &packages_directory)?;
    }
    run_componentize(build_directory, &tool_directory, &packages_directory)?;
    let output_path = build_directory.join("engine.wasm");
    File::open(&output_path)?.sync_all()?;
    fs::write(engine_path.with_extension("sha256"), text::compute_sha256_hex(fs::read(&output_path)?))?;
    fs::rename(output_path, engine_path)
}

/// Errors are ignored, since an entry that cannot be removed only uses disk space.
fn prune_cache(cache_directory: &Path) {
    for entry in fs::read_dir(cache_directory).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with("scratch-") || name.starts_with("engine-") && is_expired(&entry) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

pub fn is_expired(entry: &fs::DirEntry) -> bool {
    let age = entry.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
    age.is_some_and(|age| age > CACHE_RETENTION)
}

fn install_packages(build_directory: &Path, pip_arguments: &[&str], target_directory: &Path) -> io::Result<()> {
    let mut interpreter = PathBuf::from("python3");
    if run_tool("pip", create_python_command(&interpreter, build_directory).args(["-m", "pip", "--version"])).is_err() {
        run_tool("python3 -m venv", create_python_command(&interpreter, build_directory).args(["-m", "venv", "venv"]))?;
        interpreter = build_directory.join("venv/bin/python3");
    }
    let mut pip = create_python_command(&interpreter, build_directory);
    pip.args(["-m", "pip", "install", "--quiet", "--no-input", "--disable-pip-version-check", "--no-user"]);
    pip.args(["--no-deps", "--only-binary", ":all:", "--target", "installed"]).args(pip_arguments);
    run_tool("pip", pip.env("PIP_REQUIRE_VIRTUALENV", "false"))?;
    fs::rename(build_directory.join("installed"), target_directory)
}

fn run_componentize(build_directory: &Path, tool_directory: &Path, packages_directory: &Path) -> io::Result<()> {
    for (path, contents) in ENGINE_SOURCES {
        let path = build_directory.join(path);
        fs::create_dir_all(path.parent().unwrap_or(build_directory))?;
        fs::write(path, contents)?;
    }
    // componentize-py includes the packages of the active virtual environment, so it gets an empty one.
    let environment = build_directory.join("empty");
    fs::create_dir_all(environment.join("lib/site-packages"))?;
    let launcher = "import sys; sys.path.insert(0, sys.argv.pop(1)); import componentize_py; componentize_py.script()";
    let mut command = create_python_command(Path::new("python3"), build_directory);
    command.args(["-S", "-c", launcher]).arg(tool_directory).args(["--wit-path", "wit", "--world", "engine"]);
    command.args(["componentize", "tapgate_engine", "--python-path", "app", "--output", "engine.wasm"]);
    command.arg("--python-path").arg(packages_directory);
    run_tool("componentize-py", command.env("VIRTUAL_ENV", environment).env_remove("RUST_BACKTRACE"))
}

/// Uses isolated mode, so that neither the suite's directory nor `PYTHONPATH` can supply a module.
fn create_python_command(interpreter: &Path, working_directory: &Path) -> Command {
    let mut command = Command::new(interpreter);
    command.arg("-I").current_dir(working_directory).stdin(Stdio::null());
    // pip can start another interpreter, which does not inherit the flag.
    command.env_remove("PYTHONPATH").env_remove("PYTHONHOME");
    command
}

fn run_tool(tool_name: &str, command: &mut Command) -> io::Result<()> {
    let output = command.output().map_err(|error| io::Error::other(format!("cannot start python3: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let combined_output = text::decode_lossy(&[output.stdout, output.stderr].concat());
    let lines: Vec<_> = combined_output.trim().lines().collect();
    let last_lines = lines[lines.len().saturating_sub(MAX_TOOL_OUTPUT_LINES)..].join("\n");
    Err(io::Error::other(format!("{tool_name} failed ({})\n{last_lines}", output.status)))
}
