//! One case's inbox, and its operations.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tapgate_capability::{Authorizer, CaseContext, Operation, OperationError, OperationPermit};
use tapgate_config::Interval;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_policy::InboxAccess;
use tokio::sync::{Mutex, OnceCell};

use crate::delivery::Delivery;
use crate::server::{DeliveryQueue, InboxServer};

const TOKEN_BYTES: usize = 16;

pub(crate) struct CaseInbox {
    server: Arc<InboxServer>,
    case: Arc<CaseContext>,
    url: OnceCell<String>,
    queue: Mutex<Option<DeliveryQueue>>,
}

impl CaseInbox {
    pub fn new(server: Arc<InboxServer>, case: Arc<CaseContext>) -> Self {
        Self { server, case, url: OnceCell::new(), queue: Mutex::default() }
    }

    /// Opens the inbox if necessary, and returns its URL.
    pub async fn ensure_open(&self) -> Result<&str, OperationError> {
        let open_inbox =
            || self.case.execute_operation(self, OpenInbox { token: self.case.random.generate_hex(TOKEN_BYTES) });
        Ok(self.url.get_or_try_init(open_inbox).await?)
    }

    pub async fn receive_delivery(&self, timeout_ms: u64) -> Result<Delivery, OperationError> {
        self.ensure_open().await?;
        self.case.execute_operation(self, ReceiveWebhook { timeout_ms }).await
    }

    pub async fn close_queue(&self) {
        self.queue.lock().await.take();
    }
}

/// Returns the inbox's URL.
#[derive(Serialize)]
struct OpenInbox {
    token: String,
}

impl Operation for OpenInbox {
    const NAME: &'static str = "inbox.open";
    const IS_EXTERNAL: bool = true;
    type Driver = CaseInbox;
    type Output = String;

    fn authorize_io(&self, _: &CaseInbox, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(InboxAccess)
    }

    async fn perform_io(self, inbox: &CaseInbox, permit: &OperationPermit<'_>) -> Result<String, OperationError> {
        let url = format!("{}/{}", inbox.server.ensure_listening(permit).await?, self.token);
        *inbox.queue.lock().await = Some(inbox.server.create_queue(self.token, inbox.case.clone()));
        Ok(url)
    }
}

#[derive(Serialize)]
struct ReceiveWebhook {
    timeout_ms: u64,
}

impl Operation for ReceiveWebhook {
    const NAME: &'static str = "inbox.receive";
    const IS_EXTERNAL: bool = true;
    type Driver = CaseInbox;
    type Output = Delivery;

    /// It needs no grant of its own, because only an authorized `OpenInbox` creates the queue that it reads.
    fn authorize_io(&self, _: &CaseInbox, _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        Ok(())
    }

    async fn perform_io(self, inbox: &CaseInbox, _: &OperationPermit<'_>) -> Result<Delivery, OperationError> {
        let timeout = Duration::from_millis(self.timeout_ms);
        let next_delivery = async { inbox.queue.lock().await.as_mut()?.receiver.recv().await };
        tokio::time::timeout(timeout, next_delivery).await.ok().flatten().ok_or_else(|| {
            HostErrorCode::Timeout.with_message(format_args!("no webhook arrived within {}", Interval(timeout))).into()
        })
    }
}
