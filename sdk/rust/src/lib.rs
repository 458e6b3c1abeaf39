//! Scenarios for tapgate. Build a `cdylib` for `wasm32-wasip2`, with `tapgate build`.
//!
//! ```ignore
//! use tapgate::{Result, check, http, json, must};
//!
//! tapgate::scenario!(run);
//!
//! fn run() -> Result {
//!     let response = http::surface("api")?.post("/orders").json(json!({ "title": "tea" })).send()?;
//!     must::status(&response, 201)?;
//!     check::equal(&response.json()?["title"], "tea", "the title is kept");
//!     Ok(())
//! }
//! ```

pub mod app;
mod attempt_result;
pub mod browser;
mod checks;
pub mod context;
pub mod docker;
mod entry;
mod error;
pub mod http;
pub mod inbox;
mod json;
pub mod judge;
pub mod log;
mod poll;
pub mod sign;
mod test_file;

use std::time::Duration;

pub use checks::{check, must, select, step};
#[doc(hidden)]
pub use entry::run_scenario;
pub use error::{Error, OrFail, Result};
pub use poll::Poll;
pub use serde_json::{self, Value, json};
#[doc(hidden)]
pub use test_file::{run_tests, test_exports};

#[doc(hidden)]
#[allow(missing_docs, unsafe_code, reason = "generated calls across the component boundary")]
pub mod bindings {
    wit_bindgen::generate!({
        world: "scenario",
        generate_all,
        pub_export_macro: true,
        default_bindings_module: "tapgate::bindings",
    });

    pub use self::tapgate::scenario::*;
}

/// Rounds up, so that a duration below one millisecond does not become zero.
fn to_milliseconds(duration: Duration) -> u64 {
    duration.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(u64::MAX)
}
