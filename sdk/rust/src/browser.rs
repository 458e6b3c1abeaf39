//! Headless Chromium. A case's pages share cookies and storage with each other and with no other
//! case, and reach only the surfaces in the lane's `browser`.

use std::ops::Deref;
use std::time::Duration;

use serde_json::Value;

use crate::bindings::browser as wit;
use crate::{Result, json, to_milliseconds};

/// Opens a tab on a path under one of the registry's surfaces.
#[track_caller]
pub fn open(surface: &str, path: impl AsRef<str>) -> Result<Page> {
    Ok(Page::new(wit::Page::open(Some(surface), path.as_ref())?))
}

/// Opens a tab on a full URL.
#[track_caller]
pub fn open_url(url: impl AsRef<str>) -> Result<Page> {
    Ok(Page::new(wit::Page::open(None, url.as_ref())?))
}

/// A tab, open until the case ends. It is also the [`Locator`] of its whole document.
#[derive(Debug)]
pub struct Page {
    handle: wit::Page,
    document: Locator,
}

impl Deref for Page {
    type Target = Locator;

    fn deref(&self) -> &Locator {
        &self.document
    }
}

impl Page {
    fn new(handle: wit::Page) -> Self {
        Self { document: Locator(handle.document()), handle }
    }

    /// Loads a path under the surface that the page was opened on, or a full URL.
    #[track_caller]
    pub fn goto(&self, target: impl AsRef<str>) -> Result {
        Ok(self.handle.goto(target.as_ref())?)
    }

    /// Sets how long each later call on this page waits. By default, 30 s.
    pub fn set_timeout(&self, timeout: Duration) {
        self.handle.set_timeout(to_milliseconds(timeout));
    }

    /// The current URL.
    #[track_caller]
    pub fn url(&self) -> Result<String> {
        Ok(self.handle.url()?)
    }

    /// The document's title.
    #[track_caller]
    pub fn title(&self) -> Result<String> {
        Ok(self.handle.title()?)
    }

    /// The HTTP status of the document.
    #[track_caller]
    pub fn status(&self) -> Result<u16> {
        Ok(self.handle.status()?)
    }

    /// The value of a JavaScript expression in the page, once awaited.
    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Result<Value> {
        json::decode_value(&self.handle.evaluate(expression)?)
    }

    /// Writes a PNG of the viewport under the case's `out/`.
    #[track_caller]
    pub fn screenshot(&self, path: &str) -> Result {
        Ok(self.handle.screenshot(path)?)
    }
}

/// A query for elements, which each call evaluates again.
///
/// A call on one element waits until there is exactly one, and an action until it is also visible,
/// enabled and not covered, and then for the navigation that it starts. Texts and names match as
/// substrings, whatever their case and spacing; where some match exactly, only those count.
#[derive(Debug)]
#[must_use = "a locator does nothing until one of its methods is called"]
pub struct Locator(wit::Locator);

macro_rules! define_locator_methods {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident),*) -> $value:ty = $call:ident($($operand:expr),*);)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $name(&self, $($argument: &str),*) -> Result<$value> {
            Ok(self.0.$call($($operand),*)?)
        }
    )*};
}

impl Locator {
    /// Those inside it that match a CSS selector.
    pub fn by_css(&self, selector: &str) -> Self {
        Self(self.0.by_css(selector))
    }

    /// The innermost ones inside it that show this text.
    pub fn by_text(&self, text: &str) -> Self {
        Self(self.0.by_text(text))
    }

    /// The visible ones inside it with this ARIA role, and this accessible name unless it is `None`.
    pub fn by_role<'a>(&self, role: &str, name: impl Into<Option<&'a str>>) -> Self {
        Self(self.0.by_role(role, name.into()))
    }

    /// The form controls inside it with this label or placeholder.
    pub fn by_label(&self, label: &str) -> Self {
        Self(self.0.by_label(label))
    }

    /// One of the matches, counted from 0, or from the end when negative.
    pub fn nth(&self, index: i32) -> Self {
        Self(self.0.nth(index))
    }

    define_locator_methods! {
        /// Clicks the middle of the element.
        fn click() -> () = click();
        /// Moves the mouse over the element.
        fn hover() -> () = hover();
        /// Replaces the contents of an input, a text area or an editable element.
        fn fill(text) -> () = fill(text);
        /// Presses a key, such as `Enter`, `a` or `Control+a`.
        fn press(key) -> () = press(key);
        /// Chooses the option that has this value or label.
        fn select(choice) -> () = select(choice);
        /// Checks a checkbox or a radio button.
        fn check() -> () = set_checked(true);
        /// Unchecks a checkbox.
        fn uncheck() -> () = set_checked(false);
        /// The text as rendered, trimmed.
        fn text() -> String = text();
        /// The value of a form control.
        fn value() -> String = value();
        /// An attribute of the element.
        fn attribute(name) -> Option<String> = attribute(name);
        /// Whether a checkbox or a radio button is checked.
        fn is_checked() -> bool = is_checked();
        /// The text of each match, without waiting for any.
        fn texts() -> Vec<String> = texts();
        /// The number of matches, without waiting for any.
        fn count() -> u32 = count();
        /// Whether some match is visible now.
        fn is_visible() -> bool = is_visible();
        /// Waits until some match is visible.
        fn wait() -> () = wait(true);
        /// Waits until no match is visible.
        fn wait_hidden() -> () = wait(false);
    }
}
