//! Loads a scenario or some test files, and decides which errors prevent the run.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tapgate_config::Roots;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::LoadContext;

use crate::config_file::{can_change_resolution, list_setup_specifiers};
use crate::entry_file::{TestFile, check_environment_pragma, list_implicit_mocks};
use crate::error_codes;
use crate::exports::{check_entry_point, list_missing_exports};
use crate::framework::Framework;
use crate::graph::ModuleGraph;
use crate::resolve::ScriptKind;
use crate::script::Script;
use crate::unsupported::list_unsupported_uses;

pub fn load_scenario(source: &Path, roots: &Roots) -> Result<Script, CommandError> {
    let entry_path = roots.resolve(source).map_err(CommandError::usage)?;
    let graph = ModuleGraph::load(&[entry_path], roots, ScriptKind::Scenario).map_err(CommandError::usage)?;
    let mut errors = graph.errors;
    let missing_exports = list_missing_exports(&graph.modules).into_iter();
    let missing_exports =
        missing_exports.filter(|missing| !(missing.is_imitated_module && missing.importer.is_package()));
    errors.extend(missing_exports.map(|missing| missing.diagnostic));
    errors.extend(graph.modules.first().and_then(|entry| check_entry_point(entry).err()));
    combine_errors(errors)?;
    Ok(Script::new(roots.clone(), graph.modules, Vec::new(), Vec::new()))
}

pub fn load_test_files(sources: &[PathBuf], context: LoadContext) -> Result<Script, CommandError> {
    let (script, mut errors) = create_test_script(sources, context).map_err(CommandError::usage)?;
    if !errors.is_empty() {
        // `tapgate check` cannot ask code that fails to load for its unsupported APIs.
        errors.extend(list_unsupported_uses(&script));
    }
    combine_errors(errors).map(|()| script)
}

/// Returns the script, and the errors that prevent its run.
fn create_test_script(sources: &[PathBuf], context: LoadContext) -> Result<(Script, Vec<Diagnostic>), Diagnostic> {
    let entry_paths: Vec<_> = sources.iter().map(|source| context.roots.resolve(source)).collect::<Result<_, _>>()?;
    let mut graph = ModuleGraph::load(&entry_paths, context.roots, ScriptKind::TestFiles)?;
    let test_files = entry_paths.into_iter().map(|path| TestFile::new(path, &graph.modules, context));
    let test_files: Vec<_> = test_files.collect::<Result<_, _>>()?;

    let mut has_aliases = false;
    for config_path in test_files.iter().filter_map(|file| file.config_path.as_ref()) {
        let index = graph.add_module(config_path)?;
        has_aliases |= can_change_resolution(&graph.modules[index]);
        let setup_specifiers = list_setup_specifiers(&graph.modules[index]);
        graph.add_optional_imports(config_path, setup_specifiers)?;
    }
    if has_aliases {
        // Only the engine can evaluate the aliases, so it reports the imports that remain unresolved.
        for errors in [&mut graph.errors, &mut graph.deferred_errors] {
            errors.retain(|error| error.code != error_codes::IMPORT && error.code != error_codes::UNREADABLE);
        }
    }
    let entries = graph.modules.iter().filter(|linked| test_files.iter().any(|file| file.path == linked.module.path));
    graph.errors.extend(entries.filter_map(|entry| check_environment_pragma(entry).err()));
    for file in test_files.iter().filter(|file| file.framework == Framework::Jest) {
        graph.errors.extend(list_implicit_mocks(&file.path, &graph.modules, context.roots));
    }

    // Jest and Vitest give `undefined` for an imported name that does not exist.
    let has_strict_imports =
        test_files.iter().any(|file| matches!(file.framework, Framework::Node | Framework::Tapgate));
    for missing in list_missing_exports(&graph.modules).into_iter().filter(|missing| !missing.importer.is_package()) {
        if missing.is_imitated_module {
            graph.deferred_errors.push(missing.diagnostic);
        } else if has_strict_imports {
            graph.errors.push(missing.diagnostic);
        }
    }
    Ok((Script::new(context.roots.clone(), graph.modules, test_files, graph.deferred_errors), graph.errors))
}

/// Fails with all of `errors`, each one once, unless there are none.
fn combine_errors(errors: Vec<Diagnostic>) -> Result<(), CommandError> {
    let mut seen_messages = HashSet::new();
    let errors =
        errors.into_iter().map(CommandError::usage).filter(|error| seen_messages.insert(error.message.clone()));
    errors.reduce(|combined, error| combined.with_error(&error)).map_or(Ok(()), Err)
}
