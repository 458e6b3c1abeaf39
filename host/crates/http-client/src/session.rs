//! The state that the requests of one client share.

use std::sync::Arc;

use cookie_store::RawCookie;
use http::header::{COOKIE, SET_COOKIE};
use http::{HeaderMap, HeaderValue};
use parking_lot::Mutex;
use tapgate_capability::CaseContext;
use tapgate_diagnostics::HostCallError;
use url::Url;

use crate::cookies::CookieJar;
use crate::headers::decode_header;
use crate::pool::ConnectionPool;
use crate::prepared_request::PreparedRequest;

#[derive(Default)]
pub(crate) struct ClientSession {
    base_url: Option<Url>,
    /// Requests for the origin of `base_url` use this pool instead of the network.
    relay_pool: Option<Arc<ConnectionPool>>,
    cookie_jar: Mutex<CookieJar>,
}

impl ClientSession {
    pub fn new(base_url: Url, relay_pool: Option<Arc<ConnectionPool>>) -> Self {
        Self { base_url: Some(base_url), relay_pool, cookie_jar: Mutex::default() }
    }

    /// Returns the base URL without a trailing slash, or an empty string if there is none.
    pub fn get_base_url(&self) -> &str {
        self.base_url.as_ref().map_or("", |url| url.as_str().trim_end_matches('/'))
    }

    pub fn find_relay_pool(&self, url: &Url) -> Option<&Arc<ConnectionPool>> {
        self.relay_pool.as_ref().filter(|_| self.base_url.as_ref().is_some_and(|base| base.origin() == url.origin()))
    }

    /// A path is appended to the base URL and not resolved against it, so that a base path is preserved.
    pub fn resolve_target(&self, target: &str) -> Result<Url, HostCallError> {
        let is_absolute = target.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(['/', '?', '#']));
        let result = if self.base_url.is_some() && !is_absolute {
            Url::parse(&[self.get_base_url(), "/", target.strip_prefix('/').unwrap_or(target)].concat())
        } else {
            Url::parse(target)
        };
        result.map_err(|error| {
            HostCallError::invalid(format_args!(
                "`{target}` is not a full URL ({error}); a path needs a surface's client"
            ))
        })
    }

    /// Appends the stored cookies to those that the scenario set, which take precedence.
    pub fn add_cookies(&self, case: &CaseContext, request: &mut PreparedRequest) {
        let stored_cookies = self.cookie_jar.lock().get_request_cookies(&request.url, case.clock.get_wall_time());
        if stored_cookies.is_empty() {
            return;
        }
        let mut pairs: Vec<String> =
            request.headers.get_all(COOKIE).iter().map(|value| decode_header(value).into()).collect();
        let explicit_pairs = pairs.join(";");
        let is_explicit = |name: &str| {
            explicit_pairs.split(';').any(|pair| pair.split('=').next().is_some_and(|key| key.trim() == name))
        };
        let added_cookies = stored_cookies.iter().filter(|(name, _)| !is_explicit(name));
        pairs.extend(added_cookies.map(|(name, value)| format!("{name}={value}")));
        if let Ok(value) = HeaderValue::from_bytes(pairs.join("; ").as_bytes()) {
            request.headers.insert(COOKIE, value);
        }
    }

    /// Stores the cookies of a response, and masks their values in reports.
    pub fn store_cookies(&self, case: &CaseContext, request: &PreparedRequest, headers: &HeaderMap) {
        for header in headers.get_all(SET_COOKIE) {
            let header = decode_header(header);
            let Ok(cookie) = RawCookie::parse(&*header) else { continue };
            case.mask_credential(cookie.value());
            if !request.is_passthrough {
                self.cookie_jar.lock().store_cookie(&request.url, &header, &cookie, case.clock.get_wall_time());
            }
        }
    }
}
