//! The `docker` grant.

use std::fmt;

use tapgate_config::{
    DockerGrant, DockerLimits, ImagePattern, ImageRef, KeyPath, Lane, Mount, Network, Registry, ValidationErrors,
};
use url::Url;

use super::secrets::SecretAccess;
use crate::capability_policy::CapabilityPolicy;
use crate::decision::{AccessResult, Denial, Permit};
use crate::grants::{AccessRequest, Grants};
use crate::lane_entry::{Comparison, LaneEntry};

const KEY: &str = "docker";
const IMAGES_KEY: &str = "docker.images";
const VARIANTS_KEY: &str = "docker.variants";
const MOUNTS_KEY: &str = "docker.mounts";
const PULL_KEY: &str = "docker.pull";

#[derive(Debug, Clone, Copy)]
pub enum DockerAccess<'a> {
    /// Runs a container of this image, with any command.
    Image(&'a ImageRef),
    /// Runs a variant's image, with any command and with the variant's secrets and mounts.
    Variant(&'a str),
    /// Pulls an image that the case may run.
    Pull(&'a ImageRef),
    Volume,
    /// Gives a container one of the registry's `[mounts]`.
    Mount(&'a str),
    /// Gives a container a secret's value. The lane or one of its variants must grant the secret.
    Reveal {
        secret: &'a str,
        image: &'a ImageRef,
    },
    /// Sends a request to one of the case's own containers.
    Http {
        method: &'a str,
        url: &'a Url,
    },
}

impl fmt::Display for DockerAccess<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Image(image) => write!(formatter, "run the image {image}"),
            Self::Variant(name) => write!(formatter, "run the variant `{name}`"),
            Self::Pull(image) => write!(formatter, "pull the image {image}"),
            Self::Volume => formatter.write_str("create a volume"),
            Self::Mount(name) => write!(formatter, "mount `{name}`"),
            Self::Reveal { secret, image } => write!(formatter, "reveal the secret `{secret}` to {image}"),
            Self::Http { method, url } => write!(formatter, "{method} {url} (a container of the case)"),
        }
    }
}

impl AccessRequest for DockerAccess<'_> {
    fn get_capability_name(&self) -> &'static str {
        KEY
    }

    fn evaluate_grants(&self, grants: &Grants) -> AccessResult {
        let Some(docker) = &grants.lane().docker else {
            let suggestion = match self {
                Self::Image(image) => format!("images = [\"{image}\"]"),
                Self::Variant(name) => format!("variants = [{name:?}]"),
                _ => "images = […]".into(),
            };
            return Err(grants.create_denial(KEY, format_args!("add docker = {{ {suggestion} }}")));
        };
        match *self {
            Self::Image(image) => require_image(grants, docker, image),
            Self::Variant(name) => require_variant(grants, docker, name),
            Self::Pull(_) => grants.require_switch(PULL_KEY, docker.pull),
            Self::Mount(name) => grants.require_name(MOUNTS_KEY, &docker.mounts, name),
            Self::Reveal { secret, image } => require_reveal(grants, docker, secret, image),
            Self::Volume | Self::Http { .. } => Ok(Permit::from_rule(grants.format_key(KEY))),
        }
    }
}

impl Grants {
    /// Returns the image that runs when a scenario names `image`. A grant may pin its tag to a digest.
    pub fn resolve_pinned_image(&self, image: ImageRef) -> ImageRef {
        let mut patterns = self.lane().docker.iter().flat_map(|docker| &docker.images);
        patterns.find_map(|pattern| pattern.parse::<ImagePattern>().ok()?.pin_image(&image)).unwrap_or(image)
    }
}

fn require_image(grants: &Grants, docker: &DockerGrant, image: &ImageRef) -> AccessResult {
    match find_matching_pattern(&docker.images, image) {
        Some(index) => Ok(Permit::from_rule(grants.format_element_key(IMAGES_KEY, index))),
        None => {
            Err(grants.create_list_denial(IMAGES_KEY, &docker.images, format_args!("add {IMAGES_KEY} = [\"{image}\"]")))
        }
    }
}

/// A variant that the lane does not list is allowed if it has no `env`, and the lane grants its image, its secrets
/// and its mounts.
fn require_variant(grants: &Grants, docker: &DockerGrant, name: &str) -> AccessResult {
    let find_implied_permit = || {
        let variant = grants.registry().variants.get(name)?;
        let is_within_lane = variant.env.is_empty()
            && variant.secrets.values().all(|secret| grants.lane().secrets.contains(secret))
            && variant.mounts.values().all(|mount| docker.mounts.contains(mount));
        let image = grants.resolve_pinned_image(variant.image.as_ref()?.parse().ok()?);
        require_image(grants, docker, &image).ok().filter(|_| is_within_lane)
    };
    grants.require_name(VARIANTS_KEY, &docker.variants, name).or_else(|denial| find_implied_permit().ok_or(denial))
}

fn require_reveal(grants: &Grants, docker: &DockerGrant, name: &str, image: &ImageRef) -> AccessResult {
    if !iterate_granted_secrets(grants, docker).any(|granted_name| granted_name == name) {
        return grants.decide(SecretAccess::Hold(name));
    }
    let rule = format!("secrets.{name}.reveal_to");
    match find_matching_pattern(&grants.registry().secrets[name].reveal_to, image) {
        Some(index) => Ok(Permit::from_rule(format!("{rule}[{index}]"))),
        None => {
            let remedy = format!("to allow it, under [secrets.{name}] add reveal_to = [\"{image}\"]");
            Err(Denial { rule, reason: format!("a container can disclose what it is given; {remedy}") })
        }
    }
}

