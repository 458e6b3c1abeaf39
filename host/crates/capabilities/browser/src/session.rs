//! The browser capability's state for one attempt, which performs its operations.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tapgate_capability::{ApplicationError, CaseCapability, CaseContext, OperationError, async_trait};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tokio::sync::Mutex;

use crate::context::BrowserContext;
use crate::page::{DEFAULT_TIMEOUT, Page};
use crate::page_errors::{DocumentId, ErrorCollector};
use crate::shared_browser::SharedBrowser;
use crate::tab::Tab;

/// How long the pages get to run their queued tasks after the scenario has ended.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(5);

/// Identifies the page of an operation, and gives the operation's timeout.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct PageReference {
    pub tab_index: usize,
    pub timeout: Duration,
}

pub struct BrowserSession {
    pub errors: Arc<ErrorCollector>,
    browser: Arc<SharedBrowser>,
    case: Arc<CaseContext>,
    /// It is created when the first page opens.
    context: Mutex<Option<BrowserContext>>,
}

impl BrowserSession {
    pub fn new(browser: Arc<SharedBrowser>, case: Arc<CaseContext>) -> Self {
        Self { errors: Arc::new(ErrorCollector::new(case.clone())), browser, case, context: Mutex::default() }
    }

    /// Opens a blank tab and returns its index.
    pub async fn open_tab(&self) -> Result<usize, OperationError> {
        let mut current = self.context.lock().await;
        let context = match &mut *current {
            Some(context) => context,
            None => {
                let chromium = self.browser.get_or_start(&self.case).await?;
                current.insert(BrowserContext::create_context(chromium, self.case.clone(), self.errors.clone()).await?)
            }
        };
        Ok(context.open_tab().await?)
    }

    pub async fn get_page(&self, PageReference { tab_index, timeout }: PageReference) -> Result<Page, HostCallError> {
        let tab = self.get_tab(tab_index).await;
        Ok(Page { tab: tab.ok_or_else(|| HostErrorCode::Unreachable.with_message("the page closed"))?, timeout })
    }

    /// Returns the id of the tab's current document, if its status is 5xx.
    pub async fn get_failed_document_id(&self, tab_index: usize) -> Option<DocumentId> {
        self.get_tab(tab_index).await?.state().failed_document_id.clone()
    }

    async fn get_tab(&self, index: usize) -> Option<Arc<Tab>> {
        self.context.lock().await.as_mut()?.use_tab(index)
    }
}

#[async_trait]
impl CaseCapability for BrowserSession {
    /// Includes the errors that the scenario's last action is about to cause.
    async fn collect_application_errors(&self) -> Vec<ApplicationError> {
        let tabs = self.context.lock().await.as_ref().map(|context| context.list_tabs());
        let Some(tabs) = tabs else { return Vec::new() };
        if !self.case.recorder.is_failing() {
            flush_all_tasks(&tabs).await;
            if self.errors.wait_for_responses().await {
                flush_all_tasks(&tabs).await;
            }
        }
        self.errors.take_errors()
    }

    async fn finish_test(&self) {
        if let Some(context) = &mut *self.context.lock().await {
            context.finish_test().await;
        }
    }

    async fn tear_down(&self) {
        let context = self.context.lock().await.take();
        if let Some(context) = context {
            context.close_context().await;
        }
    }
}

/// Lets each tab run its queued tasks, and receives the events that they cause.
async fn flush_all_tasks(tabs: &[Arc<Tab>]) {
    let flush_tabs = async {
        for tab in tabs {
            // A crash is reported at teardown, and a denied navigation is already recorded.
            let _ = Page { tab: tab.clone(), timeout: DEFAULT_TIMEOUT }.flush_tasks().await;
        }
    };
    let _ = tokio::time::timeout(FLUSH_TIMEOUT, flush_tabs).await;
}
