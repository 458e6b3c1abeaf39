//! The bound on the requests that one case has in progress.

use std::sync::Arc;

use tapgate_capability::{CaseContext, OperationError};
use tapgate_config::limits;
use tokio::sync::Semaphore;

use crate::redirects::send_request;
use crate::request::Request;
use crate::response::Response;
use crate::transport::Transport;

/// Sends requests in the order of their arrival, at most `MAX_CONCURRENT_OPERATIONS` at once.
pub struct RequestQueue {
    transport: Arc<Transport>,
    semaphore: Semaphore,
}

impl RequestQueue {
    pub fn new(transport: Arc<Transport>) -> Self {
        Self { transport, semaphore: Semaphore::new(limits::MAX_CONCURRENT_OPERATIONS) }
    }

    /// The request's timeout starts when it leaves the queue.
    pub async fn send_request(&self, case: &CaseContext, request: Request) -> Result<Response, OperationError> {
        let _permit = self.semaphore.acquire().await.expect("the semaphore is never closed");
        send_request(case, &self.transport, request).await
    }
}
