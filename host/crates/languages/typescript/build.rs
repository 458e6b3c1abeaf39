//! Builds the engine: a component of QuickJS in which the SDK is already evaluated.

#[path = "../../sandbox/src/engine_config.rs"]
mod engine_config;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use componentize_qjs::{ComponentizeOpts, Runtime};
use sha2::{Digest, Sha256};
use wasmtime::component::{Component, Linker};
use wasmtime::{Engine, Store};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let output_directory = PathBuf::from(env::var("OUT_DIR")?);
    let checkout = Path::new("../../../..").canonicalize()?;
    let sdk = checkout.join("sdk/typescript/src");
    // Relative, so that a target directory that another checkout has used does not keep watching that checkout.
    for input in ["wit", "../../../../wit", "../../../../sdk/typescript/src"] {
        println!("cargo::rerun-if-changed={input}");
    }

    let wit = output_directory.join("wit");
    if wit.exists() {
        fs::remove_dir_all(&wit)?;
    }
    copy_files(Path::new("wit"), &wit)?;
    copy_files(&checkout.join("wit"), &wit.join("deps/scenario"))?;

    let entry = sdk.join("engine.js");
    let engine = componentize_qjs::componentize(&ComponentizeOpts {
        wit_path: &wit,
        js_source: &fs::read_to_string(&entry)?,
        js_path: Some(&entry),
        module_root: Some(&sdk),
        world_name: Some("engine"),
        stub_wasi: false,
        disable_gc: false,
        // The SDK implements its own promises and event loop.
        runtime: Runtime::DefaultSync,
    })
    .await
    .context("cannot build the JavaScript engine from sdk/typescript/src")?;

    let mut key = String::new();
    Sha256::digest(&engine).iter().try_for_each(|byte| write!(key, "{byte:02x}"))?;
    println!("cargo::rustc-env=ENGINE_KEY={key}");
    let host = env::var("HOST")?;
    let component = compile_engine(&engine, &host)?;
    // This build of Cranelift supports only the processor that it runs on.
    let native_code = if env::var("TARGET")? == host { component.serialize()? } else { Vec::new() };
    fs::write(output_directory.join("javascript.cwasm"), native_code)?;
    fs::write(output_directory.join("builtins.json"), describe_builtins(&component)?)?;
    Ok(fs::write(output_directory.join("engine.wasm"), engine)?)
}

/// Compiles the engine to native code, which would otherwise take a second on a machine with an empty cache.
fn compile_engine(wasm: &[u8], target: &str) -> wasmtime::Result<Component> {
    let mut config = engine_config::create_compiler_config();
    // An explicit target excludes the CPU extensions that only the building machine may have.
    config.target(target)?;
    Component::new(&Engine::new(&config)?, wasm)
}

/// Asks the engine which built-in modules it has, so that the loader can check imports without an instance.
fn describe_builtins(component: &Component) -> wasmtime::Result<String> {
    let mut linker = Linker::new(component.engine());
    linker.define_unknown_imports_as_traps(component)?;
    let mut store = Store::new(component.engine(), ());
    store.set_epoch_deadline(1);
    let instance = linker.instantiate(&mut store, component)?;
    let describe = instance.get_typed_func::<(), (String,)>(&mut store, "describe-builtins")?;
    Ok(describe.call(&mut store, ())?.0)
}

fn copy_files(source: &Path, destination: &Path) -> Result<()> {
    fs::create_dir_all(destination)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), destination.join(entry.file_name()))?;
        }
    }
    Ok(())
}
