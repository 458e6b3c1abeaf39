//! The `inbox` grant.

use std::fmt;

use crate::capability_policy::CapabilityPolicy;
use crate::decision::AccessResult;
use crate::grants::{AccessRequest, Grants};
use crate::lane_entry::LaneEntry;

const KEY: &str = "inbox";

/// Opens an inbox for webhooks.
#[derive(Debug, Clone, Copy)]
pub struct InboxAccess;

impl fmt::Display for InboxAccess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("receive webhooks")
    }
}

impl AccessRequest for InboxAccess {
    fn get_capability_name(&self) -> &'static str {
        KEY
    }

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        grants.require_switch(KEY, grants.lane().inbox)
    }
}

pub(super) struct InboxPolicy;

impl CapabilityPolicy for InboxPolicy {
    fn list_rules(&self, grants: &Grants) -> Vec<String> {
        grants.list_switch_rules(KEY, grants.lane().inbox)
    }

    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>> {
        Vec::from_iter(LaneEntry::from_switch(KEY, grants.lane().inbox))
    }
}
