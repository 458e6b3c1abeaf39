//! The `app` grant.

use std::fmt;

use crate::capability_policy::CapabilityPolicy;
use crate::decision::AccessResult;
use crate::grants::{AccessRequest, Grants};
use crate::lane_entry::{Comparison, LaneEntry};

const KEY: &str = "app";

/// Calls the adapter capability with this name.
#[derive(Debug, Clone, Copy)]
pub struct AppAccess<'a>(pub &'a str);

impl fmt::Display for AppAccess<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "call the adapter's `{}`", self.0)
    }
}

impl AccessRequest for AppAccess<'_> {
    fn get_capability_name(&self) -> &'static str {
        KEY
    }

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        grants.require_name(KEY, &grants.lane().app, self.0)
    }
}

pub(super) struct AppPolicy;

impl CapabilityPolicy for AppPolicy {
    fn list_rules(&self, grants: &Grants) -> Vec<String> {
        grants.list_element_rules(KEY, &grants.lane().app)
    }

    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>> {
        LaneEntry::from_list(KEY, &grants.lane().app, Comparison::Exact)
    }
}
