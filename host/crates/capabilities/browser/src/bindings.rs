//! Converts each call of the WIT interface `browser` to an operation.

use std::time::Duration;

use tapgate_capability::{DiscardAction, Operation, OperationError};
use tapgate_diagnostics::HostCallError;
use tapgate_http_client::missing_value::{self, unescape_keywords};
use tapgate_sandbox::{GuestState, HostBindings, HostResult};
use wasmtime::component::{HasSelf, Linker, Resource};

use self::tapgate::scenario::browser;
use crate::capability::BrowserCapability;
use crate::handles::{LocatorHandle, PageHandle};
use crate::locator_operations::{
    ClickElement, CountElements, FillText, GetAttribute, GetText, GetTexts, GetTitle, GetValue, HoverElement,
    IsChecked, IsVisible, PressKey, SelectOption, SetChecked, WaitForVisibility,
};
use crate::navigation::NavigationTarget;
use crate::page_errors::DocumentId;
use crate::page_operations::{EvaluateExpression, GetStatus, GetUrl, NavigatePage, OpenPage, SaveScreenshot};
use crate::selector::SelectorStep;
use crate::session::BrowserSession;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/browser@0.1.1;",
    imports: { default: async | trappable },
    with: {
        "tapgate:scenario/types": tapgate_sandbox::types,
        "tapgate:scenario/browser.page": crate::handles::PageHandle,
        "tapgate:scenario/browser.locator": crate::handles::LocatorHandle,
    },
});

impl HostBindings for BrowserCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        browser::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

impl browser::Host for GuestState {}

impl browser::HostPage for GuestState {
    async fn open(&mut self, surface: Option<String>, target: String) -> HostResult<Resource<PageHandle>> {
        if let Err(error) = reject_missing_value(self, &target) {
            return self.to_host_result(Err(error));
        }
        let session = self.capabilities.get_state::<BrowserSession>();
        let operation = OpenPage { surface: surface.as_deref(), target: &unescape_keywords(target) };
        let result = self.case.execute_operation(&*session, operation).await;
        if let Ok(page) = &result
            && let Some(document_id) = session.get_failed_document_id(page.tab_index).await
        {
            dismiss_on_discard(self, &session, document_id);
        }
        self.push_resource(result.map(PageHandle::from))
    }

    async fn goto(&mut self, page: Resource<PageHandle>, target: String) -> HostResult<()> {
        if let Err(error) = reject_missing_value(self, &target) {
            return self.to_host_result(Err(error));
        }
        let session = self.capabilities.get_state::<BrowserSession>();
        let page = self.table.get(&page)?.clone();
        let previous_id = session.get_failed_document_id(page.tab_index).await;
        let target = NavigationTarget { base_url: page.base_url.as_deref(), reference: &unescape_keywords(target) };
        let result = self.case.execute_operation(&*session, NavigatePage { page: page.to_reference(), target }).await;
        if let Some(document_id) = session.get_failed_document_id(page.tab_index).await
            && previous_id.as_ref() != Some(&document_id)
        {
            dismiss_on_discard(self, &session, document_id);
        }
        self.to_host_result(result)
    }

    async fn set_timeout(&mut self, page: Resource<PageHandle>, milliseconds: u64) -> wasmtime::Result<()> {
        self.table.get(&page)?.set_timeout(Duration::from_millis(milliseconds));
        Ok(())
    }

    async fn url(&mut self, page: Resource<PageHandle>) -> HostResult<String> {
        let page = self.table.get(&page)?.to_reference();
        let result = execute_operation(self, GetUrl { page }).await;
        self.to_host_result(result)
    }

    async fn title(&mut self, page: Resource<PageHandle>) -> HostResult<String> {
        let document = self.table.get(&page)?.locate_document();
        let result = execute_operation(self, GetTitle { target: document.to_target() }).await;
        self.to_host_result(result)
    }

    async fn status(&mut self, page: Resource<PageHandle>) -> HostResult<u16> {
        let page = self.table.get(&page)?.to_reference();
        let result = execute_operation(self, GetStatus { page }).await;
        self.to_host_result(result)
    }

    async fn evaluate(&mut self, page: Resource<PageHandle>, expression: String) -> HostResult<String> {
        let page = self.table.get(&page)?.to_reference();
        let result = execute_operation(self, EvaluateExpression { page, expression: &expression }).await;
        self.to_host_result(result)
    }

