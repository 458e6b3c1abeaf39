//! The imports and exports of a component, read without compiling it.

use tapgate_diagnostics::Diagnostic;
use wasmparser::{BinaryReaderError, Parser, Payload};

use crate::error_codes::COMPONENT_INVALID;

#[derive(Default)]
struct ComponentNames {
    imports: Vec<String>,
    exports: Vec<String>,
}

pub fn list_imports(wasm: &[u8]) -> Result<Vec<String>, Diagnostic> {
    Ok(read_names(wasm)?.imports)
}

pub fn list_exports(wasm: &[u8]) -> Result<Vec<String>, Diagnostic> {
    Ok(read_names(wasm)?.exports)
}

fn read_names(wasm: &[u8]) -> Result<ComponentNames, Diagnostic> {
    if Parser::is_core_wasm(wasm) {
        return Err(Diagnostic::new(COMPONENT_INVALID, "the file is a core module, not a component")
            .with_help("build it for wasm32-wasip2, or wrap it with `wasm-tools component new`"));
    }
    if !Parser::is_component(wasm) {
        return Err(Diagnostic::new(COMPONENT_INVALID, "the file is not a WebAssembly component")
            .with_help("build one against tapgate's `scenario` world"));
    }
    let convert_error = |error: BinaryReaderError| {
        Diagnostic::new(COMPONENT_INVALID, format_args!("the component is damaged: {error}"))
            .with_help("build it again")
    };
    let mut names = ComponentNames::default();
    let mut depth = 0;
    for payload in Parser::new(0).parse_all(wasm) {
        match payload.map_err(convert_error)? {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                for import in section {
                    names.imports.push(import.map_err(convert_error)?.name.name.to_owned());
                }
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                for export in section {
                    names.exports.push(export.map_err(convert_error)?.name.name.to_owned());
                }
            }
            _ => {}
        }
    }
    Ok(names)
}
