//! Links the engine with its private `bytecode` interface.

use tapgate_diagnostics::CommandError;
use tapgate_sandbox::{GuestState, Sandbox};
use wasmtime::component::{InstancePre, Linker};

use crate::bytecode_cache::BytecodeCache;
use crate::engine;
use crate::translator::CompileMode;

pub fn link_engine(sandbox: &Sandbox) -> Result<InstancePre<GuestState>, CommandError> {
    let compile_engine = || sandbox.compile_component(&engine::load_engine()?).map_err(CommandError::usage);
    sandbox.load_script_engine("Python", || engine::get_engine_key().into(), compile_engine, link_bytecode)
}

/// The entry point of a test file stores the cache in the guest's state. A scenario has none.
fn link_bytecode(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    linker.instance("tapgate:python/bytecode")?.func_wrap_async(
        "load-bytecode",
        |mut store, (path, source, is_rewritten, is_first_party): (String, Vec<u8>, bool, bool)| {
            let state = store.data_mut();
            let cache = state.extensions.get_or_insert_with(|| None::<BytecodeCache>).clone();
            let case = state.case.clone();
            Box::new(async move {
                let Some(cache) = cache else { return Ok((Vec::new(),)) };
                let mode = CompileMode { is_rewritten, is_first_party };
                Ok((cache.load_bytecode(case, path, source, mode).await.unwrap_or_default(),))
            })
        },
    )
}
