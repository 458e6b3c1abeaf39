//! A test file, with its framework and that framework's configuration file.

use std::path::{Path, PathBuf};

use oxc::span::Span;
use tapgate_config::{Roots, normalize_path};
use tapgate_diagnostics::Diagnostic;
use tapgate_sandbox::LoadContext;

use crate::compile_error::CompileError;
use crate::config_file::{find_config_file, resolve_config_path};
use crate::error_codes;
use crate::framework::Framework;
use crate::linked_module::{ImportTarget, LinkedModule, format_module_name};

const ENVIRONMENT_PRAGMAS: [&str; 2] = ["@jest-environment ", "@vitest-environment "];

#[derive(Debug)]
pub struct TestFile {
    pub path: PathBuf,
    pub framework: Framework,
    pub config_path: Option<PathBuf>,
}

impl TestFile {
    /// The framework is the one that the file imports, or else one that the project's modules import, or else
    /// that of the configuration file. A file that only uses globals is Jest's.
    pub fn new(path: PathBuf, modules: &[LinkedModule], context: LoadContext) -> Result<Self, Diagnostic> {
        let entry = modules.iter().find(|linked| linked.module.path == path);
        let mut candidates = entry.into_iter().chain(modules.iter().filter(|linked| !linked.is_package()));
        let imported_framework = candidates.find_map(|linked| Framework::from_imports(linked.outline()));
        let config_path = match &context.row.config {
            Some(declared_path) => Some(normalize_path(&context.suite.resolve_path(declared_path))),
            None => find_config_file(&path, imported_framework, context.roots),
        };
        let config_path = config_path.map(|path| resolve_config_path(&path, context.roots)).transpose()?;
        let framework = imported_framework.or(config_path.as_deref().map(Framework::from_config_path));
        Ok(Self { path, framework: framework.unwrap_or(Framework::Jest), config_path })
    }
}

/// Fails if a comment in the test file selects an environment such as jsdom.
pub fn check_environment_pragma(entry: &LinkedModule) -> Result<(), Diagnostic> {
    let source = &entry.module.source;
    for (offset, pragma) in ENVIRONMENT_PRAGMAS.iter().flat_map(|pragma| source.match_indices(pragma)) {
        let line_prefix = source[..offset].rsplit('\n').next().unwrap_or_default().trim();
        let environment = source[offset + pragma.len()..].split([' ', '*', '\n']).next().unwrap_or_default();
        if matches!(line_prefix, "//" | "/*" | "/**" | "*") && !matches!(environment, "node" | "") {
            let span = Span::sized(offset as u32, (pragma.len() + environment.len()) as u32);
            let message = format!("the sandbox does not offer the test environment `{environment}`");
            return Err(entry.locate_error(CompileError::new(error_codes::UNSUPPORTED_API, span, message)));
        }
    }
    Ok(())
}

/// Returns an error for each import of a package that Jest would replace with a file in a `__mocks__` directory
/// beside or above `test_path`. Jest does that without a call of `jest.mock`.
pub fn list_implicit_mocks(test_path: &Path, modules: &[LinkedModule], roots: &Roots) -> Vec<Diagnostic> {
    let directories = test_path.ancestors().skip(1).take_while(|directory| roots.to_guest_path(directory).is_some());
    let mock_directories: Vec<_> =
        directories.map(|directory| directory.join("__mocks__")).filter(|directory| directory.is_dir()).collect();
    let find_mock = |specifier: &str| {
        let file_names = ["js", "ts", "cjs", "mjs"].map(|extension| format!("{specifier}.{extension}"));
        let mut paths =
            mock_directories.iter().flat_map(|directory| file_names.iter().map(|name| directory.join(name)));
        paths.find(|path| path.is_file())
    };
    let mut errors = Vec::new();
    for linked in modules.iter().filter(|linked| !linked.is_package()) {
        for import in &linked.outline().imports {
            let is_builtin = matches!(linked.import_targets.get(&import.specifier), Some(ImportTarget::Builtin(_)));
            let is_package_name =
                !is_builtin && !import.specifier.starts_with(['.', '/']) && !import.specifier.contains("..");
            if is_package_name && let Some(mock_path) = find_mock(&import.specifier) {
                let mock_name = format_module_name(&mock_path, roots);
                let message = format!("Jest would replace \"{}\" with {mock_name}", import.specifier);
                let error = CompileError::new(error_codes::UNSUPPORTED_API, import.span, message);
                let help = "module mocking is out of scope for tapgate; remove that file, or use `moduleNameMapper`";
                errors.push(linked.locate_error(error.with_help(help)));
            }
        }
    }
    errors
}
