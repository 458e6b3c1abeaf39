//! The values behind a scenario's `client` and `response` handles, which several capabilities share.

use std::sync::Arc;

use tapgate_capability::{
    ApplicationError, ApplicationErrorKind, DeferredFailure, FormatExchange, MemoryReservation, RunContext, Tracked,
};

use crate::client::Client;
use crate::missing_value::MissingValue;
use crate::response::Response;

pub struct ClientHandle {
    pub client: Client,
    pub reservation: MemoryReservation,
    /// The names of the headers that contain a missing value, each with that value.
    pub invalid_headers: Vec<(String, MissingValue)>,
}

impl From<Client> for ClientHandle {
    fn from(client: Client) -> Self {
        Self { client, reservation: MemoryReservation::default(), invalid_headers: Vec::new() }
    }
}

pub type ResponseHandle = Tracked<Arc<Response>>;

impl Response {
    /// Returns the failure of a 5xx response, which reading its status dismisses.
    pub fn to_deferred_failure(&self, run: &RunContext) -> Option<DeferredFailure> {
        self.status.is_server_error().then(|| DeferredFailure::Application(self.to_application_error(run)))
    }

    /// Describes this 5xx response, for the case that the scenario never reads its status.
    fn to_application_error(&self, run: &RunContext) -> ApplicationError {
        let status = self.status.as_u16();
        let remedy = if self.request.is_passthrough {
            "assert that status".into()
        } else {
            format!("check it: check.status(response, {status})")
        };
        ApplicationError {
            source: "http",
            kind: ApplicationErrorKind::ServerError {
                method: self.request.method.to_string(),
                url: self.request.url.to_string(),
                status,
            },
            explanation: format!(
                "the scenario never read the status of this response\n\
                 if {status} is expected, {remedy}"
            ),
            exchange: Some(Box::new(self.format_exchange(run))),
        }
    }
}
