//! The audit entries of `[secrets.*]`.

use tapgate_config::{Registry, Secret, SecretLocation, parse_base_url};
use tapgate_policy::{AddressScope, Endpoint};

use super::builder::SectionBuilder;
use super::surface::SurfaceIndex;
use crate::entry::{Extent, Polarity};
use crate::request_set::Destination;

/// `surfaces` and `urls` share a group, so that an entry of one can cover an entry of the other.
const DESTINATION_GROUP: &str = "destinations";

pub fn add_entries(builder: &mut SectionBuilder<'_>, name: &str, secret: &Secret, surface_index: &SurfaceIndex) {
    let Secret { env, file, surfaces, urls, locations, reveal_to } = secret;
    builder.add_optional(Polarity::Grant, "env", env.as_ref());
    if let Some(file) = file {
        builder.add_path(Polarity::Grant, "file", file);
    }
    for (index, surface_name) in surfaces.iter().enumerate() {
        let entry = builder.add_value(Polarity::Grant, &format!("surfaces[{index}]"), surface_name);
        if let Some(surface) = surface_index.find_surface(surface_name) {
            // The destination of a secret is only a URL. The lane's rule determines the connection.
            let destination = Destination { connection: String::new(), ..surface.destination.clone() };
            entry.set_extent(Extent::Routes(destination.list_routes(None, None))).add_note(&surface.description);
        }
        entry.group = DESTINATION_GROUP.into();
    }
    for (index, text) in urls.iter().enumerate() {
        let entry = builder.add_value(Polarity::Grant, &format!("urls[{index}]"), text);
        if let Ok(url) = parse_base_url(text) {
            entry.add_alert_if(url.scheme() == "http", "the secret is sent unencrypted");
            let destination = Destination::from_endpoint(&Endpoint::new(url), AddressScope::Any);
            entry.set_extent(Extent::Routes(destination.list_routes(None, None)));
        }
        entry.group = DESTINATION_GROUP.into();
    }
    for (index, location) in locations.iter().enumerate() {
        let entry = builder.add_value(Polarity::Grant, &format!("in[{index}]"), location);
        entry.add_alert_if(*location == SecretLocation::Sign, "a scenario can sign any data");
    }
    for (index, image) in reveal_to.iter().enumerate() {
        let entry = builder.add_image_pattern(Polarity::Grant, &format!("reveal_to[{index}]"), image);
        entry.add_alert("a container gets the value, and can disclose it");
    }
    builder.add_value(Polarity::Ignored, "(held by)", format_holders(&builder.suite.registry, name));
}

/// Lists the lanes that grant the secret `name`, and the judge if it uses the secret.
fn format_holders(registry: &Registry, name: &str) -> String {
    let variant_has_secret =
        |variant: &String| registry.variants[variant].secrets.values().any(|secret| secret == name);
    let lanes = registry.lanes.iter().filter(|(_, lane)| {
        lane.secrets.iter().any(|secret| secret == name)
            || lane.docker.iter().flat_map(|docker| &docker.variants).any(variant_has_secret)
    });
    let mut holders: Vec<String> = lanes.map(|(lane_name, _)| format!("the lane {lane_name}")).collect();
    if registry.judge.as_ref().is_some_and(|judge| judge.key.as_deref() == Some(name)) {
        holders.push("the judge, which sends it to its endpoint".into());
    }
    if holders.is_empty() { "nothing".into() } else { holders.join(", ") }
}
