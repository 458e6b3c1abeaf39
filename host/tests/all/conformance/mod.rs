//! The SDKs agree with each other and with the WIT, and components of a released WIT keep running.

mod bindings;
mod languages;
mod suite;

use crate::support::Project;

/// The component is C that links every function of WIT 0.1.0, so it loads only while each keeps
/// its name and type. Never rebuild it.
#[test]
fn a_component_of_wit_0_1_0_still_runs() {
    let project = Project::new("[lanes.none]\n[scenarios.frozen]\nsource = 'scenarios/frozen.wasm'\nlane = 'none'");
    project.write_file("scenarios/frozen.wasm", include_bytes!("frozen/wit-0.1.0.wasm"));
    let output = project.run_suite(&[]).assert_exit_code(0);
    assert!(output.read_report_file("cases/frozen/scenario.tap").contains("the digest of abc"));
}
