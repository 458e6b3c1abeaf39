//! Loads the JavaScript engine, and calls it with a script.

use tapgate_capability::async_trait;
use tapgate_diagnostics::{CommandError, HostErrorCode};
use tapgate_sandbox::{EntryPoint, Guest, GuestState, HostResult, Sandbox};
use wasmtime::component::{Component, Instance, Linker};
use wasmtime::{Engine, Store, Trap};

use crate::resolve::ScriptKind;
use crate::script::Script;
use crate::{loader, node, runtime};

/// The component that implements `wit/engine.wit`.
static ENGINE_WASM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/engine.wasm"));
const ENGINE_SHA256: &str = env!("ENGINE_KEY");

pub fn create_guest(sandbox: &Sandbox, script: Script) -> Result<Guest, CommandError> {
    let compile_engine = || {
        load_precompiled_engine(sandbox.engine())
            .or_else(|_| sandbox.compile_component(ENGINE_WASM).map_err(CommandError::usage))
    };
    let engine = sandbox.load_script_engine("JavaScript", || ENGINE_SHA256.into(), compile_engine, add_to_linker)?;
    Ok(Guest::new(engine, script, None))
}

fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    runtime::add_to_linker(linker)?;
    loader::add_to_linker(linker)?;
    node::add_to_linker(linker)
}

/// Loads the native code that the build script compiled. It fails under other engine settings, and in a
/// cross-compiled binary.
#[allow(unsafe_code)]
fn load_precompiled_engine(engine: &Engine) -> wasmtime::Result<Component> {
    // SAFETY: these bytes are wasmtime's own output, and part of this program.
    unsafe { Component::deserialize(engine, include_bytes!(concat!(env!("OUT_DIR"), "/javascript.cwasm"))) }
}

#[async_trait]
impl EntryPoint for Script {
    async fn call_guest(&self, store: &mut Store<GuestState>, instance: Instance) -> HostResult<()> {
        let bundle = self.generate_bundle();
        let result = match self.get_kind() {
            ScriptKind::Scenario => {
                let run = instance.get_typed_func::<(&str,), ()>(&mut *store, "run")?;
                run.call_async(store, (&bundle,)).await
            }
            ScriptKind::TestFiles => {
                // An imported file must yield the same placeholders as one that the guest reads.
                let bundle = store.data().case.run.redactor.replace_secrets_in_text(&bundle);
                let run_tests = instance.get_typed_func::<(&str, &str), ()>(&mut *store, "run-tests")?;
                run_tests.call_async(store, (&bundle, &self.describe_test_files())).await
            }
        };
        match result {
            // The engine's stack grows down to address zero and has no guard page, so it can overflow as either trap.
            Err(error) if matches!(error.downcast_ref(), Some(Trap::StackOverflow | Trap::MemoryOutOfBounds)) => {
                let message = "the JavaScript engine ran out of call stack\nlook for an infinite recursion";
                Ok(Err(HostErrorCode::Failed.with_message(message).into()))
            }
            result => result.map(Ok),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precompiled_engine_loads_with_the_default_settings() {
        let engine = Engine::new(&tapgate_sandbox::create_compiler_config()).unwrap();
        assert_eq!(load_precompiled_engine(&engine).err().map(|error| error.to_string()), None);
    }
}
