//! Finds pytest's configuration file by pytest's rules. The host must know it, since it can be outside `roots`.

use std::path::{Path, PathBuf};

use tapgate_config::{Roots, normalize_path, text};
use tapgate_diagnostics::Diagnostic;
use tapgate_sandbox::{LoadContext, read_for_detection};

use crate::error_codes;

/// Each name in order of precedence, with the text that makes the file apply.
const CONFIG_FILES: [(&str, &str); 7] = [
    ("pytest.toml", ""),
    (".pytest.toml", ""),
    ("pytest.ini", ""),
    (".pytest.ini", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];
/// Without a configuration file, the nearest of these marks `rootdir`.
const PROJECT_MARKERS: [&str; 2] = ["pyproject.toml", "setup.py"];

#[derive(Debug, Default)]
pub struct PytestConfig {
    /// A canonical path.
    pub file: Option<PathBuf>,
    pub contents: String,
    /// pytest's `rootdir`, above which it loads no `conftest.py`.
    pub root_directory: PathBuf,
    /// The directories of the `pythonpath` option.
    pub python_path: Vec<PathBuf>,
    pub has_custom_test_names: bool,
}

impl PytestConfig {
    /// `path` is the canonical path of the test file, or of the directory that contains all of them.
    pub fn from_test_path(context: LoadContext, path: &Path) -> Result<Self, Diagnostic> {
        let roots = context.roots;
        if let Some(file) = &context.row.config {
            return Self::from_file(roots, &normalize_path(&context.suite.resolve_path(file)));
        }
        let directories = list_visible_ancestors(roots, path);
        for directory in &directories {
            for (name, section) in CONFIG_FILES {
                let file = directory.join(name);
                let has_section = |contents: String| contents.lines().any(|line| line.trim().starts_with(section));
                if file.is_file() && (section.is_empty() || read_text(&file).is_some_and(has_section)) {
                    return Self::from_file(roots, &file);
                }
            }
        }
        let find_marked_directory = |name: &&str| directories.iter().find(|directory| directory.join(name).is_file());
        let root_directory = PROJECT_MARKERS.iter().find_map(find_marked_directory).or(directories.last());
        Ok(Self { root_directory: root_directory.map_or(path, |directory| directory).into(), ..Self::default() })
    }

    fn from_file(roots: &Roots, path: &Path) -> Result<Self, Diagnostic> {
        let create_error = |reason: &str| {
            let message = format!("the pytest configuration {} {reason}", format_path(roots, path));
            Diagnostic::new(error_codes::PYTEST_CONFIG, message)
        };
        let file = path.canonicalize().ok().filter(|file| file.is_file());
        let file = file.ok_or_else(|| create_error("is not a file"))?;
        // The guest can read the file, so a link must not select one that `roots` hides.
        if !roots.contains(&file) && (file != path || !file.starts_with(roots.registry_directory())) {
            return Err(create_error("leads out of `roots`").with_help("add the file that it resolves to to `roots`"));
        }
        let contents = read_text(&file).ok_or_else(|| create_error("cannot be read"))?;
        let root_directory = path.parent().unwrap_or(path).to_owned();
        let is_toml = file.extension().is_some_and(|extension| extension == "toml");
        let entries = if is_toml { parse_toml_python_path(&contents) } else { Some(parse_ini_python_path(&contents)) };
        Ok(Self {
            python_path: entries.iter().flatten().map(|entry| normalize_path(&root_directory.join(entry))).collect(),
            has_custom_test_names: contents.contains("python_functions") || contents.contains("python_classes"),
            file: Some(file),
            contents,
            root_directory,
        })
    }

    /// Returns the `conftest.py` files that apply to `test_file`, and fails if the guest could not see one.
    pub fn list_conftest_files(&self, roots: &Roots, test_file: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let is_above_root =
            |directory: &Path| directory != self.root_directory && self.root_directory.starts_with(directory);
        let directories = test_file.ancestors().skip(1).take_while(|directory| !is_above_root(directory));
        let files = directories.map(|directory| directory.join("conftest.py")).filter(|file| file.is_file());
        let resolve_file = |file: PathBuf| {
            roots.resolve(&file).map_err(|_| {
                let path = format_path(roots, &file);
                let message = format!("{path} applies to {}, but is outside `roots`", format_path(roots, test_file));
                Diagnostic::new(error_codes::PYTEST_CONFIG, message).with_help(format_args!("add {path:?} to `roots`"))
            })
        };
        files.map(resolve_file).collect()
    }
}

/// Returns the directories from `path` up to the registry's directory, or up to a root outside it.
pub fn list_visible_ancestors<'a>(roots: &Roots, path: &'a Path) -> Vec<&'a Path> {
    let is_visible = |directory: &&Path| roots.contains(directory) || directory.starts_with(roots.registry_directory());
    path.ancestors().take_while(is_visible).filter(|directory| directory.is_dir()).collect()
}

pub fn read_text(file: &Path) -> Option<String> {
    Some(text::normalize_text(&text::decode_lossy(&read_for_detection(file)?)))
}

fn format_path(roots: &Roots, path: &Path) -> String {
    path.strip_prefix(roots.registry_directory()).unwrap_or(path).display().to_string()
}

fn parse_toml_python_path(contents: &str) -> Option<Vec<String>> {
    let document: toml::Table = contents.parse().ok()?;
    let table = document.get("pytest").or_else(|| document.get("tool")?.get("pytest"))?;
    match table.get("ini_options").unwrap_or(table).get("pythonpath")? {
        toml::Value::Array(entries) => {
            Some(entries.iter().filter_map(|entry| entry.as_str()).map(Into::into).collect())
        }
        value => Some(value.as_str()?.split_whitespace().map(Into::into).collect()),
    }
}

fn parse_ini_python_path(contents: &str) -> Vec<String> {
    let mut lines = contents.lines().skip_while(|line| !line.starts_with("pythonpath"));
    let first_line = lines.next().and_then(|line| line.split_once(['=', ':'])).map(|(_, value)| value);
    let value_lines = first_line.into_iter().chain(lines.take_while(|line| line.starts_with([' ', '\t'])));
    value_lines.flat_map(str::split_whitespace).map(Into::into).collect()
}
