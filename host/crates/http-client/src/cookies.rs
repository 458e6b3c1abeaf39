//! A client's cookies, stored and ordered as a browser does it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::time::SystemTime;

use cookie_store::{Cookie, RawCookie};
use tapgate_policy::is_localhost_name;
use url::{Host, Url};

use crate::date::parse_system_time;

const MAX_COOKIE_COUNT: usize = 3000;
const MAX_HEADER_BYTES: usize = 8192;

#[derive(Default)]
pub(crate) struct CookieJar {
    /// In order of creation.
    entries: Vec<StoredCookie>,
}

struct StoredCookie {
    cookie: Cookie<'static>,
    /// `Cookie` compares its own expiry with the system's clock, and not with the case's.
    expiry_time: Option<SystemTime>,
}

impl StoredCookie {
    fn is_expired(&self, now: SystemTime) -> bool {
        self.expiry_time.is_some_and(|expiry_time| expiry_time <= now)
    }
}

impl CookieJar {
    /// Returns the names and values to send to `url`: longer paths first, and then older cookies first.
    pub fn get_request_cookies(&self, url: &Url, now: SystemTime) -> Vec<(String, String)> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let url = upgrade_loopback_url(url);
        let unexpired = self.entries.iter().filter(|entry| !entry.is_expired(now)).map(|entry| &entry.cookie);
        let mut cookies: Vec<_> = unexpired.filter(|cookie| cookie.matches(&url)).collect();
        cookies.sort_by_key(|cookie| Reverse(cookie.path.len()));
        cookies.into_iter().map(|cookie| (cookie.name().into(), cookie.value().into())).collect()
    }

    /// Stores, replaces or deletes a cookie. `header` is the `Set-Cookie` value that `raw_cookie` was parsed from.
    pub fn store_cookie(&mut self, url: &Url, header: &str, raw_cookie: &RawCookie<'_>, now: SystemTime) {
        if header.len() > MAX_HEADER_BYTES || !meets_security_rules(url, raw_cookie) {
            return;
        }
        let Ok(cookie) = Cookie::try_from_raw_cookie(raw_cookie, url).map(Cookie::into_owned) else { return };
        self.entries.retain(|entry| !entry.is_expired(now));
        let existing_index = self.entries.iter().map(|entry| &entry.cookie).position(|stored| {
            stored.name() == cookie.name()
                && *stored.path == *cookie.path
                && stored.domain.as_cow() == cookie.domain.as_cow()
        });
        let entry = StoredCookie { cookie, expiry_time: compute_expiry_time(header, raw_cookie, now) };
        match existing_index {
            Some(index) => self.entries[index] = entry,
            None if self.entries.len() < MAX_COOKIE_COUNT => self.entries.push(entry),
            None => {}
        }
    }
}

/// Returns `None` for a cookie that does not expire. `Max-Age` takes precedence over `Expires`.
fn compute_expiry_time(header: &str, cookie: &RawCookie<'_>, now: SystemTime) -> Option<SystemTime> {
    if let Some(max_age) = cookie.max_age() {
        return now.checked_add(max_age.try_into().unwrap_or_default());
    }
    // The cookie parser accepts only a few fixed date formats.
    let date = find_expires_attribute(header).and_then(parse_system_time);
    date.or_else(|| cookie.expires_datetime().map(SystemTime::from))
}

/// Checks the `Secure` attribute and the `__Secure-` and `__Host-` name prefixes.
fn meets_security_rules(url: &Url, cookie: &RawCookie<'_>) -> bool {
    let has_prefix =
        |prefix: &str| cookie.name().get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    if cookie.secure() != Some(true) {
        return !has_prefix("__Secure-") && !has_prefix("__Host-");
    }
    let is_host_only = cookie.domain().is_none() && cookie.path() == Some("/");
    upgrade_loopback_url(url).scheme() == "https" && (is_host_only || !has_prefix("__Host-"))
}

/// Returns `url` with the scheme `https` if its host is loopback, which browsers treat as a secure origin.
fn upgrade_loopback_url(url: &Url) -> Cow<'_, Url> {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => is_localhost_name(name),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    let mut url = Cow::Borrowed(url);
    if is_loopback {
        // This fails only for a scheme other than `http` or `https`, which is never granted.
        let _ = url.to_mut().set_scheme("https");
    }
    url
}

fn find_expires_attribute(header: &str) -> Option<&str> {
    let attributes = header.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
    attributes.filter(|(name, _)| name.trim().eq_ignore_ascii_case("expires")).map(|(_, value)| value).last()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn cookies_expire_by_the_given_clock() {
        let url = Url::parse("http://localhost/").unwrap();
        let get_time = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let mut jar = CookieJar::default();
        for header in ["a=1; Max-Age=10", "b=1; Expires=Thu, 01 Jan 1970 00:02:00 GMT", "c=1", "d=1; Max-Age=0"] {
            jar.store_cookie(&url, header, &RawCookie::parse(header).unwrap(), get_time(100));
        }
        for (seconds, expected_names) in [(100, "abc"), (109, "abc"), (110, "bc"), (120, "c")] {
            let cookies = jar.get_request_cookies(&url, get_time(seconds));
            assert_eq!(cookies.into_iter().map(|(name, _)| name).collect::<String>(), expected_names);
        }
    }
}