    async fn screenshot(&mut self, page: Resource<PageHandle>, path: String) -> HostResult<()> {
        let page = self.table.get(&page)?.to_reference();
        let result = execute_operation(self, SaveScreenshot { page, path }).await;
        self.to_host_result(result)
    }

    async fn document(&mut self, page: Resource<PageHandle>) -> wasmtime::Result<Resource<LocatorHandle>> {
        let document = self.table.get(&page)?.locate_document();
        Ok(self.table.push(document)?)
    }

    async fn drop(&mut self, page: Resource<PageHandle>) -> wasmtime::Result<()> {
        self.drop_resource(page)
    }
}

/// Implements each WIT function by executing the operation after its `=>`.
macro_rules! bind_locator_operations {
    ($($function:ident($($parameter:ident: $type:ty)?) -> $output:ty => $operation:ident $({ $field:ident: $value:expr })?;)*) => {$(
        async fn $function(&mut self, locator: Resource<LocatorHandle> $(, $parameter: $type)?) -> HostResult<$output> {
            let operation = $operation { target: self.table.get(&locator)?.to_target() $(, $field: $value)? };
            let result = execute_operation(self, operation).await;
            self.to_host_result(result)
        }
    )*};
}

type LocatorResult = wasmtime::Result<Resource<LocatorHandle>>;

impl browser::HostLocator for GuestState {
    async fn by_css(&mut self, locator: Resource<LocatorHandle>, selector: String) -> LocatorResult {
        narrow_locator(self, &locator, SelectorStep::Css(selector))
    }

    async fn by_text(&mut self, locator: Resource<LocatorHandle>, text: String) -> LocatorResult {
        narrow_locator(self, &locator, SelectorStep::Text(text))
    }

    async fn by_role(&mut self, locator: Resource<LocatorHandle>, role: String, name: Option<String>) -> LocatorResult {
        narrow_locator(self, &locator, SelectorStep::Role(role, name))
    }

    async fn by_label(&mut self, locator: Resource<LocatorHandle>, label: String) -> LocatorResult {
        narrow_locator(self, &locator, SelectorStep::Label(label))
    }

    async fn nth(&mut self, locator: Resource<LocatorHandle>, index: i32) -> LocatorResult {
        narrow_locator(self, &locator, SelectorStep::Nth(index))
    }

    bind_locator_operations! {
        click() -> () => ClickElement;
        hover() -> () => HoverElement;
        fill(text: String) -> () => FillText { text: &text };
        press(key: String) -> () => PressKey { key: &key };
        select(choice: String) -> () => SelectOption { choice: &choice };
        set_checked(checked: bool) -> () => SetChecked { is_checked: checked };
        text() -> String => GetText;
        value() -> String => GetValue;
        attribute(name: String) -> Option<String> => GetAttribute { name: &name };
        is_checked() -> bool => IsChecked;
        texts() -> Vec<String> => GetTexts;
        count() -> u32 => CountElements;
        is_visible() -> bool => IsVisible;
        wait(visible: bool) -> () => WaitForVisibility { is_visible: visible };
    }

    async fn drop(&mut self, locator: Resource<LocatorHandle>) -> wasmtime::Result<()> {
        self.drop_resource(locator)
    }
}

/// The future does not borrow `state`, which is not `Sync`.
fn execute_operation<O: Operation<Driver = BrowserSession>>(
    state: &GuestState,
    operation: O,
) -> impl Future<Output = Result<O::Output, OperationError>> + use<O> {
    let case = state.case.clone();
    let session = state.capabilities.get_state::<BrowserSession>();
    async move { case.execute_operation(&*session, operation).await }
}

fn narrow_locator(state: &mut GuestState, locator: &Resource<LocatorHandle>, step: SelectorStep) -> LocatorResult {
    let narrowed = state.table.get(locator)?.with_step(step);
    Ok(state.table.push(narrowed)?)
}

fn reject_missing_value(state: &mut GuestState, target: &str) -> Result<(), HostCallError> {
    missing_value::find_in_target(target).map_or(Ok(()), |missing| Err(state.reject_argument(missing.to_failure())))
}

/// Dismisses the 5xx status of `document_id` if the current poll attempt is discarded.
fn dismiss_on_discard(state: &mut GuestState, session: &BrowserSession, document_id: DocumentId) {
    let errors = session.errors.clone();
    state.add_discard_actions([DiscardAction::RunCallback(Box::new(move || errors.dismiss_document(&document_id)))]);
}
