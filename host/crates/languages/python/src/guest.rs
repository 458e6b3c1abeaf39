//! Calls the engine's `run` export with a script.

use tapgate_capability::async_trait;
use tapgate_diagnostics::CommandError;
use tapgate_sandbox::{EntryPoint, Guest, GuestState, HostResult, Sandbox};
use wasmtime::Store;
use wasmtime::component::{ComponentType, Instance, Lower};

use crate::script::Script;
use crate::{bindings, translator, verify};

/// The `module` record of `engine/engine.wit`.
#[derive(ComponentType, Lower)]
#[component(record)]
struct ModuleRecord<'a> {
    name: &'a str,
    path: &'a str,
    #[component(name = "is-package")]
    is_package: bool,
    #[component(name = "is-first-party")]
    is_first_party: bool,
    source: &'a [u8],
    bytecode: &'a [u8],
}

/// Translates each module to bytecode, and rejects a scenario that would not load. It runs none of its code.
pub fn create_guest(sandbox: &Sandbox, mut script: Script) -> Result<Guest, CommandError> {
    let engine = bindings::link_engine(sandbox)?;
    let translations =
        translator::translate_modules(engine.component(), &script.modules).map_err(CommandError::usage)?;
    verify::verify_script(&script, &translations).map_err(CommandError::usage)?;
    for (module, translation) in script.modules.iter_mut().zip(translations) {
        module.bytecode = translation.bytecode;
    }
    Ok(Guest::new(engine, script, None))
}

#[async_trait]
impl EntryPoint for Script {
    async fn call_guest(&self, store: &mut Store<GuestState>, instance: Instance) -> HostResult<()> {
        let records = self.modules.iter().map(|module| ModuleRecord {
            name: &module.name,
            path: &module.path,
            is_package: module.package_directory.is_some(),
            is_first_party: module.is_first_party,
            source: &module.source,
            bytecode: &module.bytecode,
        });
        let records: Vec<_> = records.collect();
        let run = instance.get_typed_func::<(Vec<ModuleRecord>,), ()>(&mut *store, "run")?;
        run.call_async(store, (records,)).await.map(Ok)
    }
}
