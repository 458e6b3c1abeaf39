//! The implementation of `Language`.

use std::path::{Path, PathBuf};

use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{
    FileKind, Guest, GuestCompileError, Language, LanguageInfo, LanguageKind, LoadContext, Sandbox, Scaffold,
    ScenarioCode,
};

use crate::scaffold::TypeScriptScaffold;
use crate::script::Script;
use crate::{detect, guest, load, unsupported};

pub struct TypeScriptLanguage;

impl Language for TypeScriptLanguage {
    fn get_info(&self) -> &'static LanguageInfo {
        &LanguageInfo {
            name: "TypeScript",
            kind: LanguageKind::Script,
            extensions: &["ts", "mts", "cts", "js", "mjs", "cjs"],
            entry_file_names: &["scenario.ts", "scenario.js"],
        }
    }

    fn detect_file_kind(&self, path: &Path) -> Option<FileKind> {
        detect::detect_file_kind(path)
    }

    fn load_code(&self, context: LoadContext, source: &Path) -> Result<Box<dyn ScenarioCode>, CommandError> {
        Ok(Box::new(load::load_scenario(source, context.roots)?))
    }

    fn is_test_file(&self, context: LoadContext, source: &Path) -> Result<bool, CommandError> {
        let path = context.roots.resolve(source).map_err(CommandError::usage)?;
        Ok(detect::is_test_file(&path))
    }

    fn load_test_files(
        &self,
        context: LoadContext,
        sources: &[PathBuf],
    ) -> Result<Box<dyn ScenarioCode>, CommandError> {
        Ok(Box::new(load::load_test_files(sources, context)?))
    }

    fn get_scaffold(&self) -> Option<&dyn Scaffold> {
        Some(&TypeScriptScaffold)
    }
}

impl ScenarioCode for Script {
    fn compute_hash(&self) -> String {
        Script::compute_hash(self)
    }

    fn list_files(&self) -> Vec<PathBuf> {
        Script::list_files(self)
    }

    fn list_config_files(&self) -> Vec<PathBuf> {
        Script::list_config_files(self)
    }

    fn list_unsupported_uses(&self) -> Vec<Diagnostic> {
        unsupported::list_unsupported_uses(self)
    }

    fn compile_guest(self: Box<Self>, sandbox: &Sandbox) -> Result<Guest, GuestCompileError> {
        Ok(guest::create_guest(sandbox, *self)?)
    }
}
