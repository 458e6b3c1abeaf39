//! Selects how a component is started, by what it exports.

use std::path::{Path, PathBuf};

use tapgate_capability::async_trait;
use tapgate_diagnostics::{CommandError, Diagnostic};
use tapgate_sandbox::{EntryPoint, Guest, GuestState, HostResult, Language, LoadContext, list_exports, types};
use wasmtime::Store;
use wasmtime::component::types::{ComponentItem, Type};
use wasmtime::component::{Component, Instance, InstancePre};

use crate::error_codes;
use crate::wasi_command::WasiCommand;

pub const RUN_TESTS_EXPORT: &str = "run-tests";

/// The `run` export of the `scenario` world.
struct RunExport;

#[async_trait]
impl EntryPoint for RunExport {
    async fn call_guest(&self, store: &mut Store<GuestState>, instance: Instance) -> HostResult<()> {
        let run = instance.get_typed_func::<(), (Result<(), types::Error>,)>(&mut *store, "run")?;
        Ok(run.call_async(store, ()).await?.0)
    }
}

/// The `run-tests` export of the `test-file` world.
struct RunTestsExport;

#[async_trait]
impl EntryPoint for RunTestsExport {
    async fn call_guest(&self, store: &mut Store<GuestState>, instance: Instance) -> HostResult<()> {
        let run_tests = instance.get_typed_func::<(), ()>(&mut *store, RUN_TESTS_EXPORT)?;
        run_tests.call_async(store, ()).await.map(Ok)
    }
}

/// The file names in the component's positions are relative to `source_root`.
pub fn create_guest(linked: InstancePre<GuestState>, source_root: Option<PathBuf>) -> Result<Guest, Diagnostic> {
    let component = linked.component();
    let has_tests = component.get_export(None, RUN_TESTS_EXPORT).is_some();
    match (has_run_export(component), has_tests, WasiCommand::from_component(component)) {
        (true, true, _) => {
            let message = "the component exports both `run` and `run-tests`, and only one of them would be called";
            Err(Diagnostic::new(error_codes::COMPONENT_EXPORT, message).with_help("make the scenario one of the tests"))
        }
        (true, false, _) => Ok(Guest::new(linked, RunExport, source_root)),
        (false, true, _) => Ok(Guest::new(linked, RunTestsExport, source_root)),
        (false, false, Some(command)) => Ok(Guest::new(linked, command, source_root)),
        (false, false, None) => {
            let message = "the component does not export `run: func() -> result<_, error>`";
            let help = "build it against tapgate's `scenario` or `test-file` world, or as a `wasi:cli` command";
            Err(Diagnostic::new(error_codes::COMPONENT_EXPORT, message).with_help(help))
        }
    }
}

/// Implements `Language::is_test_file`. An invalid component is reported when it is compiled.
pub fn is_test_component(language: &dyn Language, context: LoadContext, source: &Path) -> Result<bool, CommandError> {
    let code = language.load_code(context, source)?;
    let exports = code.get_component().and_then(|(_, wasm)| list_exports(wasm).ok());
    Ok(exports.into_iter().flatten().any(|name| name == RUN_TESTS_EXPORT))
}

fn has_run_export(component: &Component) -> bool {
    let Some((ComponentItem::ComponentFunc(run), _)) = component.get_export(None, "run") else { return false };
    let is_error_type = |actual: Type| match actual {
        Type::Record(record) => record.fields().map(|field| field.name).eq(["code", "message"]),
        _ => false,
    };
    let is_result_type = |actual: Type| match actual {
        Type::Result(result) => result.ok().is_none() && result.err().is_some_and(is_error_type),
        _ => false,
    };
    run.params().len() == 0 && run.results().map(is_result_type).eq([true])
}
