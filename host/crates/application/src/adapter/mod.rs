//! The adapter: a subprocess that implements everything that is specific to the application.

mod error;
mod message;
mod rpc_client;

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tapgate_diagnostics::{CommandError, Diagnostic, HostCallError, HostErrorCode};
use tapgate_policy::SurfaceUrls;

use self::error::AdapterError;
pub(crate) use self::rpc_client::RpcClient;
use crate::error_codes;

/// The result of the adapter's `describe` method.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(expecting = "an object")]
pub struct AdapterDescription {
    pub capabilities: Vec<String>,
    /// Maps each excluded scenario's id to the reason.
    #[serde(default)]
    pub excluded: IndexMap<String, String>,
}

#[derive(Serialize)]
struct CallParams<'a> {
    capability: &'a str,
    /// It stays unparsed, because a parsed tree could take fifty times the memory of the guest's text.
    input: &'a RawValue,
    reference: &'a str,
}

pub struct Adapter {
    client: Arc<RpcClient>,
    description: AdapterDescription,
    lease_expiry_time: Timestamp,
}

impl Adapter {
    /// Calls `describe` and validates its result.
    pub(crate) async fn perform_handshake(
        client: Arc<RpcClient>,
        surfaces: &SurfaceUrls,
        lease_expiry_time: Timestamp,
    ) -> Result<Self, CommandError> {
        // The URLs have no trailing slash, so that the adapter can append a path.
        let urls: IndexMap<_, _> =
            surfaces.iter().map(|(name, url)| (name, url.as_str().trim_end_matches('/'))).collect();
        let params = json!({ "surfaces": urls });
        let response = tokio::select! {
            biased;
            response = client.call_method("describe", &params, "describe", "") => response,
            error = client.wait_for_fatal_error() => return Err(error),
        };
        client.check_errors().await?;
        let result = response
            .map_err(|error| CommandError::unverified(Diagnostic::new(error_codes::ADAPTER_DESCRIBE_FAILED, error)))?;
        let description = parse_description(result).map_err(|error| client.create_command_error(&error))?;
        Ok(Self { client, description, lease_expiry_time })
    }

    pub fn description(&self) -> &AdapterDescription {
        &self.description
    }

    /// Deletes the data that an earlier run of the case left behind.
    pub async fn run_preclean(&self, reference: &str) -> Result<(), HostCallError> {
        self.call_method("preclean", json!({ "reference": reference }), "preclean", reference).await.map(drop)
    }

    /// It never returns if the adapter has exited. That ends the run, and is not the scenario's failure.
    pub async fn call_capability(
        &self,
        capability: &str,
        input: &RawValue,
        reference: &str,
    ) -> Result<Value, HostCallError> {
        match self.call_method("call", CallParams { capability, input, reference }, capability, reference).await {
            Err(HostCallError { code: HostErrorCode::Unreachable, .. }) => std::future::pending().await,
            result => result,
        }
    }

    /// First waits for the pending calls of `reference`, including those whose callers were cancelled.
    pub async fn run_teardown(&self, reference: &str) -> Result<(), HostCallError> {
        self.client.wait_for_pending_calls(reference).await;
        self.call_method("teardown", json!({ "reference": reference }), "teardown", reference).await.map(drop)
    }

    async fn call_method(
        &self,
        method: &str,
        params: impl Serialize,
        label: &str,
        reference: &str,
    ) -> Result<Value, HostCallError> {
        // After the machine was suspended for long, another run may be using the same reference.
        if Timestamp::now() >= self.lease_expiry_time {
            let message = format!("`{label}` was not sent: the lease on the stack has expired");
            return Err(HostErrorCode::Failed.with_message(message));
        }
        self.client.call_method(method, params, label, reference).await
    }
}

fn parse_description(result: Value) -> Result<AdapterDescription, AdapterError> {
    let description: AdapterDescription = serde_json::from_value(result)
        .map_err(|error| AdapterError::InvalidDescription { reason: error.to_string() })?;
    match description.excluded.iter().find(|(_, reason)| reason.trim().is_empty()) {
        Some((id, _)) => Err(AdapterError::MissingExclusionReason { scenario_id: id.clone() }),
        None => Ok(description),
    }
}
