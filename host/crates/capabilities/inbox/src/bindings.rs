//! The WIT bindings of the `inbox` interface.

use tapgate_sandbox::{GuestState, HostBindings, HostResult};
use wasmtime::component::{HasSelf, Linker, Resource};

use self::generated::tapgate::scenario::inbox;
use crate::capability::InboxCapability;
use crate::delivery::Delivery;
use crate::operations::CaseInbox;

mod generated {
    wasmtime::component::bindgen!({
        path: "../../../../wit",
        interfaces: "import tapgate:scenario/inbox@0.1.1;",
        imports: {
            "tapgate:scenario/inbox.url": async | trappable,
            "tapgate:scenario/inbox.receive": async | trappable,
            default: trappable,
        },
        with: {
            "tapgate:scenario/types": tapgate_sandbox::types,
            "tapgate:scenario/inbox.delivery": crate::delivery::Delivery,
        },
    });
}

const DEFAULT_TIMEOUT_MS: u64 = 10_000;

impl HostBindings for InboxCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        inbox::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

impl inbox::Host for GuestState {
    async fn url(&mut self) -> HostResult<String> {
        let inbox = self.capabilities.get_state::<CaseInbox>();
        let result = inbox.ensure_open().await.map(str::to_owned);
        self.to_host_result(result)
    }

    async fn receive(&mut self, timeout_ms: Option<u64>) -> HostResult<Resource<Delivery>> {
        let inbox = self.capabilities.get_state::<CaseInbox>();
        let result = inbox.receive_delivery(timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS)).await;
        self.push_resource(result)
    }
}

impl inbox::HostDelivery for GuestState {
    fn method(&mut self, delivery: Resource<Delivery>) -> wasmtime::Result<String> {
        Ok(self.table.get(&delivery)?.method.clone())
    }

    fn path(&mut self, delivery: Resource<Delivery>) -> wasmtime::Result<String> {
        Ok(self.table.get(&delivery)?.path.clone())
    }

    fn header(&mut self, delivery: Resource<Delivery>, name: String) -> wasmtime::Result<Option<String>> {
        Ok(self.table.get(&delivery)?.message.get_header(&name))
    }

    fn text(&mut self, delivery: Resource<Delivery>) -> wasmtime::Result<String> {
        Ok(self.table.get(&delivery)?.message.decode_text().into())
    }

    fn bytes(&mut self, delivery: Resource<Delivery>) -> wasmtime::Result<Vec<u8>> {
        Ok(self.table.get(&delivery)?.message.body.to_vec())
    }

    fn drop(&mut self, delivery: Resource<Delivery>) -> wasmtime::Result<()> {
        self.drop_resource(delivery)
    }
}
