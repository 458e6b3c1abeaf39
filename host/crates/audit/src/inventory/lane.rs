//! The audit entries of `[lanes.*]`. `tapgate-policy` describes each key, and this file implements each kind of
//! comparison.

use tapgate_policy::{Comparison, ConnectionOptions, Grants, HttpGrant, LaneEntry};

use super::builder::{SectionBuilder, simplify_path};
use super::surface::SurfaceIndex;
use crate::entry::{AuditEntry, Extent, Polarity};
use crate::request_set::Destination;

pub fn add_entries(builder: &mut SectionBuilder<'_>, grants: &Grants, surfaces: &SurfaceIndex) {
    for LaneEntry { key, value, comparison, notes, alerts } in grants.list_audit_entries() {
        let entry = match comparison {
            Comparison::Ignored => builder.add_value(Polarity::Ignored, &key, value),
            Comparison::Noted => builder.add_value(Polarity::Noted, &key, value),
            Comparison::Exact => builder.add_value(Polarity::Grant, &key, value),
            Comparison::Limit { amount, default_amount } => {
                builder.add_value(Polarity::Grant, &key, value).set_limit(amount, default_amount)
            }
            Comparison::Rank(rank) => {
                builder.add_value(Polarity::Grant, &key, value).set_extent(Extent::UpTo(rank.into()))
            }
            Comparison::Images => builder.add_image_pattern(Polarity::Grant, &key, &value),
            Comparison::Origin => add_origin_entry(builder, &key, &value, surfaces),
            Comparison::Requests(grant) => add_requests_entry(builder, &key, value, grant, surfaces),
        };
        entry.notes.extend(notes);
        entry.alerts.extend(alerts);
    }
}

fn add_origin_entry<'a>(
    builder: &'a mut SectionBuilder<'_>,
    key: &str,
    surface_name: &str,
    surfaces: &SurfaceIndex,
) -> &'a mut AuditEntry {
    let surface = surfaces.find_surface(surface_name).expect("a valid lane names only declared surfaces");
    let origin = Destination { origin: surface.origin.clone(), base_path: Vec::new(), ..surface.destination.clone() };
    builder
        .add_value(Polarity::Grant, key, surface_name)
        .set_extent(Extent::Routes(origin.list_routes(None, None)))
        .add_note(format!("any method and path at the origin of {}", surface.description))
}

fn add_requests_entry<'a>(
    builder: &'a mut SectionBuilder<'_>,
    key: &str,
    mut value: String,
    grant: &HttpGrant,
    surfaces: &SurfaceIndex,
) -> &'a mut AuditEntry {
    let HttpGrant { permit, endpoint, methods, paths } = grant;
    let surface = permit.surface.as_ref().and_then(|name| surfaces.find_surface(name));
    let mut destination = surface.map_or_else(
        || Destination::from_endpoint(endpoint, permit.address_scope),
        |surface| surface.destination.clone(),
    );
    let mut ca_file = None;
    // A different proxy or trust store makes a different destination, so a change of either widens access.
    if let Some(ConnectionOptions { proxy, ca }) = permit.connection.as_deref() {
        if let Some(proxy) = proxy {
            destination.connection += &format!("proxy {proxy:?}");
        }
        if let Some(path) = ca {
            let digest = builder.files.get_digest(path).unwrap_or_else(|| "missing".into());
            destination.connection += &format!("ca {:?} {digest}", simplify_path(path));
            value += &format!(" trusting {} ({digest:.19})", simplify_path(path).display());
            ca_file = Some(path.clone());
        }
    }
    let entry = builder.add_value(Polarity::Grant, key, value);
    entry.notes.extend(surface.map(|surface| surface.description.clone()));
    entry.file = ca_file;
    entry.set_extent(Extent::Routes(destination.list_routes(methods.as_deref(), paths.as_deref())))
}
