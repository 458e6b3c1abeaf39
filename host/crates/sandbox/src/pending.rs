//! An operation that a guest starts and awaits later, through a `wasi:io` pollable.

use async_trait::async_trait;
use tapgate_capability::OperationError;
use tapgate_diagnostics::HostErrorCode;
use tokio_util::task::AbortOnDropHandle;
use wasmtime_wasi::p2::Pollable;

/// It makes progress while the guest runs or waits for something else. Dropping it cancels the operation.
pub struct PendingOperation<T> {
    state: PendingState<T>,
}

enum PendingState<T> {
    Running(AbortOnDropHandle<Result<T, OperationError>>),
    Finished(Result<T, OperationError>),
}

impl<T: Send + 'static> PendingOperation<T> {
    /// Starts `future`, which executes one or more operations, on the case's runtime.
    pub fn start_future(future: impl Future<Output = Result<T, OperationError>> + Send + 'static) -> Self {
        Self { state: PendingState::Running(AbortOnDropHandle::new(tokio::spawn(future))) }
    }

    pub async fn wait_for_result(mut self) -> Result<T, OperationError> {
        self.ready().await;
        let PendingState::Finished(result) = self.state else { unreachable!("`ready` stores the result") };
        result
    }
}

#[async_trait]
impl<T: Send + 'static> Pollable for PendingOperation<T> {
    async fn ready(&mut self) {
        if let PendingState::Running(task) = &mut self.state {
            let result = task.await.unwrap_or_else(|error| Err(HostErrorCode::Failed.with_message(error).into()));
            self.state = PendingState::Finished(result);
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn operations_overlap_while_only_one_is_polled() {
        let (sender, receiver) = oneshot::channel();
        let mut receiving = PendingOperation::start_future(async { Ok(receiver.await.unwrap()) });
        let _sending = PendingOperation::start_future(async { Ok(sender.send(7).is_ok()) });
        receiving.ready().await;
        receiving.ready().await;
        assert_eq!(receiving.wait_for_result().await, Ok(7));
    }

    #[tokio::test]
    async fn dropping_the_handle_cancels_the_operation() {
        let (sender, receiver) = oneshot::channel::<()>();
        drop(PendingOperation::<()>::start_future(async move {
            let _sender = sender;
            std::future::pending().await
        }));
        assert!(receiver.await.is_err());
    }
}
