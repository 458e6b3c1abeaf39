//! The evaluator of one lane, and the decisions that several capabilities share.

use std::fmt;
use std::sync::Arc;

use tapgate_config::{Lane, Registry, Suite};
use url::Url;

use crate::decision::{AccessResult, Denial, Permit};
use crate::endpoint::{Endpoint, SurfaceUrls};
use crate::http_grant::HttpGrant;

/// An action that a lane either grants or denies. Its `Display` text names the action in reports.
pub trait AccessRequest: fmt::Display {
    fn get_capability_name(&self) -> &'static str;

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult;
}

impl<A: AccessRequest + ?Sized> AccessRequest for &A {
    fn get_capability_name(&self) -> &'static str {
        (**self).get_capability_name()
    }

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        (**self).evaluate_grants(grants)
    }
}

/// The grants of one lane.
#[derive(Debug)]
pub struct Grants {
    suite: Arc<Suite>,
    lane_name: String,
    surfaces: Arc<SurfaceUrls>,
    /// Compiled once, because every request is matched against them.
    http: Vec<HttpGrant>,
}

impl Grants {
    /// Panics if the registry has no lane `lane_name`. A rule for a surface that is not in `surfaces` allows nothing.
    pub fn new(suite: Arc<Suite>, lane_name: &str, surfaces: Arc<SurfaceUrls>) -> Self {
        let rules = suite.registry.lanes[lane_name].http.iter().enumerate();
        let compile_rule =
            |(index, rule)| HttpGrant::compile_rule(format!("lanes.{lane_name}.http[{index}]"), rule, &surfaces);
        let http = rules.filter_map(compile_rule).collect();
        Self { suite, lane_name: lane_name.into(), surfaces, http }
    }

    pub fn lane(&self) -> &Lane {
        &self.suite.registry.lanes[&self.lane_name]
    }

    pub fn surfaces(&self) -> &SurfaceUrls {
        &self.surfaces
    }

    pub fn http(&self) -> &[HttpGrant] {
        &self.http
    }

    pub(crate) fn registry(&self) -> &Registry {
        &self.suite.registry
    }

    pub fn decide(&self, access: impl AccessRequest) -> AccessResult {
        access.evaluate_grants(self)
    }

    /// Returns `lanes.<lane>.<key>`.
    pub fn format_key(&self, key: &str) -> String {
        format!("lanes.{}.{key}", self.lane_name)
    }

    /// Returns `lanes.<lane>.<key>[<index>]`.
    pub(crate) fn format_element_key(&self, key: &str, index: usize) -> String {
        format!("{}[{index}]", self.format_key(key))
    }

    /// Returns the rule of each of the `elements` of the list at `key`.
    pub(crate) fn list_element_rules<T>(&self, key: &str, elements: &[T]) -> Vec<String> {
        (0..elements.len()).map(|index| self.format_element_key(key, index)).collect()
    }

    /// Returns the rule of the Boolean at `key`, if it is enabled.
    pub(crate) fn list_switch_rules(&self, key: &str, is_enabled: bool) -> Vec<String> {
        Vec::from_iter(is_enabled.then(|| self.format_key(key)))
    }

    /// Allows `name` if it is among `granted_names`, the list at `key`.
    pub(crate) fn require_name(&self, key: &str, granted_names: &[String], name: &str) -> AccessResult {
        match granted_names.iter().position(|granted_name| granted_name == name) {
            Some(index) => Ok(Permit::from_rule(self.format_element_key(key, index))),
            None => Err(self.create_list_denial(key, granted_names, format_args!("add {key} = [{name:?}]"))),
        }
    }

    /// Allows the access if the Boolean at `key` is enabled.
    pub(crate) fn require_switch(&self, key: &str, is_enabled: bool) -> AccessResult {
        if is_enabled {
            Ok(Permit::from_rule(self.format_key(key)))
        } else {
            Err(self.create_denial(key, format_args!("add {key} = true")))
        }
    }

    /// `remedy` says what to add to the lane's table.
    pub(crate) fn create_denial(&self, key: &str, remedy: fmt::Arguments<'_>) -> Denial {
        let lane = &self.lane_name;
        Denial {
            rule: self.format_key(key),
            reason: format!("the lane `{lane}` does not grant this; to allow it, under [lanes.{lane}] {remedy}"),
        }
    }

    /// Like `create_denial`, for a key whose value is the list `elements`.
    pub(crate) fn create_list_denial<T>(&self, key: &str, elements: &[T], remedy: fmt::Arguments<'_>) -> Denial {
        // If the key exists, pasting the suggested line would make it a duplicate.
        let merge_hint = if elements.is_empty() { "" } else { ", merged with the existing list" };
        self.create_denial(key, format_args!("{remedy}{merge_hint}"))
    }

    /// Returns the name and the base URL of the first surface that contains `url`.
    pub(crate) fn find_surface(&self, url: &Url) -> Option<(&String, &Url)> {
        self.surfaces.iter().find(|(_, base_url)| Endpoint::new((*base_url).clone()).contains_url(url))
    }
}
