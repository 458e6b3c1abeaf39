//! Scenarios whose `source` is a component, which a row's `build` command may produce.

use std::path::Path;

use tapgate_diagnostics::CommandError;
use tapgate_sandbox::{
    FileKind, Language, LanguageInfo, LanguageKind, LoadContext, ScenarioCode, list_imports, read_for_detection,
};

use crate::artifact::{ComponentArtifact, read_component};
use crate::command;
use crate::entry_point::is_test_component;

pub struct PrebuiltLanguage;

impl Language for PrebuiltLanguage {
    fn get_info(&self) -> &'static LanguageInfo {
        &LanguageInfo {
            name: "WebAssembly",
            kind: LanguageKind::Prebuilt,
            extensions: &["wasm"],
            entry_file_names: &[],
        }
    }

    fn detect_file_kind(&self, path: &Path) -> Option<FileKind> {
        path.extension().filter(|extension| *extension == "wasm")?;
        let imports = list_imports(&read_for_detection(path)?).ok()?;
        imports.iter().any(|name| name.starts_with("tapgate:scenario/")).then_some(FileKind::Scenario(None))
    }

    fn is_test_file(&self, context: LoadContext, source: &Path) -> Result<bool, CommandError> {
        is_test_component(self, context, source)
    }

    fn load_code(&self, context: LoadContext, source: &Path) -> Result<Box<dyn ScenarioCode>, CommandError> {
        if context.row.build.is_some() {
            let entry = command::create_store_entry(context.suite, context.row, LanguageKind::Prebuilt, source)?;
            return entry.load_code(context, source);
        }
        let wasm = read_component(context.roots, source).map_err(CommandError::usage)?;
        Ok(Box::new(ComponentArtifact {
            wasm,
            path: source.into(),
            source_files: vec![source.into()],
            source_root: None,
        }))
    }
}
