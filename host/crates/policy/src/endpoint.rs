//! An origin with a base path, and the decoding of request paths.

use std::borrow::Cow;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use tapgate_config::{Suite, parse_base_url};
use url::Url;

/// The base URL of each surface whose URL is known, by surface name.
pub type SurfaceUrls = IndexMap<String, Url>;

/// Returns the surfaces that have a `url`. The output of a `url_command` is known only once the stack is up.
pub fn collect_declared_urls(suite: &Suite) -> SurfaceUrls {
    let surfaces = suite.registry.surfaces.iter();
    surfaces.filter_map(|(name, surface)| Some((name.clone(), parse_base_url(surface.url.as_ref()?).ok()?))).collect()
}

/// The percent-decoded segments of a request path. A trailing slash gives a last segment that is empty.
pub(crate) type Segments<'a> = Vec<Cow<'a, [u8]>>;

/// Returns `None` if servers interpret the path of `url` in different ways, since no path rule is reliable then.
pub(crate) fn decode_segments(url: &Url) -> Option<Segments<'_>> {
    let segments: Segments<'_> = url.path_segments()?.map(|segment| percent_decode_str(segment).into()).collect();
    let has_empty_segment = segments.iter().rev().skip(1).any(|segment| segment.is_empty());
    (!has_empty_segment && !segments.iter().any(|segment| is_ambiguous(segment))).then_some(segments)
}

fn is_ambiguous(segment: &[u8]) -> bool {
    let has_separator = segment.iter().any(|byte| b"/\\;?#".contains(byte) || byte.is_ascii_control());
    let is_double_encoded =
        segment.windows(3).any(|bytes| bytes[0] == b'%' && bytes[1..].iter().all(u8::is_ascii_hexdigit));
    let has_only_dots = !segment.is_empty() && segment.iter().all(|byte| b". ".contains(byte));
    has_separator || is_double_encoded || has_only_dots || str::from_utf8(segment).is_err()
}

#[derive(Debug, Clone, PartialEq)]
pub struct Endpoint {
    url: Url,
    base: Vec<Vec<u8>>,
}

impl Endpoint {
    pub fn new(url: Url) -> Self {
        let segments = url.path().split('/').filter(|segment| !segment.is_empty());
        Self { base: segments.map(|segment| percent_decode_str(segment).collect()).collect(), url }
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The decoded segments of the base path.
    pub fn base(&self) -> &[Vec<u8>] {
        &self.base
    }

    /// Compares hosts as text, so `localhost` differs from `127.0.0.1`.
    pub fn has_same_origin(&self, url: &Url) -> bool {
        self.url.port_or_known_default() == url.port_or_known_default()
            && self.url.host_str() == url.host_str()
            && self.url.scheme() == url.scheme()
    }

    /// Returns whether `url` has this origin and a path under the base path.
    pub fn contains_url(&self, url: &Url) -> bool {
        self.has_same_origin(url)
            && (self.base.is_empty() || decode_segments(url).is_some_and(|path| self.strip_base(&path).is_some()))
    }

    /// Returns the segments of `path` that follow the base path.
    pub(crate) fn strip_base<'a, 'b>(&self, path: &'a [Cow<'b, [u8]>]) -> Option<&'a [Cow<'b, [u8]>]> {
        let (prefix, remainder) = path.split_at_checked(self.base.len())?;
        prefix.iter().zip(&self.base).all(|(actual, expected)| **actual == **expected).then_some(remainder)
    }
}
