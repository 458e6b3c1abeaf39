//! A scenario's client for one server: a base URL, default headers and cookies.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use tapgate_capability::{Authorizer, Operation, OperationError, OperationPermit};
use tapgate_diagnostics::HostCallError;
use url::Url;

use crate::destination::Destination;
use crate::pool::ConnectionPool;
use crate::session::ClientSession;

#[derive(Default)]
pub struct Client {
    pub(crate) default_headers: Vec<(String, String)>,
    pub(crate) session: Arc<ClientSession>,
}

impl Client {
    pub fn with_base_url(base_url: Url) -> Self {
        Self { default_headers: Vec::new(), session: Arc::new(ClientSession::new(base_url, None)) }
    }

    /// Creates a client for one of the case's own containers, which `socket_path` relays to.
    pub fn with_relay_socket(base_url: Url, socket_path: PathBuf) -> Self {
        let relay_pool = ConnectionPool::new(Destination::Relay(socket_path));
        Self { default_headers: Vec::new(), session: Arc::new(ClientSession::new(base_url, Some(relay_pool))) }
    }

    pub fn set_header(&mut self, name: String, value: String) {
        self.default_headers.retain(|(existing_name, _)| !existing_name.eq_ignore_ascii_case(&name));
        self.default_headers.push((name, value));
    }
}

/// Returns a client's base URL. It comes from the environment of the run, and can contain a secret.
#[derive(Serialize)]
pub struct GetBaseUrl;

impl Operation for GetBaseUrl {
    const NAME: &'static str = "http.base-url";
    type Driver = Client;
    type Output = String;

    fn authorize_io(&self, _: &Client, _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        Ok(())
    }

    async fn perform_io(self, client: &Client, _: &OperationPermit<'_>) -> Result<String, OperationError> {
        Ok(client.session.get_base_url().into())
    }
}
