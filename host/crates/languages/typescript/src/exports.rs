//! Checks that every imported name exists, and that a scenario has an entry point.

use std::collections::{HashMap, HashSet};

use oxc::span::SPAN;
use tapgate_diagnostics::{Diagnostic, suggest_name};

use crate::builtins::{self, SDK_SPECIFIER};
use crate::compile_error::CompileError;
use crate::error_codes;
use crate::linked_module::{ImportTarget, LinkedModule};

/// An imported name that its module does not export.
pub struct MissingExport<'a> {
    pub importer: &'a LinkedModule,
    /// The module is one of Node.js or of a framework, whose original may have the export.
    pub is_imitated_module: bool,
    pub diagnostic: Diagnostic,
}

pub fn list_missing_exports(modules: &[LinkedModule]) -> Vec<MissingExport<'_>> {
    let modules_by_path: HashMap<_, _> = modules.iter().map(|linked| (linked.guest_path.as_str(), linked)).collect();
    let mut missing_exports = Vec::new();
    for importer in modules {
        for import in importer.outline().imports.iter().filter(|import| !import.names.is_empty()) {
            let Some(target) = importer.import_targets.get(&import.specifier) else { continue };
            let Some(exports) = list_exports(&modules_by_path, target) else { continue };
            let is_imitated_module = matches!(target, ImportTarget::Builtin(name) if name != SDK_SPECIFIER);
            for (name, span) in import.names.iter().filter(|(name, _)| !exports.contains(&name.as_str())) {
                let scope = if is_imitated_module { " in the sandbox" } else { "" };
                let suggestion = suggest_name(name, &exports);
                let message = format!("\"{}\" has no export `{name}`{scope}; {suggestion}", import.specifier);
                let diagnostic = importer.locate_error(CompileError::new(error_codes::EXPORT, *span, message));
                missing_exports.push(MissingExport { importer, is_imitated_module, diagnostic });
            }
        }
    }
    missing_exports
}

/// Returns the exports of `target`, or `None` if they are known only at run time.
fn list_exports<'a>(
    modules_by_path: &HashMap<&str, &'a LinkedModule>,
    target: &'a ImportTarget,
) -> Option<Vec<&'a str>> {
    let mut names = Vec::new();
    let mut visited_paths = HashSet::new();
    let mut pending_targets = vec![target];
    while let Some(target) = pending_targets.pop() {
        let path = match target {
            ImportTarget::Module(path) => path.as_str(),
            ImportTarget::Builtin(name) => {
                names.extend(builtins::list_exports(name)?);
                continue;
            }
            ImportTarget::Empty | ImportTarget::Unresolved(_) => return None,
        };
        let exporter = *modules_by_path.get(path).filter(|exporter| !exporter.module.compiled.is_commonjs)?;
        if visited_paths.insert(path) {
            // `export *` does not re-export `default`.
            let exports = exporter.outline().exports.iter().map(String::as_str);
            names.extend(exports.filter(|name| visited_paths.len() == 1 || *name != "default"));
            for specifier in &exporter.outline().reexports {
                pending_targets.push(exporter.import_targets.get(specifier)?);
            }
        }
    }
    Some(names)
}

pub fn check_entry_point(entry: &LinkedModule) -> Result<(), Diagnostic> {
    let error = match entry.outline().uncallable_default_export {
        Some(span) => CompileError::new(error_codes::ENTRY_POINT, span, "the default export is not a function"),
        None if entry.outline().exports.iter().any(|name| name == "default") => return Ok(()),
        None => CompileError::new(error_codes::ENTRY_POINT, SPAN, "there is no entry point"),
    };
    Err(entry.locate_error(error.with_help("write `export default function () { … }`, or declare tests with `test`")))
}
