//! The operations on a page as a whole.

use serde::{Deserialize, Serialize};
use tapgate_capability::{Authorizer, CaseContext, Operation, OperationError, OperationOutput, OperationPermit};
use tapgate_diagnostics::{HostCallError, suggest_name};
use tapgate_redaction::Redactor;
use url::Url;

use crate::navigation::{NavigationTarget, reject_placeholders};
use crate::page::DEFAULT_TIMEOUT;
use crate::session::{BrowserSession, PageReference};

/// Opens a tab and loads `target`, which is a full URL or a path under `surface`.
#[derive(Serialize)]
pub struct OpenPage<'a> {
    pub surface: Option<&'a str>,
    pub target: &'a str,
}

#[derive(Serialize, Deserialize)]
pub struct OpenedPage {
    pub tab_index: usize,
    /// The URL under which later navigations resolve a path.
    pub base_url: Option<Url>,
}

impl OperationOutput for OpenedPage {
    /// `base_url` comes from the registry or from the scenario, and is not passed to the scenario.
    fn replace_secrets(&mut self, _: &Redactor) {}
}

impl OpenPage<'_> {
    fn get_navigation_target<'a>(&'a self, case: &'a CaseContext) -> Result<NavigationTarget<'a>, HostCallError> {
        let surfaces = case.grants.surfaces();
        let get_surface_url = |name: &str| {
            surfaces.get(name).ok_or_else(|| {
                let suggestion = suggest_name(name, surfaces.keys());
                HostCallError::invalid(format_args!("there is no surface `{name}`; {suggestion}"))
            })
        };
        Ok(NavigationTarget { base_url: self.surface.map(get_surface_url).transpose()?, reference: self.target })
    }
}

impl Operation for OpenPage<'_> {
    const NAME: &'static str = "browser.open";
    const IS_EXTERNAL: bool = true;
    type Driver = BrowserSession;
    type Output = OpenedPage;

    fn authorize_io(&self, _: &BrowserSession, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        self.get_navigation_target(authorizer.case())?.authorize_navigation(authorizer)
    }

    async fn perform_io(
        self,
        session: &BrowserSession,
        permit: &OperationPermit<'_>,
    ) -> Result<OpenedPage, OperationError> {
        let target = self.get_navigation_target(permit.case())?;
        let url = target.resolve_url()?;
        let tab_index = session.open_tab().await?;
        session.get_page(PageReference { tab_index, timeout: DEFAULT_TIMEOUT }).await?.load_url(&url).await?;
        Ok(OpenedPage { tab_index, base_url: target.base_url.cloned().or_else(|| url.join("/").ok()) })
    }
}

#[derive(Serialize)]
pub struct NavigatePage<'a> {
    pub page: PageReference,
    pub target: NavigationTarget<'a>,
}

impl Operation for NavigatePage<'_> {
    const NAME: &'static str = "browser.goto";
    const IS_EXTERNAL: bool = true;
    type Driver = BrowserSession;
    type Output = ();

    fn authorize_io(&self, _: &BrowserSession, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        self.target.authorize_navigation(authorizer)
    }

    async fn perform_io(self, session: &BrowserSession, _: &OperationPermit<'_>) -> Result<(), OperationError> {
        Ok(session.get_page(self.page).await?.load_url(&self.target.resolve_url()?).await?)
    }
}

#[derive(Serialize)]
pub struct EvaluateExpression<'a> {
    pub page: PageReference,
    pub expression: &'a str,
}

impl Operation for EvaluateExpression<'_> {
    const NAME: &'static str = "browser.evaluate";
    const IS_EXTERNAL: bool = true;
    type Driver = BrowserSession;
    /// JSON text.
    type Output = String;

    fn authorize_io(&self, _: &BrowserSession, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        reject_placeholders(authorizer, self.expression)
    }

    async fn perform_io(self, session: &BrowserSession, _: &OperationPermit<'_>) -> Result<String, OperationError> {
        Ok(session.get_page(self.page).await?.evaluate_expression(self.expression).await?)
    }
}

/// Defines an operation that calls a method of `Page` and sends nothing to the page. It needs no
/// grant, since opening the page required one.
macro_rules! define_read_operation {
    ($type:ident, $name:literal, $method:ident($($field:ident: $field_type:ty)?) -> $output:ty) => {
        #[derive(Serialize)]
        pub struct $type {
            pub page: PageReference,
            $(pub $field: $field_type,)?
        }

        impl Operation for $type {
            const NAME: &'static str = $name;
            const IS_EXTERNAL: bool = true;
            type Driver = BrowserSession;
            type Output = $output;

            fn authorize_io(&self, _: &BrowserSession, _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
                Ok(())
            }

            async fn perform_io(self, session: &BrowserSession, _: &OperationPermit<'_>) -> Result<$output, OperationError> {
                Ok(session.get_page(self.page).await?.$method($(&self.$field)?).await?)
            }
        }
    };
}

define_read_operation!(GetUrl, "browser.url", get_url() -> String);
define_read_operation!(GetStatus, "browser.status", get_status() -> u16);
define_read_operation!(SaveScreenshot, "browser.screenshot", save_screenshot(path: String) -> ());
