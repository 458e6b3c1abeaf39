//! The registry that `--against` compares with.

use std::io;
use std::path::{Path, PathBuf};

use tapgate_config::{Document, Environment, REGISTRY_FILE_NAME, Suite};
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_policy::validate_grants;

use crate::error_codes::BASELINE_UNREADABLE;
use crate::file_tree::FileTree;
use crate::git::{PathState, Revision};
use crate::inventory::Inventory;

pub struct Baseline {
    pub(crate) name: String,
    pub(crate) inventory: Inventory,
    /// Descriptions of what could not be compared.
    pub(crate) caveats: Vec<String>,
}

impl Baseline {
    /// Only the syntax of `ref_or_file` distinguishes a file from a revision. If the existence of a file did, a pull
    /// request could add a file named `origin/main` and be compared with that.
    pub fn load(ref_or_file: &str, current: &Suite) -> Result<Self, CommandError> {
        let is_file = ref_or_file.contains(".toml") || ref_or_file.starts_with(['.', '/']);
        let mut caveats = Vec::new();
        let (documents, files) = if is_file {
            read_from_file(Path::new(ref_or_file), current, &mut caveats)?
        } else {
            read_from_git(ref_or_file, current, &mut caveats)?
        };
        // Both suites use the same directory, so that equal paths are equivalent.
        let suite = Suite::from_documents(current.directory.clone(), documents, Environment::Unbound, validate_grants)?;
        Ok(Self { name: ref_or_file.into(), inventory: Inventory::new(suite, files), caveats })
    }
}

fn read_from_file(
    path: &Path,
    current: &Suite,
    caveats: &mut Vec<String>,
) -> Result<(Vec<Document>, FileTree), CommandError> {
    let path = if path.is_dir() { path.join(REGISTRY_FILE_NAME) } else { path.into() };
    let document = Document::read(&path)?;
    let mut directory = std::path::absolute(&path)
        .and_then(|path| path.with_file_name("").canonicalize())
        .map_err(|error| create_read_error(&path, &error))?;
    let mut sources = current.registry.scenarios.values().flat_map(|scenario| &scenario.source);
    let is_checkout = path.file_name() == current.documents[0].path.file_name()
        || sources.any(|source| source.is_relative() && directory.join(source).exists());
    if directory == current.directory || !is_checkout {
        directory = current.directory.clone();
        caveats.push(
            "code and the files that commands name were not compared; that requires a git ref or a checkout".into(),
        );
    }
    Ok((vec![document], FileTree::new(directory, None)))
}

fn read_from_git(
    name: &str,
    current: &Suite,
    caveats: &mut Vec<String>,
) -> Result<(Vec<Document>, FileTree), CommandError> {
    let revision = Revision::open_commit(&current.directory, name).map_err(|error| {
        let diagnostic = Diagnostic::new(BASELINE_UNREADABLE, format!("cannot compare with `{name}`: {error}"));
        CommandError::usage(diagnostic.with_help(format!("to name a file or a directory, write ./{name}")))
    })?;
    let files = FileTree::new(current.directory.clone(), Some(revision));
    let mut documents = Vec::new();
    for (index, document) in current.documents.iter().enumerate() {
        let path = PathBuf::from(format!("{name}:{}", document.path.display()));
        let absolute_path = std::path::absolute(&document.path).map_err(|error| create_read_error(&path, &error))?;
        if let PathState::File(blob) = files.get_path_state(&files.resolve_path(&absolute_path)) {
            let result = blob.read_content(|content| Ok(Document::read_from(content, &path)));
            documents.push(result.map_err(|error| create_read_error(&path, &error))??);
            continue;
        }
        caveats.push(format!("{name} has no {}, so all of its content is new", document.path.display()));
        if index == 0 {
            return Ok((vec![Document { path, text: "roots = []".into() }], files));
        }
    }
    Ok((documents, files))
}

fn create_read_error(path: &Path, error: &io::Error) -> CommandError {
    CommandError::usage(Diagnostic::new(BASELINE_UNREADABLE, format!("cannot read {}: {error}", path.display())))
}
