//! The `judge` grant.

use std::fmt;

use tapgate_config::{KeyPath, Lane, Registry, ValidationErrors};

use crate::capability_policy::CapabilityPolicy;
use crate::decision::AccessResult;
use crate::grants::{AccessRequest, Grants};
use crate::lane_entry::LaneEntry;

const KEY: &str = "judge";

/// Sends text to the model under `[judge]`.
#[derive(Debug, Clone, Copy)]
pub struct JudgeAccess;

impl fmt::Display for JudgeAccess {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("ask the judge")
    }
}

impl AccessRequest for JudgeAccess {
    fn get_capability_name(&self) -> &'static str {
        KEY
    }

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        grants.require_switch(KEY, grants.lane().judge)
    }
}

pub(super) struct JudgePolicy;

impl CapabilityPolicy for JudgePolicy {
    fn validate_grant(&self, lane: &Lane, registry: &Registry, lane_path: &KeyPath, errors: &mut ValidationErrors) {
        if lane.judge && registry.judge.is_none() {
            errors.add_missing_key(lane_path.join_key(KEY), "there is no judge", "add a [judge] table");
        }
    }

    fn list_rules(&self, grants: &Grants) -> Vec<String> {
        grants.list_switch_rules(KEY, grants.lane().judge)
    }

    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>> {
        let entry = LaneEntry::from_switch(KEY, grants.lane().judge);
        Vec::from_iter(entry.map(|entry| entry.with_note("sends any text to the endpoint under [judge]")))
    }
}
