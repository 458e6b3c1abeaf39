//! Any text is a registry or an error, and a valid one can be planned and compiled into grants.
#![no_main]

// The planner is included by path, since the runner's crate would add the WebAssembly runtime to the build.
#[expect(dead_code, reason = "the planner uses only some of the runner's codes")]
#[path = "../../host/crates/runner/src/error_codes.rs"]
mod error_codes;
#[path = "../../host/crates/runner/src/plan.rs"]
mod plan;

use std::sync::Arc;

use crate::plan::{Plan, Selection};
use tapgate_config::{Document, Environment, Suite};
use tapgate_policy::{Grants, collect_declared_urls};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let documents = vec![Document { path: "registry.toml".into(), text: text.into() }];
    let Ok(suite) =
        Suite::from_documents("/suite".into(), documents, Environment::Unbound, tapgate_policy::validate_grants)
            .map(Arc::new)
    else {
        return;
    };
    let _ = Plan::new(&suite.registry, &Selection::default()).map(|plan| plan.compute_hash(&suite.registry));
    for lane in suite.registry.lanes.keys() {
        Grants::new(suite.clone(), lane, collect_declared_urls(&suite).into()).list_rules();
    }
});
