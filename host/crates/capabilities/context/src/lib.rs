//! The `context` interface: a case's parameters, placeholders, files and identifiers. Also the `timers` interface.

mod operations;
mod timers;

use tapgate_capability::{Capability, ReadFixture, ReadOutputFile, WriteOutputFile};
use tapgate_config::text;
use tapgate_diagnostics::HostCallError;
use tapgate_sandbox::{GuestState, GuestTermination, HostBindings, HostResult};
use wasmtime::component::{HasSelf, Linker};

use self::operations::{GetParameter, GetPlaceholder};
use self::tapgate::scenario::context;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/context@0.1.1;",
    imports: { default: async | trappable },
    with: { "tapgate:scenario/types": tapgate_sandbox::types },
});

const UNIQUE_SUFFIX_BYTES: usize = 5;

pub struct ContextCapability;

impl Capability for ContextCapability {}

impl HostBindings for ContextCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        context::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
        timers::add_to_linker(linker)
    }
}

impl context::Host for GuestState {
    async fn param(&mut self, name: String) -> wasmtime::Result<Option<String>> {
        Ok(self.case.execute_operation(&(), GetParameter { name }).await?)
    }

    async fn secret(&mut self, name: String) -> HostResult<String> {
        let result = self.case.execute_operation(&(), GetPlaceholder { name }).await;
        self.to_host_result(result)
    }

    async fn fixture(&mut self, path: String) -> HostResult<Vec<u8>> {
        let result = self.case.execute_operation(&(), ReadFixture { path: &path }).await;
        self.to_host_result(result)
    }

    async fn fixture_text(&mut self, path: String) -> HostResult<String> {
        let result = self.case.execute_operation(&(), ReadFixture { path: &path }).await;
        self.to_host_result(result.and_then(|bytes| match text::read_utf8(&bytes[..], u64::MAX) {
            Ok(contents) => Ok(text::normalize_text(&contents)),
            Err(error) => {
                Err(HostCallError::invalid(format_args!("cannot read the fixture {path} as text: {error}")).into())
            }
        }))
    }

    async fn read_out(&mut self, path: String) -> HostResult<Vec<u8>> {
        let result = self.case.execute_operation(&(), ReadOutputFile { path: &path }).await;
        self.to_host_result(result)
    }

    async fn write_out(&mut self, path: String, contents: Vec<u8>) -> HostResult<()> {
        let result = self.case.execute_operation(&(), WriteOutputFile { path: &path, contents: &contents }).await;
        self.to_host_result(result)
    }

    async fn skip(&mut self, reason: String) -> wasmtime::Result<()> {
        Err(GuestTermination::Skip(reason).into())
    }

    async fn variant_name(&mut self) -> wasmtime::Result<Option<String>> {
        Ok(self.case.case.variant.clone())
    }

    async fn reference(&mut self) -> wasmtime::Result<String> {
        Ok(self.case.case.reference.clone())
    }

    async fn run_id(&mut self) -> wasmtime::Result<String> {
        Ok(self.case.run.id.clone())
    }

    async fn unique(&mut self, prefix: String) -> wasmtime::Result<String> {
        Ok(format!("{prefix}-{}", self.case.random.generate_hex(UNIQUE_SUFFIX_BYTES)))
    }
}
