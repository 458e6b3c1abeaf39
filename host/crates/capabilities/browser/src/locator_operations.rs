//! The operations on the elements that a selector matches.

use serde::Serialize;
use tapgate_capability::{Authorizer, Operation, OperationError, OperationPermit};
use tapgate_diagnostics::HostCallError;

use crate::locator::Locator;
use crate::navigation::reject_placeholders;
use crate::selector::Selector;
use crate::session::{BrowserSession, PageReference};

#[derive(Serialize)]
pub struct ElementTarget<'a> {
    pub page: PageReference,
    pub selector: &'a Selector,
}

/// Defines an operation that calls a method of `Locator`. It needs no grant, since opening the page
/// required one. Its selector and its argument enter the page, so neither may contain a placeholder.
macro_rules! define_locator_operations {
    ($lifetime:lifetime; $($type:ident, $name:literal, $method:ident($($field:ident: $field_type:ty)?) -> $output:ty;)*) => {$(
        #[derive(Serialize)]
        pub struct $type<$lifetime> {
            pub target: ElementTarget<$lifetime>,
            $(pub $field: $field_type,)?
        }

        impl Operation for $type<'_> {
            const NAME: &'static str = $name;
            const IS_EXTERNAL: bool = true;
            type Driver = BrowserSession;
            type Output = $output;

            fn authorize_io(&self, _: &BrowserSession, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
                reject_placeholders(authorizer, &serde_json::to_string(self).expect("an operation is serializable"))?;
                self.target.selector.check_length()
            }

            async fn perform_io(self, session: &BrowserSession, _: &OperationPermit<'_>) -> Result<$output, OperationError> {
                let locator = Locator { page: session.get_page(self.target.page).await?, selector: self.target.selector };
                Ok(locator.$method($(self.$field)?).await?)
            }
        }
    )*};
}

define_locator_operations! { 'a;
    ClickElement, "browser.click", click_element() -> ();
    HoverElement, "browser.hover", hover_element() -> ();
    FillText, "browser.fill", fill_text(text: &'a str) -> ();
    PressKey, "browser.press", press_key(key: &'a str) -> ();
    SelectOption, "browser.select", select_option(choice: &'a str) -> ();
    SetChecked, "browser.set-checked", set_checked(is_checked: bool) -> ();
    GetTitle, "browser.title", get_title() -> String;
    GetText, "browser.text", get_text() -> String;
    GetValue, "browser.value", get_value() -> String;
    GetAttribute, "browser.attribute", get_attribute(name: &'a str) -> Option<String>;
    IsChecked, "browser.is-checked", is_checked() -> bool;
    GetTexts, "browser.texts", get_texts() -> Vec<String>;
    CountElements, "browser.count", count_elements() -> u32;
    IsVisible, "browser.is-visible", is_visible() -> bool;
    WaitForVisibility, "browser.wait", wait_for_visibility(is_visible: bool) -> ();
}
