//! The audit entries of a whole registry.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use tapgate_config::{Interval, Lane, Network, Registry, ScenarioConfig, Suite};
use tapgate_policy::list_granted_surfaces;

use super::builder::{BuildContext, SectionBuilder};
use super::surface::SurfaceIndex;
use super::{containers, gate, lane, scenario, secret, settings};
use crate::entry::{Polarity, Sections};
use crate::file_tree::FileTree;

/// Every value of a registry, as audit entries. Load the registry with `Environment::Unbound`.
pub struct Inventory {
    pub(crate) suite: Arc<Suite>,
    pub(crate) files: FileTree,
    pub(crate) lanes: Sections,
    pub(crate) secrets: Sections,
    pub(crate) surfaces: Sections,
    pub(crate) mounts: Sections,
    pub(crate) variants: Sections,
    /// `roots`, and the tables that occur once.
    pub(crate) settings: Sections,
    pub(crate) scenarios: Sections,
    /// For each lane, the grants because of which any code that runs on it requires a review.
    pub(crate) sensitive_grants: IndexMap<String, Vec<&'static str>>,
}

impl Inventory {
    /// Reads the files that `suite` refers to from the disk.
    pub fn from_suite(suite: Suite) -> Self {
        let files = FileTree::new(suite.directory.clone(), None);
        Self::new(suite, files)
    }

    pub(crate) fn new(suite: Suite, files: FileTree) -> Self {
        let suite = Arc::new(suite);
        let registry = &suite.registry;
        let Registry {
            version: _,
            roots,
            app,
            surfaces,
            gate,
            secrets,
            mounts,
            variants,
            judge,
            browser,
            inbox,
            lanes,
            scenarios,
            unregistered,
        } = registry;
        let context = BuildContext::new(&suite, &files);
        let build_setting = |key: &str, add_entries: &dyn Fn(&mut SectionBuilder<'_>)| {
            (key.to_owned(), context.build_section(key.into(), Polarity::Pinned, add_entries))
        };
        let roots = context
            .build_section(String::new(), Polarity::Pinned, |builder| settings::add_root_entries(builder, roots));

        let mut surface_index = SurfaceIndex::default();
        let surfaces = context.build_sections("surfaces", surfaces, |builder, name, surface| {
            surface_index.add_surface(builder, name, surface);
        });
        let used_lanes: HashSet<&str> = scenarios.values().map(|scenario| scenario.lane.as_str()).collect();
        Self {
            sensitive_grants: lanes
                .iter()
                .map(|(name, lane)| (name.clone(), list_sensitive_grants(lane, registry)))
                .collect(),
            lanes: context.build_sections("lanes", lanes, |builder, name, _| {
                lane::add_entries(builder, &surface_index.create_grants(&suite, name), &surface_index);
                if !used_lanes.contains(name) {
                    builder
                        .add_value(Polarity::Ignored, "(rows)", "none")
                        .add_alert("only `tapgate try` can use this lane");
                }
            }),
            secrets: context.build_sections("secrets", secrets, |builder, name, secret| {
                secret::add_entries(builder, name, secret, &surface_index);
            }),
            mounts: context
                .build_sections("mounts", mounts, |builder, _, mount| containers::add_mount_entries(builder, mount)),
            variants: context.build_sections("variants", variants, containers::add_variant_entries),
            settings: Sections::from([
                ("roots".into(), roots),
                build_setting("app", &|builder| settings::add_app_entries(builder, app)),
                build_setting("gate", &|builder| gate::add_entries(builder, gate)),
                build_setting("judge", &|builder| {
                    judge.iter().for_each(|judge| settings::add_judge_entries(builder, judge))
                }),
                build_setting("browser", &|builder| settings::add_browser_entries(builder, browser)),
                build_setting("inbox", &|builder| settings::add_inbox_entries(builder, inbox)),
                build_setting("unregistered", &|builder| settings::add_unregistered_entries(builder, unregistered)),
            ]),
            scenarios: context
                .build_sections("scenarios", scenarios, |builder, _, config| scenario::add_entries(builder, config)),
            surfaces,
            suite: suite.clone(),
            files,
        }
    }

    /// Returns whether the lane of the row `id` grants a secret, a client certificate, a mount or egress.
    pub fn is_sensitive(&self, id: &str) -> bool {
        !self.sensitive_grants[&self.suite.registry.scenarios[id].lane].is_empty()
    }

    pub fn suite(&self) -> &Suite {
        &self.suite
    }

    /// Returns the timeout of `scenario`, or else that of its lane.
    pub(crate) fn get_timeout(&self, scenario: &ScenarioConfig) -> Interval {
        scenario.timeout.unwrap_or(self.suite.registry.lanes[&scenario.lane].timeout)
    }

    /// Returns the sections of every table except `scenarios`.
    pub(crate) fn list_tables(&self) -> [&Sections; 6] {
        [&self.lanes, &self.secrets, &self.surfaces, &self.mounts, &self.variants, &self.settings]
    }
}

fn list_sensitive_grants(lane: &Lane, registry: &Registry) -> Vec<&'static str> {
    let docker = lane.docker.as_ref();
    let variants: Vec<_> =
        docker.iter().flat_map(|docker| &docker.variants).map(|name| &registry.variants[name]).collect();
    let has_secrets = !lane.secrets.is_empty() || variants.iter().any(|variant| !variant.secrets.is_empty());
    let has_certificate =
        list_granted_surfaces(lane).into_iter().any(|name| registry.surfaces[name].client_cert.is_some());
    let has_mounts = docker.is_some_and(|docker| !docker.mounts.is_empty())
        || variants.iter().any(|variant| !variant.mounts.is_empty());
    let has_egress = docker.is_some_and(|docker| docker.network == Network::Egress);
    [
        ("secrets", has_secrets),
        ("a client certificate", has_certificate),
        ("mounts", has_mounts),
        ("egress", has_egress),
    ]
    .into_iter()
    .filter_map(|(description, is_granted)| is_granted.then_some(description))
    .collect()
}
