//! Resolves and checks the URLs that a tab navigates to.

use serde::Serialize;
use tapgate_capability::{Authorizer, CaseContext};
use tapgate_diagnostics::HostCallError;
use tapgate_policy::{BrowserAccess, Denial};
use url::Url;

/// The destination of a navigation, as the scenario gave it.
#[derive(Serialize)]
pub struct NavigationTarget<'a> {
    pub base_url: Option<&'a Url>,
    /// A full URL, or a path under `base_url`.
    pub reference: &'a str,
}

impl NavigationTarget<'_> {
    pub fn authorize_navigation(&self, authorizer: &Authorizer<'_>) -> Result<(), HostCallError> {
        reject_placeholders(authorizer, self.reference)?;
        deny_unless_granted(authorizer.case(), self.resolve_url()?.as_str())
    }

    pub fn resolve_url(&self) -> Result<Url, HostCallError> {
        let reference = self.reference;
        let result = match (Url::parse(reference), self.base_url) {
            (Err(url::ParseError::RelativeUrlWithoutBase), Some(base_url)) => {
                let prefix = base_url.as_str().trim_end_matches('/');
                Url::parse(&format!("{prefix}/{}", reference.trim_start_matches('/')))
            }
            (result, _) => result,
        };
        result.map_err(|error| {
            HostCallError::invalid(format_args!(
                "`{reference}` is not a URL ({error}); pass a full URL, or a surface and a path"
            ))
        })
    }
}

/// Denies a secret's placeholder in `text`. A secret never enters a page, since the scenario could read it back.
pub fn reject_placeholders(authorizer: &Authorizer<'_>, text: &str) -> Result<(), HostCallError> {
    authorizer.case().reject_placeholders(text.as_bytes(), "into a page")
}

/// Records a denial if the lane does not grant the document at `url`. A granted URL is recorded by the
/// proxy when the page connects.
pub fn deny_unless_granted(case: &CaseContext, url: &str) -> Result<(), HostCallError> {
    let decision = match Url::parse(url) {
        Ok(url) if matches!(url.scheme(), "http" | "https" | "blob") => case.grants.decide(BrowserAccess(&url)),
        _ => Err(Denial {
            rule: case.grants.format_key("browser"),
            reason: "only http and https URLs can be granted".into(),
        }),
    };
    decision.map(drop).map_err(|denial| case.deny_access("browser", format_args!("open {url} in the browser"), denial))
}

#[cfg(test)]
mod tests {
    use tapgate_diagnostics::HostErrorCode;

    use super::*;

    #[test]
    fn a_path_is_appended_to_the_path_of_the_base_url() {
        let base_url = Url::parse("http://shop.test/app/").unwrap();
        let resolve = |reference| NavigationTarget { base_url: Some(&base_url), reference }.resolve_url().unwrap();
        assert_eq!(resolve("/orders?page=2").as_str(), "http://shop.test/app/orders?page=2");
        assert_eq!(resolve("orders").as_str(), "http://shop.test/app/orders");
        assert_eq!(resolve("https://other.test/").as_str(), "https://other.test/");
    }

    #[test]
    fn a_path_without_a_base_url_is_invalid() {
        let error = NavigationTarget { base_url: None, reference: "/orders" }.resolve_url().unwrap_err();
        assert_eq!(error.code, HostErrorCode::Invalid);
    }
}
