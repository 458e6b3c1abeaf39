//! The connection pools of a run, and the host's own requests.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Method};
use http_body_util::{BodyExt, Limited};
use parking_lot::RwLock;
use tapgate_config::Suite;
use tapgate_net::{ConnectionPermit, RouteError};
use tapgate_policy::{AddressScope, ConnectionOptions};
use url::{Position, Url};

use crate::destination::{Destination, OutgoingRequest};
use crate::error::ProbeError;
use crate::pool::ConnectionPool;
use crate::request_id::add_request_id;

const PROBE_BODY_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_PROBE_BODY_BYTES: usize = 1 << 20;

pub struct Transport {
    suite: Arc<Suite>,
    pools_by_origin: RwLock<HashMap<String, Vec<PoolEntry>>>,
}

/// A pool with the thread and the settings that it serves.
struct PoolEntry {
    /// A socket wakes the thread that opened it, so sharing one would add a thread switch to each request.
    thread_id: ThreadId,
    surface_name: Option<String>,
    options: Option<ConnectionOptions>,
    address_scope: AddressScope,
    pool: Arc<ConnectionPool>,
}

impl Transport {
    pub fn new(suite: Arc<Suite>) -> Self {
        Self { suite, pools_by_origin: RwLock::default() }
    }

    /// Sends a GET of the host's own, such as a health check, to a declared surface. Returns the status.
    pub async fn probe_status(&self, surface_name: &str, url: &Url, request_id: &str) -> Result<u16, ProbeError> {
        let permit = ConnectionPermit::from_surface(&self.suite, surface_name);
        let pool = self.get_pool(&permit, url).map_err(ProbeError::Route)?;
        let mut headers = HeaderMap::new();
        add_request_id(&mut headers, request_id);
        let request = OutgoingRequest { method: &Method::GET, url, headers, body: Bytes::new() };
        let (head, body) = pool.send_request(&permit, request, || {}).await.map_err(ProbeError::Send)?.into_parts();
        // Some servers log a broken pipe if the connection closes before the body is written.
        let _ = tokio::time::timeout(PROBE_BODY_TIMEOUT, Limited::new(body, MAX_PROBE_BODY_BYTES).collect()).await;
        Ok(head.status.as_u16())
    }

    /// Returns the pool that connects to the origin of `url`, and to no other, with the settings of `permit`.
    pub fn get_pool(&self, permit: &ConnectionPermit<'_>, url: &Url) -> Result<Arc<ConnectionPool>, RouteError> {
        let origin = &url[..Position::AfterPort];
        let thread_id = thread::current().id();
        let is_match = |entry: &&PoolEntry| {
            entry.thread_id == thread_id
                && entry.surface_name.as_deref() == permit.surface_name()
                && entry.options.as_ref() == permit.options()
                && entry.address_scope == permit.address_scope()
        };
        if let Some(entry) = self.pools_by_origin.read().get(origin).and_then(|entries| entries.iter().find(is_match)) {
            return Ok(entry.pool.clone());
        }
        let pool = ConnectionPool::new(Destination::from_origin(permit, url)?);
        self.pools_by_origin.write().entry(origin.into()).or_default().push(PoolEntry {
            thread_id,
            surface_name: permit.surface_name().map(Into::into),
            options: permit.options().cloned(),
            address_scope: permit.address_scope(),
            pool: pool.clone(),
        });
        Ok(pool)
    }
}
