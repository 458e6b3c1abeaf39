//! Calls the engine's `translate` and `compile-module` exports, on an instance that belongs to no case.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;
use tapgate_diagnostics::Diagnostic;
use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, Instance, InstancePre, Linker, ResourceTable, ResourceType};
use wasmtime::{Engine, Result, Store, StoreLimits, StoreLimitsBuilder, bail};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::error_codes;
use crate::script::Module;
use crate::translation::Translation;

/// The timeout for translating one module, which is about five minutes.
const TIMEOUT_EPOCHS: u64 = 30_000;
const MAX_MEMORY_BYTES: usize = 1 << 30;
const MAX_POLLS: usize = 1000;

/// The parameters of `compile-module` in `engine/engine.wit`.
#[derive(Debug, Clone, Copy)]
pub struct CompileMode {
    pub is_rewritten: bool,
    pub is_first_party: bool,
}

/// Instantiates `engine` only if a module has no cached translation.
pub fn translate_modules(engine: &Component, modules: &[Module]) -> Result<Vec<Translation>, Diagnostic> {
    let mut translator = None;
    let mut translate_module = |module: &Module| -> Result<Translation> {
        if let Some(translation) = Translation::load_cached(module) {
            return Ok(translation);
        }
        let (store, instance) = match &mut translator {
            Some(translator) => translator,
            None => translator.insert(start_translator(engine)?),
        };
        let export = instance.get_typed_func::<(&str, &[u8], bool), (Vec<u8>,)>(&mut *store, "translate")?;
        store.set_epoch_deadline(TIMEOUT_EPOCHS);
        let (output,) =
            poll_to_completion(export.call_async(store, (&module.path, &module.source, module.is_first_party)))?;
        Ok(Translation::parse_and_cache(module, &output)?)
    };
    let translations = modules.iter().map(|module| {
        translate_module(module).map_err(|error| {
            Diagnostic::new(error_codes::SYNTAX, format!("{} does not compile: {}", module.path, error.root_cause()))
        })
    });
    translations.collect()
}

/// One instance serves all cases in turn, so it takes one slot of the pool. It never runs a module's code.
pub fn compile_module(engine: &Component, source: &[u8], mode: CompileMode) -> Result<Vec<u8>> {
    static COMPILER: Mutex<Option<(Store<TranslatorState>, Instance)>> = Mutex::new(None);
    let mut slot = COMPILER.lock();
    // After a trap, the instance is not put back.
    let (mut store, instance) = match slot.take().filter(|(store, _)| Engine::same(store.engine(), engine.engine())) {
        Some(compiler) => compiler,
        None => start_translator(engine)?,
    };
    let export = instance.get_typed_func::<(&[u8], bool, bool), (Vec<u8>,)>(&mut store, "compile-module")?;
    store.set_epoch_deadline(TIMEOUT_EPOCHS);
    let (bytecode,) =
        poll_to_completion(export.call_async(&mut store, (source, mode.is_rewritten, mode.is_first_party)))?;
    *slot = Some((store, instance));
    Ok(bytecode)
}

/// The state of an instance that only translates. It belongs to no case, so it has no capabilities.
struct TranslatorState {
    wasi: WasiCtx,
    table: ResourceTable,
    limits: StoreLimits,
}

impl WasiView for TranslatorState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

fn start_translator(engine: &Component) -> Result<(Store<TranslatorState>, Instance)> {
    static LINKED_ENGINE: Mutex<Option<InstancePre<TranslatorState>>> = Mutex::new(None);
    let linked_engine = match &mut *LINKED_ENGINE.lock() {
        Some(linked_engine) if Engine::same(linked_engine.engine(), engine.engine()) => linked_engine.clone(),
        stale => stale.insert(link_translator(engine)?).clone(),
    };
    let wasi = WasiCtx::builder().allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build();
    let limits = StoreLimitsBuilder::new().memory_size(MAX_MEMORY_BYTES).build();
    let mut store = Store::new(engine.engine(), TranslatorState { wasi, table: ResourceTable::new(), limits });
    store.limiter(|state| &mut state.limits);
    store.set_epoch_deadline(TIMEOUT_EPOCHS);
    let instance = poll_to_completion(linked_engine.instantiate_async(&mut store))?;
    Ok((store, instance))
}

/// Defines tapgate's imports as traps. `Linker::define_unknown_imports_as_traps` would also replace the
/// WASI imports of another patch version.
fn link_translator(engine: &Component) -> Result<InstancePre<TranslatorState>> {
    let mut linker = Linker::new(engine.engine());
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    let component_type = engine.component_type();
    for (name, import) in component_type.imports(engine.engine()).filter(|(name, _)| name.starts_with("tapgate:")) {
        let ComponentItem::ComponentInstance(interface) = import.ty else { continue };
        let mut stubs = linker.instance(name)?;
        for (name, export) in interface.exports(engine.engine()) {
            match export.ty {
                ComponentItem::ComponentFunc(_) => stubs.func_new(name, |_, _, _, _| bail!("no case is running"))?,
                // It is an alias of the resource that WASI defines.
                ComponentItem::Resource(_) if name == "pollable" => {}
                ComponentItem::Resource(_) => stubs.resource(name, ResourceType::host::<()>(), |_, _| Ok(()))?,
                _ => {}
            }
        }
    }
    linker.instantiate_pre(engine)
}

/// Translation never waits for I/O, so it needs no async runtime and can run on any thread. It can still
/// yield, because importing `selectors` polls with a zero timeout.
fn poll_to_completion<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    let mut future = pin!(future);
    for _ in 0..MAX_POLLS {
        if let Poll::Ready(result) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
    bail!("the engine blocked")
}
