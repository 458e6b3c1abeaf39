//! The `app` interface: calls to the application's adapter.

use std::sync::Arc;

use serde::Serialize;
use tapgate_application::Adapter;
use tapgate_capability::{
    Authorizer, Capability, CaseCapability, CaseContext, Operation, OperationError, OperationPermit,
};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_policy::AppAccess;
use tapgate_sandbox::{GuestState, HostBindings, HostResult};
use wasmtime::component::{HasSelf, Linker};

use self::tapgate::scenario::app;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/app@0.1.1;",
    imports: { default: async | trappable },
    with: { "tapgate:scenario/types": tapgate_sandbox::types },
});

pub struct AppCapability(Arc<AdapterDriver>);

struct AdapterDriver {
    adapter: Option<Arc<Adapter>>,
}

impl AppCapability {
    pub fn new(adapter: Option<Arc<Adapter>>) -> Self {
        Self(Arc::new(AdapterDriver { adapter }))
    }
}

impl Capability for AppCapability {
    fn start_case(&self, _: &Arc<CaseContext>) -> Option<Arc<dyn CaseCapability>> {
        Some(self.0.clone())
    }
}

impl CaseCapability for AdapterDriver {}

impl HostBindings for AppCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        app::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

impl app::Host for GuestState {
    async fn call(&mut self, capability: String, input: String) -> HostResult<String> {
        let driver = self.capabilities.get_state::<AdapterDriver>();
        let result = self.case.execute_operation(&*driver, CallAdapter { capability, input }).await;
        self.to_host_result(result)
    }
}

#[derive(Serialize)]
struct CallAdapter {
    capability: String,
    /// JSON text.
    input: String,
}

impl Operation for CallAdapter {
    const NAME: &'static str = "app.call";
    const IS_EXTERNAL: bool = true;
    type Driver = AdapterDriver;
    type Output = String;

    fn authorize_io(&self, _: &AdapterDriver, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(AppAccess(&self.capability))?;
        authorizer.case().reject_placeholders(self.input.as_bytes(), "in an adapter call")
    }

    async fn perform_io(self, driver: &AdapterDriver, permit: &OperationPermit<'_>) -> Result<String, OperationError> {
        let adapter = driver.adapter.as_ref();
        let adapter =
            adapter.ok_or_else(|| HostErrorCode::NotFound.with_message("the registry's [app] names no adapter"))?;
        let input = serde_json::from_str(&self.input)
            .map_err(|error| HostCallError::invalid(format_args!("the input is not JSON: {error}")))?;
        Ok(adapter.call_capability(&self.capability, input, &permit.case().case.reference).await?.to_string())
    }
}
