//! Finds the changes that widen access through a combination of tables, which no single key shows.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use tapgate_config::{Binding, Registry, ScenarioConfig, Suite, parse_base_url};
use tapgate_policy::list_granted_surfaces;

use super::change::{Change, Effect};

/// The name of a surface for each origin.
type SurfacesByOrigin<'a> = IndexMap<String, &'a String>;

pub fn add_exposure_changes(old: &Suite, new: &Suite, changes: &mut Vec<Change>) {
    for binding in find_new_bindings(old, new) {
        if !changes.iter().any(|change| change.is_widening() && binding.key.starts_with(&change.key)) {
            let change =
                Change::from_description(Effect::Widened, &binding.key, &format!("reads {}", binding.variable));
            changes.push(change.with_note("its value can reach a scenario or a report"));
        }
    }
    let reachable_origins = collect_reachable_origins(&new.registry);
    let mut add_lost_protections = |collect_origins: fn(&Registry) -> SurfacesByOrigin<'_>, note: &str| {
        let protected_origins = collect_origins(&new.registry);
        for (origin, name) in collect_origins(&old.registry) {
            if reachable_origins.contains(&origin) && !protected_origins.contains_key(&origin) {
                let change = Change::from_description(Effect::Widened, &format!("surfaces.{name}"), "less protected");
                changes.push(change.with_note(note));
            }
        }
    };
    add_lost_protections(collect_locked_origins, "cases still reach it, without the lock");
    add_lost_protections(collect_marked_origins, "cases still reach it, and the gate's marker is no longer sent");
}

/// Returns the bindings that expose a variable's value to the reports for the first time. A run stores the bound
/// registry, so the purpose of the key does not matter.
fn find_new_bindings<'a>(old: &Suite, new: &'a Suite) -> Vec<&'a Binding> {
    let is_secret = |suite: &Suite, variable: &String| {
        suite.registry.secrets.values().any(|secret| secret.env.as_ref() == Some(variable))
    };
    let mut exposed_variables: HashSet<&String> = old.bindings.iter().map(|binding| &binding.variable).collect();
    exposed_variables.retain(|variable| !is_secret(old, variable) || is_secret(new, variable));
    new.bindings.iter().filter(|binding| !exposed_variables.contains(&binding.variable)).collect()
}

/// Returns the origins that the stack's lock covers.
fn collect_locked_origins(registry: &Registry) -> SurfacesByOrigin<'_> {
    registry.surfaces.keys().map(|name| (get_surface_origin(registry, name), name)).collect()
}

/// Returns the origins that receive the gate's end marker. It is sent with the `health` request of each surface that
/// a row requires.
fn collect_marked_origins(registry: &Registry) -> SurfacesByOrigin<'_> {
    let explicit_surfaces =
        iterate_included_scenarios(registry).flat_map(|scenario| scenario.surfaces.iter().flatten());
    let lanes: IndexSet<&String> = iterate_included_scenarios(registry)
        .filter(|scenario| scenario.surfaces.is_none())
        .map(|scenario| &scenario.lane)
        .collect();
    let lane_surfaces = lanes.iter().flat_map(|lane| list_granted_surfaces(&registry.lanes[*lane]));
    let required_surfaces: IndexSet<&String> = explicit_surfaces.chain(lane_surfaces).collect();
    let marked_surfaces = required_surfaces.into_iter().filter(|name| registry.surfaces[*name].health.is_some());
    marked_surfaces.map(|name| (get_surface_origin(registry, name), name)).collect()
}

fn collect_reachable_origins(registry: &Registry) -> HashSet<String> {
    let lanes: HashSet<&String> = iterate_included_scenarios(registry).map(|scenario| &scenario.lane).collect();
    let list_lane_origins = |name: &String| {
        let lane = &registry.lanes[name];
        let url_origins = lane.http.iter().filter_map(|rule| parse_origin(rule.url.as_ref()?));
        list_granted_surfaces(lane).into_iter().map(|name| get_surface_origin(registry, name)).chain(url_origins)
    };
    lanes.into_iter().flat_map(list_lane_origins).collect()
}

fn iterate_included_scenarios(registry: &Registry) -> impl Iterator<Item = &ScenarioConfig> {
    registry.scenarios.values().filter(|scenario| scenario.excluded.is_none())
}

/// Returns `name` itself if the URL is known only at run time.
fn get_surface_origin(registry: &Registry, name: &str) -> String {
    registry.surfaces[name].url.as_deref().and_then(parse_origin).unwrap_or_else(|| name.into())
}

fn parse_origin(url: &str) -> Option<String> {
    Some(parse_base_url(url).ok()?.origin().ascii_serialization())
}