/// Returns the secrets of the lane and of its variants.
fn iterate_granted_secrets<'a>(grants: &'a Grants, docker: &'a DockerGrant) -> impl Iterator<Item = &'a String> {
    let variants = docker.variants.iter().map(|name| &grants.registry().variants[name]);
    grants.lane().secrets.iter().chain(variants.flat_map(|variant| variant.secrets.values()))
}

/// Returns the index of the first of `patterns` that matches `image`.
fn find_matching_pattern(patterns: &[String], image: &ImageRef) -> Option<usize> {
    patterns
        .iter()
        .position(|pattern| pattern.parse::<ImagePattern>().is_ok_and(|pattern| pattern.matches_image(image)))
}

pub(super) struct DockerPolicy;

impl CapabilityPolicy for DockerPolicy {
    fn validate_grant(&self, lane: &Lane, registry: &Registry, lane_path: &KeyPath, errors: &mut ValidationErrors) {
        let Some(docker) = &lane.docker else { return };
        let grant_path = lane_path.join_key(KEY);
        errors.validate_references(grant_path.join_key("mounts"), "mount", &docker.mounts, &registry.mounts);
        errors.validate_references(grant_path.join_key("variants"), "variant", &docker.variants, &registry.variants);
        for (index, image) in docker.images.iter().enumerate() {
            errors.add_if_error(grant_path.join_key("images").join_index(index), image.parse::<ImagePattern>());
        }
        validate_limits(&docker.limits, &grant_path.join_key("limits"), errors);
    }

    fn list_rules(&self, grants: &Grants) -> Vec<String> {
        let Some(docker) = &grants.lane().docker else { return Vec::new() };
        let mut rules = grants.list_element_rules(IMAGES_KEY, &docker.images);
        rules.extend(grants.list_element_rules(VARIANTS_KEY, &docker.variants));
        rules.extend(grants.list_element_rules(MOUNTS_KEY, &docker.mounts));
        rules.extend(grants.list_switch_rules(PULL_KEY, docker.pull));
        for name in iterate_granted_secrets(grants, docker) {
            let pattern_count = grants.registry().secrets[name].reveal_to.len();
            rules.extend((0..pattern_count).map(|index| format!("secrets.{name}.reveal_to[{index}]")));
        }
        rules
    }

    fn list_audit_entries<'a>(&self, grants: &'a Grants) -> Vec<LaneEntry<'a>> {
        let Some(DockerGrant { images, network, pull, mounts, variants, limits }) = &grants.lane().docker else {
            return Vec::new();
        };
        let registry = grants.registry();
        let egress_alert = "EGRESS: its containers reach anything, whatever `http` says";
        let network_entry = LaneEntry::new("docker.network", network, Comparison::Rank(*network as u8));
        let mut entries = vec![network_entry.with_alert_if(*network == Network::Egress, egress_alert)];
        entries.extend(LaneEntry::from_list(IMAGES_KEY, images, Comparison::Images));
        if let Some(entry) = LaneEntry::from_switch(PULL_KEY, *pull) {
            entries.push(entry.with_alert_if(true, "fetches images, with the operator's registry credentials"));
        }
        for entry in LaneEntry::from_list(MOUNTS_KEY, mounts, Comparison::Exact) {
            let Mount { source, mode } = &registry.mounts[&entry.value];
            entries.push(entry.with_note(format!("{} ({mode})", source.display())));
        }
        for mut entry in LaneEntry::from_list(VARIANTS_KEY, variants, Comparison::Exact) {
            let variant = &registry.variants[&entry.value];
            entry.notes.extend(variant.image.iter().map(|image| format!("{image}, with any command")));
            entry.notes.extend(variant.secrets.values().map(|secret| format!("the secret {secret}")));
            entry.notes.extend(variant.mounts.values().map(|mount| format!("the mount {mount}")));
            entries.push(entry);
        }
        let DockerLimits { count, memory, cpus, processes, disk, output } = *limits;
        let default = DockerLimits::default();
        entries.extend([
            LaneEntry::from_limit("docker.limits.count", count, default.count),
            LaneEntry::from_limit("docker.limits.memory", memory, default.memory),
            LaneEntry::from_limit("docker.limits.cpus", cpus, default.cpus),
            LaneEntry::from_limit("docker.limits.processes", processes, default.processes),
            LaneEntry::from_limit("docker.limits.disk", disk, default.disk),
            LaneEntry::from_limit("docker.limits.output", output, default.output),
        ]);
        entries
    }
}

/// Requires a minimum for each limit, because the engine treats 0 as unlimited.
fn validate_limits(limits: &DockerLimits, table_path: &KeyPath, errors: &mut ValidationErrors) {
    let DockerLimits { count, memory, cpus, processes, disk, output } = *limits;
    for (key, is_valid, minimum) in [
        ("count", count > 0, "1"),
        ("memory", memory.0 >= 6 << 20, "\"6MiB\""),
        ("cpus", cpus >= 0.01, "0.01"),
        ("processes", processes > 0, "1"),
        ("disk", disk.0 >= 1 << 20, "\"1MiB\""),
        ("output", output.0 >= 1 << 10, "\"1KiB\""),
    ] {
        if !is_valid {
            let help = format!("give at least {minimum}");
            errors.add_invalid_value(table_path.join_key(key), "no container can run under this limit", help);
        }
    }
}
