//! The list of the grant keys of a lane, and the operations over all of them.

use tapgate_config::{KeyPath, Lane, Registry, ValidationErrors};

use crate::capability_policy::CapabilityPolicy;
use crate::grants::Grants;
use crate::lane_entry::{Comparison, LaneEntry};

/// For each `key: Policy`, declares and re-exports the module `key`, and adds its policy to `POLICIES`.
/// `cargo fmt` does not find modules that a macro declares, so `make lint` names these files explicitly.
macro_rules! declare_capabilities {
    ($($key:ident: $policy:ident,)*) => {
        $(
            mod $key;
            pub use self::$key::*;
        )*

        const POLICIES: &[&dyn CapabilityPolicy] = &[$(&self::$key::$policy),*];

        impl Grants {
            /// Returns what the audit shows and compares for the lane. Every surface must have a URL.
            pub fn list_audit_entries(&self) -> Vec<LaneEntry<'_>> {
                // The pattern has no `..`, so a key of `Lane` does not compile without a policy or an entry below.
                let Lane { description, skip_if_missing, timeout, memory, max_body, max_output, $($key: _),* } =
                    self.lane();
                let default = Lane::default();
                let mut entries = Vec::new();
                entries.extend(description.iter().map(|text| LaneEntry::new("description", text, Comparison::Ignored)));
                entries.extend(POLICIES.iter().flat_map(|policy| policy.list_audit_entries(self)));
                entries.extend(skip_if_missing.then(|| LaneEntry::new("skip_if_missing", true, Comparison::Noted)));
                entries.extend([
                    LaneEntry::from_limit("timeout", *timeout, default.timeout),
                    LaneEntry::from_limit("memory", *memory, default.memory),
                    LaneEntry::from_limit("max_body", *max_body, default.max_body),
                    LaneEntry::from_limit("max_output", *max_output, default.max_output),
                ]);
                entries
            }
        }
    };
}

// The audit shows the keys in this order.
declare_capabilities! {
    http: HttpPolicy,
    browser: BrowserPolicy,
    app: AppPolicy,
    secrets: SecretsPolicy,
    inbox: InboxPolicy,
    judge: JudgePolicy,
    docker: DockerPolicy,
}

impl Grants {
    /// Returns every rule that a permit of this lane can name, so that unused grants can be found.
    pub fn list_rules(&self) -> Vec<String> {
        POLICIES.iter().flat_map(|policy| policy.list_rules(self)).collect()
    }
}

/// Returns the surfaces that the grants of `lane` name. A name may repeat.
pub fn list_granted_surfaces(lane: &Lane) -> Vec<&String> {
    POLICIES.iter().flat_map(|policy| policy.list_surfaces(lane)).collect()
}

/// Validates the grant keys of `lane`. Pass it to `Suite::load` and `Suite::from_documents`.
pub fn validate_grants(lane: &Lane, registry: &Registry, lane_path: &KeyPath, errors: &mut ValidationErrors) {
    for policy in POLICIES {
        policy.validate_grant(lane, registry, lane_path, errors);
    }
}
