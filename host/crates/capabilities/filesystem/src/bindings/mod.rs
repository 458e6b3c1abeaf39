//! Defines the `files` interface, and replaces wasmtime's filesystem and environment.

mod descriptor;
mod files;
mod streams;
mod wasi;

use tapgate_sandbox::{GuestState, HostBindings};
use wasmtime::component::Linker;

use crate::capability::FilesystemCapability;
use crate::environment::list_environment;

impl HostBindings for FilesystemCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        files::add_to_linker(linker)?;
        linker.allow_shadowing(true);
        descriptor::add_to_linker(linker)?;
        linker.instance("wasi:cli/environment@0.2.12")?.func_wrap_async("get-environment", |store, (): ()| {
            let case = store.data().case.clone();
            Box::new(async move { Ok((list_environment(&case).await?,)) })
        })?;
        linker.allow_shadowing(false);
        Ok(())
    }
}
