//! The request and response that a failure shows.

use tapgate_events::Exchange;

use crate::run_context::RunContext;

/// Formatting is deferred until a check fails, so that a passing case does not pay for it.
pub trait FormatExchange: Send + Sync {
    fn format_exchange(&self, run: &RunContext) -> Exchange;
}
