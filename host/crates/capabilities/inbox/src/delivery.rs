//! A webhook that the listener accepted.

use serde::{Deserialize, Serialize};
use tapgate_capability::{MemoryReservation, OperationOutput};
use tapgate_http_client::Message;
use tapgate_redaction::Redactor;

#[derive(Serialize, Deserialize)]
pub struct Delivery {
    pub(crate) method: String,
    /// The path and query after the inbox's URL.
    pub(crate) path: String,
    pub(crate) message: Message,
}

impl OperationOutput for Delivery {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.method.replace_secrets(redactor);
        self.path.replace_secrets(redactor);
        self.message.replace_secrets(redactor);
    }

    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        self.message.get_retained_memory()
    }
}
