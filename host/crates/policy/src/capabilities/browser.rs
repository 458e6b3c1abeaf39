//! The `browser` grant.

use std::fmt;

use tapgate_config::{KeyPath, Lane, Registry, ValidationErrors};
use url::Url;

use crate::address::AddressScope;
use crate::capability_policy::CapabilityPolicy;
use crate::decision::{AccessResult, Permit};
use crate::grants::{AccessRequest, Grants};
use crate::lane_entry::{Comparison, LaneEntry};

const KEY: &str = "browser";

/// Loads this URL in a page.
#[derive(Debug, Clone, Copy)]
pub struct BrowserAccess<'a>(pub &'a Url);

impl fmt::Display for BrowserAccess<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "open {} in the browser", self.0)
    }
}

impl AccessRequest for BrowserAccess<'_> {
    fn get_capability_name(&self) -> &'static str {
        KEY
    }

    /// Compares origins only, because a scenario cannot know the paths of a page's assets.
    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        let has_same_origin =
            |name: &String| grants.surfaces().get(name).is_some_and(|base_url| base_url.origin() == self.0.origin());
        let granted_surfaces = &grants.lane().browser;
        if let Some(index) = granted_surfaces.iter().position(has_same_origin) {
            return Ok(Permit {
                rule: grants.format_element_key(KEY, index),
                surface: Some(granted_surfaces[index].clone()),
                connection: None,
                address_scope: AddressScope::Any,
            });
        }
        let remedy = match grants.surfaces().keys().find(|name| has_same_origin(name)) {
            Some(name) => format!("add browser = [{name:?}]"),
            None => "list a surface with this origin in `browser`".into(),
        };
        Err(grants.create_list_denial(KEY, granted_surfaces, format_args!("{remedy}")))
    }
}

pub(super) struct BrowserPolicy;

impl CapabilityPolicy for BrowserPolicy {
    fn validate_grant(&self, lane: &Lane, registry: &Registry, lane_path: &KeyPath, errors: &mut ValidationErrors) {
        errors.validate_references(lane_path.join_key(KEY), "surface", &lane.browser, &registry.surfaces);
    }

    fn list_rules(&self, grants: &Grants) -> Vec<String> {
        grants.list_element_rules(KEY, &grants.lane().browser)
    }

    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>> {
        LaneEntry::from_list(KEY, &grants.lane().browser, Comparison::Origin)
    }

    fn list_surfaces<'a>(&self, lane: &'a Lane) -> Vec<&'a String> {
        lane.browser.iter().collect()
    }
}
