//! The values behind a guest's handles. They refer to a tab by index, so they need no running browser.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use url::Url;

use crate::locator_operations::ElementTarget;
use crate::page::DEFAULT_TIMEOUT;
use crate::page_operations::OpenedPage;
use crate::selector::{Selector, SelectorStep};
use crate::session::PageReference;

/// No case runs longer, and adding an arbitrary duration to an `Instant` can overflow.
const MAX_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone)]
pub struct PageHandle {
    pub tab_index: usize,
    pub base_url: Option<Arc<Url>>,
    /// It is shared with the page's locators, so that a change also applies to those that exist.
    timeout: Arc<Mutex<Duration>>,
}

impl From<OpenedPage> for PageHandle {
    fn from(OpenedPage { tab_index, base_url }: OpenedPage) -> Self {
        Self { tab_index, base_url: base_url.map(Arc::new), timeout: Arc::new(Mutex::new(DEFAULT_TIMEOUT)) }
    }
}

impl PageHandle {
    pub fn set_timeout(&self, timeout: Duration) {
        *self.timeout.lock() = timeout.min(MAX_TIMEOUT);
    }

    pub fn to_reference(&self) -> PageReference {
        PageReference { tab_index: self.tab_index, timeout: *self.timeout.lock() }
    }

    pub fn locate_document(&self) -> LocatorHandle {
        LocatorHandle { page: self.clone(), selector: Selector::default() }
    }
}

pub struct LocatorHandle {
    page: PageHandle,
    selector: Selector,
}

impl LocatorHandle {
    pub fn with_step(&self, step: SelectorStep) -> Self {
        Self { page: self.page.clone(), selector: self.selector.with_step(step) }
    }

    pub fn to_target(&self) -> ElementTarget<'_> {
        ElementTarget { page: self.page.to_reference(), selector: &self.selector }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::locator_operations::FillText;

    #[test]
    fn an_operation_has_the_current_timeout_of_its_page() {
        let page = PageHandle::from(OpenedPage { tab_index: 3, base_url: None });
        let locator = page.locate_document().with_step(SelectorStep::Label("Name".into()));
        page.set_timeout(Duration::MAX);
        let operation = json!(FillText { target: locator.to_target(), text: "Ann" });
        assert_eq!(operation["target"]["page"], json!({ "tab_index": 3, "timeout": MAX_TIMEOUT }));
        assert_eq!(operation["target"]["selector"]["steps"], json!([{ "label": "Name" }]));
        assert_eq!(operation["text"], "Ann");
    }
}
