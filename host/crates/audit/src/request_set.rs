//! Sets of HTTP requests, and the subset relation between them.

use std::rc::Rc;

use tapgate_config::{PathPattern, matches_wildcard};
use tapgate_policy::{AddressScope, Endpoint};

const ANY_SEGMENTS: &[u8] = b"**";

/// The server and the base path that a rule sends requests to.
#[derive(Debug, Clone)]
pub struct Destination {
    /// The surface that the rule names.
    pub surface: Option<String>,
    /// The origin, or a description of what determines it at run time.
    pub origin: String,
    pub base_path: Vec<Vec<u8>>,
    /// The proxy and the TLS files. Destinations with the same origin differ if these do.
    pub connection: String,
    pub address_scope: AddressScope,
}

/// One path pattern of a rule, in two representations. The route is covered if either one is.
#[derive(Debug, Clone)]
pub struct Route {
    /// Relative to the surface's name, so that a change of its URL is reported once and not for each rule.
    pub by_name: Option<RequestSet>,
    pub by_address: Vec<RequestSet>,
}

#[derive(Debug, Clone)]
pub struct RequestSet {
    /// Only sets with the same target are comparable.
    pub target: String,
    pub address_scope: AddressScope,
    /// `None` means every method.
    pub methods: Option<Rc<[String]>>,
    /// `None` means every path, including the ambiguous ones that no pattern matches.
    pub path: Option<PathPattern>,
}

impl Destination {
    pub fn from_endpoint(endpoint: &Endpoint, address_scope: AddressScope) -> Self {
        // A `*` in a base path is literal, but would become a wildcard if it were joined to a pattern.
        let has_asterisk = endpoint.base().iter().flatten().any(|byte| *byte == b'*');
        let url = endpoint.url();
        let origin = if has_asterisk { url.to_string() } else { url.origin().ascii_serialization() };
        let base_path = if has_asterisk { Vec::new() } else { endpoint.base().to_vec() };
        Self { surface: None, origin, base_path, connection: String::new(), address_scope }
    }

    /// Returns one route for each of `paths`. `None` means every method or every path.
    pub fn list_routes(&self, methods: Option<&[String]>, paths: Option<&[PathPattern]>) -> Vec<Route> {
        let methods: Option<Rc<[String]>> = methods.map(Into::into);
        let create_set = |target: String, path| RequestSet {
            target,
            address_scope: self.address_scope,
            methods: methods.clone(),
            path,
        };
        let create_route = |path: Option<&PathPattern>| Route {
            by_name: self.surface.as_ref().map(|name| create_set(format!("surface {name}"), path.cloned())),
            by_address: (self.prepend_base_path(path).into_iter())
                .map(|path| create_set(format!("{:?}", (&self.origin, &self.connection)), path))
                .collect(),
        };
        paths.map_or_else(|| vec![create_route(None)], |paths| paths.iter().map(Some).map(create_route).collect())
    }

    /// Returns the patterns that match, from the root, what `path` matches under the base path.
    fn prepend_base_path(&self, path: Option<&PathPattern>) -> Vec<Option<PathPattern>> {
        let join_base = |suffix: &[Vec<u8>]| Some(PathPattern { segments: [&self.base_path, suffix].concat() });
        match path {
            _ if self.base_path.is_empty() => vec![path.cloned()],
            None => vec![join_base(&[ANY_SEGMENTS.into()])],
            // A pattern that matches `/` also matches the base path without a trailing slash.
            Some(path) if covers_pattern(path, &PathPattern { segments: vec![Vec::new()] }) => {
                vec![join_base(&path.segments), join_base(&[])]
            }
            Some(path) => vec![join_base(&path.segments)],
        }
    }
}

impl RequestSet {
    /// Returns whether this set contains the requests of `other` that use `method`. Both must have the same target.
    pub fn covers_requests(&self, other: &Self, method: Option<&String>) -> bool {
        self.address_scope >= other.address_scope
            && self.methods.as_ref().is_none_or(|methods| method.is_some_and(|method| methods.contains(method)))
            && (self.path.as_ref())
                .is_none_or(|outer| other.path.as_ref().is_some_and(|inner| covers_pattern(outer, inner)))
    }

    /// Returns the segments without a wildcard. Every set that this one covers has each of them too.
    pub fn iterate_literal_segments(&self) -> impl Iterator<Item = &[u8]> {
        self.path.iter().flat_map(|path| &path.segments).map(Vec::as_slice).filter(|segment| !segment.contains(&b'*'))
    }
}

/// Matches `inner` as if it were a path, so only a wildcard of `outer` matches a wildcard of `inner`.
/// A false negative is possible and is safe: the diff then reports that access widened.
fn covers_pattern(outer: &PathPattern, inner: &PathPattern) -> bool {
    let covers_segment = |outer: &Vec<u8>, inner: &Vec<u8>| {
        inner != ANY_SEGMENTS
            && outer.is_empty() == inner.is_empty()
            && matches_wildcard(outer, inner, |byte| *byte == b'*', |expected, actual| expected == actual)
    };
    matches_wildcard(&outer.segments, &inner.segments, |segment| segment == ANY_SEGMENTS, covers_segment)
}
