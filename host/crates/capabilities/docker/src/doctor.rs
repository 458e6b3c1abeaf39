//! The rows of `tapgate doctor` for the engine and the images.

use indexmap::IndexMap;
use tapgate_capability::{PrerequisiteCheck, iterate_required_lanes, iterate_required_variants};
use tapgate_config::{ImageRef, Registry};
use tapgate_docker_client::{Engine, EngineErrorKind, verify_helper_platform};

pub async fn check_engine_and_images(registry: Option<&Registry>) -> Vec<PrerequisiteCheck> {
    let engine = Engine::from_environment().await;
    let description = engine
        .as_ref()
        .map_err(Clone::clone)
        .and_then(|engine| verify_helper_platform(engine).map(|()| engine.description()));
    let mut checks = vec![PrerequisiteCheck::new("Docker engine", description, registry.is_some_and(requires_engine))];
    let (Ok(engine), Some(registry)) = (engine, registry) else { return checks };

    for (image, is_required) in collect_images(registry) {
        let result = engine.inspect_image(&image.to_qualified_name()).await.and_then(|details| {
            let remedy = format!("build it, run `docker pull {image}`, or set `pull = true` in the lane's `docker`");
            details.map(|_| "on the engine").ok_or_else(|| EngineErrorKind::NotFound.with_message(remedy))
        });
        checks.push(PrerequisiteCheck::new(format!("image {image}"), result, is_required));
    }
    checks
}

fn requires_engine(registry: &Registry) -> bool {
    !registry.gate.containers.is_empty()
        || registry.gate.compose.is_some()
        || iterate_required_lanes(registry).any(|lane| lane.docker.is_some())
}

/// Returns each image that the registry names, and whether a run requires it to be on the engine.
fn collect_images(registry: &Registry) -> IndexMap<ImageRef, bool> {
    // An entry of `docker.images` may be unused, so it is optional. A pattern does not parse as one image.
    let granted = registry.lanes.values().flat_map(|lane| &lane.docker).flat_map(|grant| &grant.images);
    let mut images: IndexMap<ImageRef, bool> =
        granted.flat_map(|image| image.parse()).map(|image| (image, false)).collect();
    for (lane, variant) in iterate_required_variants(registry) {
        if let Some(grant) = &lane.docker
            && let Some(Ok(image)) = variant.image.as_ref().map(|image| image.parse())
        {
            *images.entry(image).or_default() |= !grant.pull;
        }
    }
    images
}
