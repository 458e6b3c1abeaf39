//! The top-level table.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::application::{App, Surface};
use super::containers::{Mount, Variant};
use super::gate::Gate;
use super::lane::Lane;
use super::scenario::ScenarioConfig;
use super::secret::Secret;
use super::services::{Browser, Inbox, Judge};

/// A tapgate registry. Paths are relative to this file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Registry {
    /// The version of the format: 1.
    pub version: u32,
    /// The directories and files from which sources, imports and fixtures may be loaded. A test file can
    /// read all of them.
    pub roots: Vec<PathBuf>,
    pub app: App,
    /// The application's HTTP endpoints.
    pub surfaces: IndexMap<String, Surface>,
    pub gate: Gate,
    /// Credentials that scenarios use through placeholders and cannot read.
    pub secrets: IndexMap<String, Secret>,
    /// Host directories that containers may mount.
    pub mounts: IndexMap<String, Mount>,
    /// The columns of the matrix.
    pub variants: IndexMap<String, Variant>,
    pub judge: Option<Judge>,
    pub browser: Browser,
    pub inbox: Inbox,
    /// Sets of grants. A lane has only what it lists.
    pub lanes: IndexMap<String, Lane>,
    /// The rows of the matrix, by id.
    pub scenarios: IndexMap<String, ScenarioConfig>,
    /// Scenario and test files under `roots` that deliberately have no row: the path of a file or a
    /// directory, and the reason.
    pub unregistered: IndexMap<String, String>,
}

impl Default for Registry {
    fn default() -> Self {
        Self {
            version: 1,
            roots: vec!["scenarios".into(), "node_modules".into()],
            app: App::default(),
            surfaces: IndexMap::new(),
            gate: Gate::default(),
            secrets: IndexMap::new(),
            mounts: IndexMap::new(),
            variants: IndexMap::new(),
            judge: None,
            browser: Browser::default(),
            inbox: Inbox::default(),
            lanes: IndexMap::new(),
            scenarios: IndexMap::new(),
            unregistered: IndexMap::new(),
        }
    }
}

impl Registry {
    /// Yields the path of each file that holds a secret or a client key.
    pub fn iterate_secret_files(&self) -> impl Iterator<Item = &PathBuf> {
        let surfaces = self.surfaces.values();
        let key_files = surfaces.filter_map(|surface| surface.client_key.as_ref().or(surface.client_cert.as_ref()));
        self.secrets.values().filter_map(|secret| secret.file.as_ref()).chain(key_files)
    }
}

impl ScenarioConfig {
    /// Returns the variant of each case. Without `applies_to` there is one case with no variant, unless `gaps` or
    /// `command` implies variants. In that case they are the variants of the lane, or all variants if it lists none.
    pub fn list_case_variants<'a>(&'a self, registry: &'a Registry) -> Vec<Option<&'a String>> {
        let docker_grant = registry.lanes.get(&self.lane).and_then(|lane| lane.docker.as_ref());
        let names: Vec<&String> = match (&self.applies_to, docker_grant) {
            (Some(names), _) => names.iter().collect(),
            _ if self.gaps.is_empty() && self.command.is_none() => return vec![None],
            (None, Some(docker)) if !docker.variants.is_empty() => docker.variants.iter().collect(),
            (None, _) => registry.variants.keys().collect(),
        };
        names.into_iter().filter(|name| !self.gaps.contains_key(*name)).map(Some).collect()
    }
}
