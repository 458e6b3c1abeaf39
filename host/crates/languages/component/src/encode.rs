//! Encodes a core module as a component.

use tapgate_diagnostics::{CommandError, Diagnostic};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wasmparser::{Parser, Payload};
use wit_component::{ComponentEncoder, StringEncoding};

use crate::entry_point::RUN_TESTS_EXPORT;
use crate::{error_codes, sdk};

/// Returns `wasm` unchanged if it is a component already.
pub fn encode_component(wasm: Vec<u8>, display_name: &str) -> Result<Vec<u8>, CommandError> {
    if Parser::is_component(&wasm) {
        return Ok(wasm);
    }
    if !Parser::is_core_wasm(&wasm) {
        return Err(CommandError::usage(Diagnostic::new(
            error_codes::OUTPUT,
            format!("{display_name} is not WebAssembly"),
        )));
    }
    encode_module(wasm).map_err(|error| {
        let help = "it must export `run`, `run-tests` or `_start` and its memory, and import only tapgate's WIT and WASI preview 1";
        let message = format!("cannot encode {display_name} as a component: {error:#}");
        CommandError::usage(Diagnostic::new(error_codes::OUTPUT, message).with_help(help))
    })
}

fn encode_module(mut module: Vec<u8>) -> anyhow::Result<Vec<u8>> {
    let mut has_world_metadata = false;
    let mut exports = Vec::new();
    for payload in Parser::new(0).parse_all(&module) {
        match payload? {
            Payload::CustomSection(section) => has_world_metadata |= section.name().starts_with("component-type"),
            Payload::ExportSection(section) => exports.extend(section.into_iter().flatten().map(|export| export.name)),
            _ => {}
        }
    }
    let (world_name, adapter) = if exports.contains(&RUN_TESTS_EXPORT) {
        ("test-file", WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER)
    } else if exports.contains(&"_start") && !exports.contains(&"run") {
        ("imports", WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER)
    } else {
        ("scenario", WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER)
    };
    if !has_world_metadata {
        let (resolve, world) = sdk::parse_world(world_name)?;
        let use_canonical_names = false;
        wit_component::embed_component_metadata(
            &mut module,
            &resolve,
            world,
            StringEncoding::UTF8,
            use_canonical_names,
        )?;
    }
    ComponentEncoder::default()
        .validate(true)
        .module(&module)?
        .adapter(WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, adapter)?
        .encode()
}
