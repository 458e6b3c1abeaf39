//! The steps by which a locator finds elements.

use std::fmt;

use serde::Serialize;
use tapgate_diagnostics::HostCallError;

/// The length of a selector's `Display` output.
const MAX_SELECTOR_BYTES: usize = 4 << 10;

/// `script/find.js` reads the serialized form.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SelectorStep {
    Css(String),
    Text(String),
    /// An ARIA role, and optionally an accessible name.
    Role(String, Option<String>),
    Label(String),
    Nth(i32),
}

impl fmt::Display for SelectorStep {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Css(selector) => write!(formatter, "css({selector:?})"),
            Self::Text(text) => write!(formatter, "text({text:?})"),
            Self::Role(role, None) => write!(formatter, "role({role:?})"),
            Self::Role(role, Some(name)) => write!(formatter, "role({role:?}, {name:?})"),
            Self::Label(label) => write!(formatter, "label({label:?})"),
            Self::Nth(index) => write!(formatter, "nth({index})"),
        }
    }
}

/// Each step narrows the matches of the previous one. The default has no steps and selects the document.
#[derive(Debug, Default, Serialize)]
pub struct Selector {
    pub steps: Vec<SelectorStep>,
    /// The WIT functions that add a step cannot fail, so the error is deferred to the selector's use.
    is_too_long: bool,
}

impl Selector {
    pub fn with_step(&self, step: SelectorStep) -> Self {
        if self.is_too_long || format!("{self}.{step}").len() > MAX_SELECTOR_BYTES {
            return Self { steps: Vec::new(), is_too_long: true };
        }
        Self { steps: self.steps.iter().cloned().chain([step]).collect(), is_too_long: false }
    }

    pub fn check_length(&self) -> Result<(), HostCallError> {
        if self.is_too_long {
            return Err(HostCallError::invalid(format_args!("a locator has at most {MAX_SELECTOR_BYTES} bytes")));
        }
        Ok(())
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("page")?;
        self.steps.iter().try_for_each(|step| write!(formatter, ".{step}"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn steps_are_displayed_and_serialized_in_order() {
        let selector =
            Selector::default().with_step(SelectorStep::Role("row".into(), None)).with_step(SelectorStep::Nth(-1));
        assert_eq!(selector.to_string(), r#"page.role("row").nth(-1)"#);
        assert_eq!(json!(selector.steps), json!([{ "role": ["row", null] }, { "nth": -1 }]));
        assert_eq!(selector.check_length(), Ok(()));
    }

    #[test]
    fn a_selector_over_the_limit_stays_invalid_and_stores_no_steps() {
        let too_long = Selector::default().with_step(SelectorStep::Css("a".repeat(MAX_SELECTOR_BYTES)));
        let extended = too_long.with_step(SelectorStep::Nth(0));
        assert!(too_long.check_length().is_err() && extended.check_length().is_err());
        assert!(extended.steps.is_empty());
    }
}
