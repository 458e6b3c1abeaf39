//! The audit entries of `[surfaces.*]`, and the destination of each surface.

use std::collections::HashMap;
use std::sync::Arc;

use tapgate_config::{Suite, Surface, mask_url_credentials, parse_base_url};
use tapgate_policy::{AddressScope, Endpoint, Grants, SurfaceUrls};

use super::builder::SectionBuilder;
use crate::entry::{AuditEntry, Polarity};
use crate::request_set::Destination;

/// Replaces a URL that is known only at run time, because the evaluator drops the rules of a surface without a URL.
const PLACEHOLDER_URL: &str = "http://unknown.invalid";

#[derive(Default)]
pub struct SurfaceIndex {
    surfaces: HashMap<String, IndexedSurface>,
    urls: Arc<SurfaceUrls>,
}

pub struct IndexedSurface {
    pub destination: Destination,
    /// The origin, which never includes the base path.
    pub origin: String,
    /// The note for the entries that name this surface.
    pub description: String,
}

impl SurfaceIndex {
    /// Adds the entries of `surface` to `builder`, and adds its destination to the index.
    pub fn add_surface(&mut self, builder: &mut SectionBuilder<'_>, name: &str, surface: &Surface) {
        let Surface { url, url_command, health, health_command, ca, client_cert, client_key, http2, proxy } = surface;
        let parsed_url = url.as_deref().and_then(|url| parse_base_url(url).ok());
        let normalized_url = parsed_url.as_ref().map(|url| url.as_str().trim_end_matches('/')).or(url.as_deref());
        let url_entry = builder.add_optional(Polarity::Grant, "url", normalized_url).cloned();
        builder.add_app_command(Polarity::Grant, "url_command", url_command);
        // The gate's marker is sent with this request, and the application may not log another path.
        builder.add_optional(Polarity::Guard, "health", health.as_ref());
        builder.add_app_command(Polarity::Grant, "health_command", health_command);
        builder.add_switch(Polarity::Noted, "http2", *http2);

        let mut connection = String::new();
        let mut extend_connection = |entry: &AuditEntry| connection += &format!("{} {:?}", entry.group, entry.extent);
        for (key, path, polarity) in [("ca", ca, Polarity::Pinned), ("client_cert", client_cert, Polarity::Grant)] {
            if let Some(path) = path {
                extend_connection(builder.add_path(polarity, key, path));
                builder.add_file_digest(key, path);
            }
        }
        if let Some(path) = client_key {
            extend_connection(builder.add_path(Polarity::Grant, "client_key", path));
        }
        if let Some(entry) = builder.add_optional(Polarity::Pinned, "proxy", proxy.as_ref()) {
            entry.value = mask_url_credentials(&entry.value);
            extend_connection(entry.add_alert("the proxy sees this surface's plain requests, secrets included"));
        }

        let static_url = parsed_url.filter(|_| url_entry.as_ref().is_some_and(|entry| !entry.is_bound));
        let url = static_url.clone().unwrap_or_else(|| parse_base_url(PLACEHOLDER_URL).expect("a valid URL"));
        let mut destination = Destination {
            surface: Some(name.into()),
            connection,
            ..Destination::from_endpoint(&Endpoint::new(url.clone()), AddressScope::Any)
        };
        let mut origin = url.origin().ascii_serialization();
        if static_url.is_none() {
            // No other rule is known to have the same destination.
            origin = url_entry.as_ref().map_or(format!("printed for {name}"), |entry| format!("{:?}", entry.extent));
            destination.origin = origin.clone();
        }
        let mut description = url_entry.map_or("the URL that `url_command` prints".into(), |entry| entry.value);
        description += if proxy.is_some() { ", through a proxy" } else { "" };
        description += if client_cert.is_some() { ", with a client certificate" } else { "" };
        self.surfaces.insert(name.into(), IndexedSurface { destination, origin, description });
        Arc::make_mut(&mut self.urls).insert(name.into(), url);
    }

    /// Returns `None` only if `name` is itself bound from the environment.
    pub fn find_surface(&self, name: &str) -> Option<&IndexedSurface> {
        self.surfaces.get(name)
    }

    pub fn create_grants(&self, suite: &Arc<Suite>, lane_name: &str) -> Grants {
        Grants::new(suite.clone(), lane_name, self.urls.clone())
    }
}
