//! The root registry, against the shop.

use crate::support::{
    CommandOutput, Project, check_prerequisite, find_free_port, get_build_directory, get_repository_root,
};

fn run_demo(fault: &str) -> Option<CommandOutput> {
    let shop = get_build_directory().join("examples/shop");
    if !check_prerequisite("the shop (cargo build -p tapgate-demo --example shop)", shop.exists()) {
        return None;
    }
    let project = Project::empty();
    let log = project.resolve_path("demo.log");
    let api = find_free_port().to_string();
    let admin = find_free_port().to_string();
    let environment = [
        ("DEMO_SHOP", shop.to_str().unwrap()),
        ("DEMO_LOG", log.to_str().unwrap()),
        ("DEMO_API_PORT", &api),
        ("DEMO_ADMIN_PORT", &admin),
        ("DEMO_FAULT", fault),
    ];
    let output = project.run_suite_with_env(
        &["--build", "--no-skips", "--registry", get_repository_root().to_str().unwrap()],
        &environment,
    );
    assert_eq!(
        output.stdout.lines().filter(|line| line.starts_with("ok ") && !line.contains("gate")).count(),
        13,
        "{}",
        output.get_combined_output()
    );
    let token = std::fs::read_to_string(get_repository_root().join("scenarios-wasm/demo/admin-token")).unwrap();
    assert!(!output.read_report_file("events.jsonl").contains(token.trim()));
    Some(output)
}

#[test]
fn demo_is_green() {
    let Some(output) = run_demo("") else { return };
    output.assert_exit_code(0).assert_output_contains("ok 14 - fatal gate: clean");
}

#[test]
fn with_a_fault_every_scenario_passes_and_the_gate_names_the_cases() {
    let Some(output) = run_demo("1") else { return };
    let output = output
        .assert_exit_code(1)
        .assert_output_contains("not ok 14 - fatal gate")
        .assert_output_contains("ledger write failed");
    let blamed: Vec<_> = output.stdout.lines().filter(|line| line.trim_start().starts_with("from:")).collect();
    assert_eq!(blamed.len(), 2, "{}", output.stdout);
    for case in ["shipping", "signed-webhook"] {
        assert_eq!(blamed.iter().filter(|line| line.contains(case) && line.contains("/ship")).count(), 1, "{blamed:?}");
    }
}
