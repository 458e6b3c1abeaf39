//! The implementation of `Language`.

use std::path::{Path, PathBuf};

use tapgate_config::text;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{
    FileKind, Guest, GuestCompileError, Language, LanguageInfo, LanguageKind, LoadContext, Sandbox, Scaffold,
    ScenarioCode, read_for_detection,
};

use crate::pytest_config::PytestConfig;
use crate::pytest_files::TestFiles;
use crate::scaffold::{PYTHON_TEMPLATE, PythonScaffold};
use crate::script::Script;
use crate::{detection, engine, guest, loader};

pub struct PythonLanguage;

impl Language for PythonLanguage {
    fn get_info(&self) -> &'static LanguageInfo {
        &LanguageInfo {
            name: "Python",
            kind: LanguageKind::Script,
            extensions: &["py"],
            entry_file_names: &["scenario.py"],
        }
    }

    fn detect_file_kind(&self, path: &Path) -> Option<FileKind> {
        path.extension().filter(|extension| *extension == "py")?;
        let source = text::decode_lossy(&read_for_detection(path)?);
        if detection::has_run_function(&source) && !detection::has_pytest_import(&source) {
            return Some(FileKind::Scenario(Some(&PYTHON_TEMPLATE)));
        }
        (detection::has_test_name(path) && detection::can_contain_tests(&source)).then_some(FileKind::Test)
    }

    fn is_test_file(&self, context: LoadContext, source: &Path) -> Result<bool, CommandError> {
        let file = context.roots.resolve(source).map_err(CommandError::usage)?;
        // Loading it as a scenario reports why it cannot be read.
        let Some(bytes) = read_for_detection(&file) else { return Ok(false) };
        let has_custom_test_names =
            || PytestConfig::from_test_path(context, &file).is_ok_and(|config| config.has_custom_test_names);
        Ok(detection::is_test_file(&file, &text::decode_lossy(&bytes), has_custom_test_names))
    }

    fn load_test_files(
        &self,
        context: LoadContext,
        sources: &[PathBuf],
    ) -> Result<Box<dyn ScenarioCode>, CommandError> {
        Ok(Box::new(TestFiles::from_sources(context, sources).map_err(CommandError::usage)?))
    }

    fn load_code(&self, context: LoadContext, source: &Path) -> Result<Box<dyn ScenarioCode>, CommandError> {
        Ok(Box::new(loader::load_script(source, context.roots).map_err(CommandError::usage)?))
    }

    fn check_toolchain(&self, _directory: &Path) -> Option<Result<String, Diagnostic>> {
        Some(engine::check_toolchain())
    }

    fn get_scaffold(&self) -> Option<&dyn Scaffold> {
        Some(&PythonScaffold)
    }
}

impl ScenarioCode for Script {
    fn compute_hash(&self) -> String {
        Script::compute_hash(self)
    }

    fn list_files(&self) -> Vec<PathBuf> {
        Script::list_files(self)
    }

    fn compile_guest(self: Box<Self>, sandbox: &Sandbox) -> Result<Guest, GuestCompileError> {
        Ok(guest::create_guest(sandbox, *self)?)
    }
}
