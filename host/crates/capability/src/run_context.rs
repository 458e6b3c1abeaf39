//! The state that the cases of one run share.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use tapgate_config::Suite;
use tapgate_events::EventSender;
use tapgate_policy::Allowlist;
use tapgate_redaction::Redactor;

use crate::secrets::Secrets;

pub struct RunContext {
    /// 16 hexadecimal digits.
    pub id: String,
    pub suite: Arc<Suite>,
    /// The run directory.
    pub directory: PathBuf,
    pub secrets: Secrets,
    pub redactor: Arc<Redactor>,
    pub events: EventSender,
    pub allowlist: Allowlist,
    /// The requests sent to the application. If there is any, the gate expects a log to grow.
    pub request_count: AtomicU32,
}

impl RunContext {
    pub fn new(
        id: String,
        suite: Arc<Suite>,
        directory: PathBuf,
        secrets: Secrets,
        redactor: Arc<Redactor>,
        events: EventSender,
    ) -> Self {
        let allowlist = Allowlist::new(&suite.registry.gate);
        Self { id, suite, directory, secrets, redactor, events, allowlist, request_count: 0.into() }
    }
}
