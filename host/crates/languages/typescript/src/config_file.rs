//! Finds the configuration file of Jest or Vitest, and reads from its text what the loader needs. Only the engine
//! evaluates it.

use std::path::{Path, PathBuf};

use serde_json::Value;
use tapgate_config::{Roots, text};
use tapgate_diagnostics::Diagnostic;

use crate::framework::Framework;
use crate::linked_module::{LinkedModule, format_module_name};
use crate::{error_codes, files};

const CONFIG_EXTENSIONS: [&str; 7] = ["ts", "mts", "cts", "js", "mjs", "cjs", "json"];
/// The options that change which file an import denotes.
const RESOLUTION_OPTIONS: [&str; 5] = ["alias", "conditions", "moduleNameMapper", "modulePaths", "moduleDirectories"];

/// Returns the set-up files that the configuration names in plain strings, as specifiers relative to it. They are
/// then hashed, watched and checked with the test file. The engine loads any other set-up file at run time.
pub fn list_setup_specifiers(config: &LinkedModule) -> Vec<String> {
    let values = config.module.source.split("setupFiles").skip(1).filter_map(|text| {
        let value = text.split_once(':')?.1.trim_start();
        value.split(if value.starts_with('[') { ']' } else { ',' }).next()
    });
    let strings = values.flat_map(|value| value.split(['"', '\'', '`']).skip(1).step_by(2));
    strings.map(|path| format!("./{}", path.trim_start_matches("<rootDir>"))).collect()
}

/// Whether the configuration, or another one that it extends, can set an option of `RESOLUTION_OPTIONS`.
pub fn can_change_resolution(config: &LinkedModule) -> bool {
    RESOLUTION_OPTIONS.iter().any(|option| config.module.source.contains(option))
        || config.outline().imports.iter().any(|import| import.specifier.starts_with('.'))
}

/// Searches from the directory of `test_path` up to the registry's directory, or to the root that contains it.
pub fn find_config_file(test_path: &Path, framework: Option<Framework>, roots: &Roots) -> Option<PathBuf> {
    let accepts_jest = matches!(framework, None | Some(Framework::Jest));
    let accepts_vitest = matches!(framework, None | Some(Framework::Vitest));
    let mut directories =
        test_path.ancestors().skip(1).take_while(|directory| roots.to_guest_path(directory).is_some());
    directories.find_map(|directory| {
        let find_file = |stem: &str| {
            let mut paths = CONFIG_EXTENSIONS.iter().map(|extension| directory.join(format!("{stem}.{extension}")));
            paths.find(|path| path.is_file())
        };
        let find_for_jest = || {
            find_file("jest.config").or_else(|| Some(directory.join("package.json")).filter(|path| has_jest_key(path)))
        };
        let find_for_vitest = || {
            find_file("vitest.config").or_else(|| {
                find_file("vite.config").filter(|path| framework.is_some() || read_text(path).contains("test"))
            })
        };
        accepts_jest.then(find_for_jest).flatten().or_else(|| accepts_vitest.then(find_for_vitest).flatten())
    })
}

fn has_jest_key(manifest_path: &Path) -> bool {
    serde_json::from_str::<Value>(&read_text(manifest_path)).is_ok_and(|manifest| manifest.get("jest").is_some())
}

fn read_text(path: &Path) -> String {
    text::decode_lossy(&files::read_regular_file(path).unwrap_or_default())
}

/// A test can read its configuration file, so a symbolic link must not turn another file into one.
pub fn resolve_config_path(path: &Path, roots: &Roots) -> Result<PathBuf, Diagnostic> {
    let create_error = |reason: &str| {
        let name = format_module_name(path, roots);
        Diagnostic::new(error_codes::CONFIG, format!("cannot use the configuration file {name}: {reason}"))
    };
    let canonical_path = path.canonicalize().map_err(|error| create_error(&error.to_string()))?;
    if roots.contains(&canonical_path) || (canonical_path == path && roots.to_guest_path(path).is_some()) {
        return Ok(canonical_path);
    }
    Err(create_error("it leads out of `roots`")
        .with_help("use a regular file under the registry's directory, or add its directory to `roots`"))
}
