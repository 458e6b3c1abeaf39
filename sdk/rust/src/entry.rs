//! The entry point that the host calls.

use std::io::{self, Write};

use crate::bindings::{assert, types};
use crate::error::{Error, Result, to_wit_position};

/// Makes a `fn() -> tapgate::Result` the crate's scenario.
#[macro_export]
macro_rules! scenario {
    ($run:path) => {
        const _: () = {
            struct Scenario;

            impl $crate::bindings::Guest for Scenario {
                fn run() -> ::core::result::Result<(), $crate::bindings::types::Error> {
                    $crate::run_scenario($run)
                }
            }

    $crate::bindings::export!(Scenario with_types_in $crate::bindings);
        };
    };
}

/// Runs a scenario, and reports its error or panic with the position.
pub fn run_scenario(run: fn() -> Result) -> Result<(), types::Error> {
    std::panic::set_hook(Box::new(|panic| {
        let message = format!("panicked: {}", panic.payload_as_str().unwrap_or("with no message"));
        assert::raised(&types::Error { code: "panic".into(), message }, panic.location().map(to_wit_position).as_ref());
    }));
    let result = run();
    // Flushes an unterminated line. This fails only past the lane's `max_output`, and then the case has failed.
    let _ = io::stdout().flush();
    result.map_err(|error| {
        error.record_failure();
        Error::new_stopped().into_wit()
    })
}
