//! A compiled `http` rule.

use std::sync::Arc;

use tapgate_config::{HttpRule, PathPattern, parse_base_url, parse_method};
use url::{Host, Url};

use crate::address::{AddressScope, is_localhost_name};
use crate::decision::{ConnectionOptions, Permit};
use crate::endpoint::{Endpoint, Segments, SurfaceUrls};

/// One `http` rule, with its surface resolved and its patterns parsed.
#[derive(Debug, Clone, PartialEq)]
pub struct HttpGrant {
    pub permit: Permit,
    pub endpoint: Endpoint,
    /// `None` allows every method.
    pub methods: Option<Vec<String>>,
    /// `None` allows every path under the endpoint.
    pub paths: Option<Vec<PathPattern>>,
}

impl HttpGrant {
    /// Returns `None` if `rule` names a surface that is not in `surfaces`.
    pub(crate) fn compile_rule(key: String, rule: &HttpRule, surfaces: &SurfaceUrls) -> Option<Self> {
        let url = match &rule.surface {
            Some(surface) => surfaces.get(surface)?.clone(),
            None => parse_base_url(rule.url.as_ref()?).ok()?,
        };
        let is_external_host =
            rule.surface.is_none() && matches!(url.host(), Some(Host::Domain(name)) if !is_localhost_name(name));
        let address_scope = if is_external_host { AddressScope::Public } else { AddressScope::Any };
        let connection = (rule.proxy.is_some() || rule.ca.is_some())
            .then(|| Arc::new(ConnectionOptions { proxy: rule.proxy.clone(), ca: rule.ca.clone() }));
        Some(Self {
            permit: Permit { rule: key, surface: rule.surface.clone(), connection, address_scope },
            endpoint: Endpoint::new(url),
            methods: rule.methods.as_ref().map(|methods| methods.iter().flat_map(|text| parse_method(text)).collect()),
            paths: rule.paths.as_ref().map(|paths| paths.iter().flat_map(|text| text.parse()).collect()),
        })
    }

    /// `path` is the decoded path of `url`, or `None` if that is ambiguous.
    pub(crate) fn allows_request(&self, method: &str, url: &Url, path: Option<&Segments<'_>>) -> bool {
        let allows_path = || match (&self.paths, path.and_then(|path| self.endpoint.strip_base(path))) {
            (None, remainder) => remainder.is_some() || self.endpoint.base().is_empty(),
            (Some(patterns), Some(remainder)) => patterns.iter().any(|pattern| pattern.matches_path(remainder)),
            (Some(_), None) => false,
        };
        self.endpoint.has_same_origin(url)
            && self.methods.as_ref().is_none_or(|methods| methods.iter().any(|allowed| allowed == method))
            && allows_path()
    }
}
