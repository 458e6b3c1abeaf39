//! Very large selections.

use std::fmt::Write;

use crate::support::Project;

#[test]
fn excessive_repeat_is_refused() {
    let project = Project::new("[lanes.a]");
    project.add_scenario("one", "a", "check.ok(true);").add_scenario("two", "a", "check.ok(true);");
    for repeat_count in ["500001", "100000000", &usize::MAX.to_string()] {
        let output = project.run_suite(&["--repeat", repeat_count]).assert_exit_code(2);
        output
            .assert_output_contains("exceeds the limit of 1000000 cases")
            .assert_output_contains("at most --repeat 500000");
    }
}

#[test]
fn thousand_path_filters_select_from_five_thousand_rows() {
    let project = Project::empty();
    let mut registry = String::from("[lanes.a]\n");
    for index in 0..5000 {
        project.write_file(&format!("scenarios/s{index}.ts"), "");
        writeln!(registry, "[scenarios.s{index}]\nsource = 'scenarios/s{index}.ts'\nlane = 'a'").unwrap();
    }
    project.write_file("registry.toml", registry);
    let selected_indices = (0..5000).step_by(5);
    let filters = selected_indices.clone().map(|index| format!("./scenarios/s{index}.ts"));
    let output =
        project.wait_for_output(project.build_command(&["list"]).args(filters).spawn().unwrap()).assert_exit_code(0);
    assert!(output.stdout.lines().map(str::to_owned).eq(selected_indices.map(|index| format!("s{index:<4}  a"))));
}
