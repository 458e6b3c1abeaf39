//! The trait that each file under `capabilities/` implements.

use tapgate_config::{KeyPath, Lane, Registry, ValidationErrors};

use crate::grants::Grants;
use crate::lane_entry::LaneEntry;

/// The meaning of one key of a lane, apart from the decisions, which its access type makes.
pub(crate) trait CapabilityPolicy {
    /// Adds the errors of the key to `errors`. The other methods are called only for a registry that has none.
    fn validate_grant(&self, _lane: &Lane, _registry: &Registry, _lane_path: &KeyPath, _errors: &mut ValidationErrors) {
    }

    /// Returns every rule that a permit of this capability can name, so that unused grants can be found.
    fn list_rules(&self, grants: &Grants) -> Vec<String>;

    /// Returns what the audit shows and compares for the key.
    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>>;

    /// Returns the surfaces that the key names. By default, they must be healthy before a case of the lane starts.
    fn list_surfaces<'a>(&self, _lane: &'a Lane) -> Vec<&'a String> {
        Vec::new()
    }
}
