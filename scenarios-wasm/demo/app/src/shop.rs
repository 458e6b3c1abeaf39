//! What the shop knows. It is all in memory.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::log::Log;

/// Orders that one tenant may have at a time.
pub const QUOTA: usize = 5;

pub struct Shop {
    pub admin_token: String,
    pub log: Log,
    pub ledger_is_broken: bool,
    pub http: reqwest::Client,
    pub tenants: Mutex<BTreeMap<String, Tenant>>,
}

#[derive(Default)]
pub struct Tenant {
    /// None once it is revoked.
    pub token: Option<String>,
    pub sessions: HashSet<String>,
    pub suspended: bool,
    pub orders: BTreeMap<u64, Order>,
    /// The order that each idempotency key made.
    pub placed: HashMap<String, u64>,
    pub webhook: Option<Webhook>,
}

#[derive(Clone, Serialize)]
pub struct Order {
    pub id: u64,
    pub title: String,
    pub status: Status,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Open,
    Packing,
    Shipped,
}

#[derive(Clone, Deserialize)]
pub struct Webhook {
    pub url: url::Url,
    pub secret: String,
}

impl Order {
    pub fn new(title: String) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self { id: NEXT.fetch_add(1, Ordering::Relaxed), title, status: Status::Open }
    }
}

pub fn new_token() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}
