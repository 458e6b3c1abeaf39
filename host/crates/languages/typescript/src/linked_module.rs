//! A module with its imports resolved for one script, and its definition in a bundle.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use tapgate_config::Roots;
use tapgate_diagnostics::Diagnostic;
use tapgate_events::Position;

use crate::compile_error::CompileError;
use crate::module::Module;
use crate::outline::Outline;
use crate::resolve::{ScriptKind, is_in_package, is_package_path};
use crate::rewrite::LAST_ARGUMENT;

/// The parameters of a module's two functions, in the order in which `runtime/modules.js` passes them. The
/// variables of CommonJS belong to the outer function, so that a module can declare its own.
const COMMONJS_VARIABLES: &str = "require, __filename, __dirname, module, exports";
const COMMONJS_PROLOGUE: &str = "babelHelpers, __vite_ssr_dynamic_import__) {";
const ES_MODULE_PROLOGUE: &str = "babelHelpers, __vite_ssr_dynamic_import__, __vite_ssr_exports__, \
    __vite_ssr_import__, __vite_ssr_import_meta__, __vite_ssr_exportAll__) { 'use strict';";

#[derive(Debug)]
pub struct LinkedModule {
    /// The path that messages show.
    pub name: String,
    pub guest_path: String,
    pub module: Arc<Module>,
    /// By specifier.
    pub import_targets: BTreeMap<String, ImportTarget>,
}

#[derive(Debug)]
pub enum ImportTarget {
    /// The module with this guest path.
    Module(String),
    Builtin(String),
    Empty,
    /// The import throws an error with this message.
    Unresolved(String),
}

impl ImportTarget {
    pub fn to_json(&self) -> Value {
        match self {
            Self::Module(name) | Self::Builtin(name) => name.as_str().into(),
            Self::Empty => Value::Null,
            Self::Unresolved(message) => json!({ "error": message }),
        }
    }
}

pub fn format_module_name(path: &Path, roots: &Roots) -> String {
    path.strip_prefix(roots.registry_directory()).unwrap_or(path).display().to_string()
}

pub fn format_guest_path(path: &Path, roots: &Roots) -> String {
    roots.to_guest_path(path).unwrap_or_default().display().to_string()
}

impl LinkedModule {
    /// The result has no import targets yet.
    pub fn new(module: Arc<Module>, roots: &Roots) -> Self {
        Self {
            name: format_module_name(&module.path, roots),
            guest_path: format_guest_path(&module.path, roots),
            module,
            import_targets: BTreeMap::new(),
        }
    }

    pub fn outline(&self) -> &Outline {
        &self.module.compiled.outline
    }

    pub fn is_package(&self) -> bool {
        is_package_path(Path::new(&self.name))
    }

    pub fn locate_error(&self, error: CompileError) -> Diagnostic {
        error.into_diagnostic(&self.name, &self.module.source)
    }

    /// Returns the number of line breaks that `write_definition` writes.
    pub fn count_bundle_lines(&self) -> usize {
        self.module.compiled.code.matches('\n').count() + 2
    }

    /// Appends an array element to `bundle`. The module's code starts on its second line.
    pub fn write_definition(&self, kind: ScriptKind, bundle: &mut String) {
        let links = self.import_targets.iter().map(|(specifier, target)| (specifier.clone(), target.to_json()));
        let links = Value::from(links.collect::<Map<_, _>>());
        let path = Value::from(self.guest_path.as_str());
        let code = &self.module.compiled.code;
        let is_commonjs = self.module.compiled.is_commonjs;
        let is_package = self.is_package();
        // Jest and Vitest give these variables to the project's ES modules too.
        let variables = match kind {
            _ if is_commonjs => COMMONJS_VARIABLES,
            ScriptKind::TestFiles if is_package => "require",
            ScriptKind::TestFiles => COMMONJS_VARIABLES,
            ScriptKind::Scenario => "",
        };
        // axios prefers this global to node:http.
        let hidden_globals =
            if is_package && is_in_package(&self.module.path, "axios") { "let XMLHttpRequest;" } else { "" };
        let prologue = if is_commonjs { COMMONJS_PROLOGUE } else { ES_MODULE_PROLOGUE };
        let _ = write!(
            bundle,
            "{{ path: {path}, isCommonJs: {is_commonjs}, isPackage: {is_package}, links: {links}, \
             createBody({variables}) {{ {hidden_globals} return function ({prologue} let {LAST_ARGUMENT};\n{code}\n}}; }} }},"
        );
    }

    /// The engine counts columns in bytes, and the mappings count them in UTF-16 code units.
    pub fn find_original_position(&self, line_index: usize, byte_offset: usize) -> Option<Position> {
        let compiled = &self.module.compiled;
        let code = compiled.code.lines().nth(line_index)?;
        let generated_line = line_index as u32;
        let generated_column = code[..code.floor_char_boundary(byte_offset)].encode_utf16().count() as u32;
        let line_start = compiled.mappings.partition_point(|mapping| mapping.generated.0 < generated_line);
        let mappings = &compiled.mappings[line_start..];
        let preceding_count =
            mappings.partition_point(|mapping| mapping.generated <= (generated_line, generated_column));
        let nearest = mappings.get(preceding_count.saturating_sub(1));
        let (line, column) = nearest.filter(|mapping| mapping.generated.0 == generated_line)?.original;
        Some(Position { file: self.name.clone(), line: line + 1, column: column + 1 })
    }
}
