//! The wasmtime engine, which compiles and links guests.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use tapgate_config::{Roots, directories, text};
use tapgate_diagnostics::{CommandError, Diagnostic};
use wasmtime::Engine;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};

use crate::bindings::types;
use crate::cache::ComponentCache;
use crate::engine_config::create_compiler_config;
use crate::imports::list_imports;
use crate::state::GuestState;
use crate::{error_codes, pool, wasi};

const WIT_PACKAGE: &str = "tapgate:scenario";
/// Components that were built against any of these versions link. The last is the current one.
const WIT_VERSIONS: &[&str] = &["0.1.0", "0.1.1"];

/// The interval at which a busy guest yields to other cases and to its timeout.
const EPOCH_INTERVAL: Duration = Duration::from_millis(10);

pub type LinkFunction = fn(&mut Linker<GuestState>) -> wasmtime::Result<()>;

type ScriptEngineSlot = OnceLock<Result<InstancePre<GuestState>, CommandError>>;

pub struct Sandbox {
    engine: Engine,
    linker: Linker<GuestState>,
    cache: ComponentCache,
    script_engines: Mutex<HashMap<&'static str, Arc<ScriptEngineSlot>>>,
}

impl Sandbox {
    /// `max_instance_count` bounds the guests that run or load at once. `link_capabilities` defines their imports.
    pub fn new(
        roots: &Roots,
        max_instance_count: usize,
        link_capabilities: LinkFunction,
    ) -> Result<Self, CommandError> {
        let convert_error = |error: wasmtime::Error| {
            let message = format!("cannot start the WebAssembly runtime: {error:#}");
            CommandError::unverified(Diagnostic::new(error_codes::RUNTIME_UNAVAILABLE, message))
        };
        let cache_directory = directories::create_cache_directory("compiled")?;
        if roots.contains(&cache_directory.canonicalize().map_err(|error| convert_error(error.into()))?) {
            let message = format!(
                "the compilation cache {} is under `roots`, where a scenario's author could put native code in it",
                cache_directory.display()
            );
            let help = "set TAPGATE_CACHE_DIR to a directory outside the suite";
            return Err(CommandError::usage(Diagnostic::new(error_codes::CACHE_IN_ROOTS, message).with_help(help)));
        }
        let mut config = create_compiler_config();
        // Interpreters recurse deeply, and host calls use the remainder of the same stack.
        config.max_wasm_stack(4 << 20).async_stack_size(12 << 20);
        let engine = pool::create_engine(config, max_instance_count).map_err(convert_error)?;
        let mut linker = Linker::new(&engine);
        wasi::add_to_linker(&mut linker).map_err(convert_error)?;
        types::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state).map_err(convert_error)?;
        link_capabilities(&mut linker).map_err(convert_error)?;

        let weak_engine = engine.weak();
        std::thread::spawn(move || {
            while weak_engine.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                std::thread::sleep(EPOCH_INTERVAL);
            }
        });
        let cache = ComponentCache::new(cache_directory, &engine);
        Ok(Self { engine, linker, cache, script_engines: Mutex::default() })
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Compiles a scenario's own component, or finds it in the cache, and resolves its imports.
    pub fn link_component(&self, wasm: &[u8]) -> Result<InstancePre<GuestState>, Diagnostic> {
        // The parser describes a file of the wrong kind better than the compiler does.
        let compile = || self.compile_component(wasm).map_err(|error| list_imports(wasm).err().unwrap_or(error));
        let component = self.cache.get_or_compile(&text::compute_sha256_hex(wasm), compile)?;
        self.linker.instantiate_pre(&component).map_err(|error| describe_link_error(wasm, &error))
    }

    /// Loads and links the engine of the language `name`, once. `compute_cache_key` must return a new key
    /// whenever `compile` would produce a different component. `link_private` defines the imports that
    /// only this engine may use.
    pub fn load_script_engine(
        &self,
        name: &'static str,
        compute_cache_key: impl FnOnce() -> String,
        compile: impl FnOnce() -> Result<Component, CommandError>,
        link_private: LinkFunction,
    ) -> Result<InstancePre<GuestState>, CommandError> {
        let slot = self.script_engines.lock().entry(name).or_default().clone();
        let load = || {
            let component = self.cache.get_or_compile(&compute_cache_key(), compile)?;
            let mut linker = self.linker.clone();
            link_private(&mut linker).and_then(|()| linker.instantiate_pre(&component)).map_err(|error| {
                let message = format!("cannot link the {name} engine: {error:#}");
                CommandError::unverified(Diagnostic::new(error_codes::RUNTIME_UNAVAILABLE, message))
            })
        };
        slot.get_or_init(load).clone()
    }

    pub fn compile_component(&self, wasm: &[u8]) -> Result<Component, Diagnostic> {
        Component::from_binary(&self.engine, wasm).map_err(|error| {
            Diagnostic::new(error_codes::COMPONENT_INVALID, format_args!("the component does not compile: {error:#}"))
        })
    }
}

fn describe_link_error(wasm: &[u8], error: &wasmtime::Error) -> Diagnostic {
    let imports = list_imports(wasm).unwrap_or_default();
    let package_imports = imports.iter().filter(|name| name.starts_with(WIT_PACKAGE));
    let mut versions = package_imports.filter_map(|name| Some(name.split_once('@')?.1));
    match versions.find(|version| !WIT_VERSIONS.contains(version)) {
        Some(version) => {
            let current_version = WIT_VERSIONS[WIT_VERSIONS.len() - 1];
            let message = format!(
                "the component was built for {WIT_PACKAGE}@{version}, and this tapgate offers {current_version} ({error:#})"
            );
            Diagnostic::new(error_codes::COMPONENT_VERSION, message)
                .with_help("upgrade tapgate, or build the scenario against this version")
        }
        None => {
            let message = format!("the component has an import that the sandbox does not offer: {error:#}");
            Diagnostic::new(error_codes::COMPONENT_IMPORT, message)
                .with_help(format_args!("import only {WIT_PACKAGE} and WASI 0.2"))
        }
    }
}
