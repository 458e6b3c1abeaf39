//! Input that exceeds a limit is rejected with the name of the limit, while the host's memory is capped.

use std::fs::File;

use crate::support::{CommandOutput, Project};

/// A run that cannot allocate more than 1 GiB.
fn run_capped(project: &Project) -> CommandOutput {
    let script = "ulimit -d 1048576 && exec \"$TAPGATE\" run --jobs 1 --report-dir ../report";
    project.wait_for_output(project.build_wrapper_command(&["sh", "-c", script]).spawn().unwrap())
}

#[test]
fn a_file_of_any_size_is_refused_unread() {
    let files = [
        ("registry.toml", 2, "over the limit of 8MiB"),
        ("key", 2, "over the limit of 32KiB"),
        ("scenarios/huge.wasm", 2, "over 256MiB"),
        ("scenarios/s.ts", 2, "8 MiB"),
        ("scenarios/fixture", 1, "over 64MiB, the lane's `max_body`"),
    ];
    for (file, code, limit) in files {
        let project = Project::new("secrets.key.file = 'key'\n[lanes.l]");
        project.add_scenario("s", "l", "context.fixture('fixture');").append_to_registry("fixtures = 'scenarios'");
        if file.ends_with(".wasm") {
            project.append_to_registry(&format!("[scenarios.huge]\nsource = '{file}'\nlane = 'l'"));
        }
        File::create(project.resolve_path(file)).unwrap().set_len(8 << 30).unwrap();
        run_capped(&project).assert_exit_code(code).assert_output_contains(limit);
    }
}

#[test]
fn case_that_exceeds_a_limit_fails_alone() {
    let project = Project::new("[lanes.l]");
    let scripts = [
        ("steps", "const deeper = () => step('s', deeper); deeper();", "steps nest more than 32 deep"),
        ("polls", "const deeper = () => check.eventually(deeper); deeper();", "nests more than 32 deep"),
        ("held", "check.eventually(() => { for (;;) check.ok(true, 'x'.repeat(2000)); });", "inside `eventually`"),
        ("writes", "for (;;) context.writeOut('a', '');", "in 10000 writes"),
        ("depth", "check.jsonEqual('['.repeat(1e6), '1');", "recursion limit"),
        ("exponent", "check.jsonEqual('1e' + '9'.repeat(1e6), '1');", "more than 30 digits"),
        ("schema", "check.schema(1, { description: 'x'.repeat(3 << 20) });", "over the limit"),
    ];
    for (id, body, _) in scripts {
        project.add_scenario(id, "l", body);
    }
    project.add_scenario("fine", "l", "check.ok(true);");
    scripts
        .iter()
        .fold(run_capped(&project).assert_exit_code(1).assert_case_passed("fine"), |output, (id, _, limit)| {
            output.assert_case_failed(id, limit)
        });
}

#[test]
fn a_run_fits_in_a_small_address_space_and_its_guests_stay_in_bounds() {
    let project = Project::new("[lanes.l]");
    project.add_scenario("fine", "l", "check.equal('x'.repeat(40 << 20).length, 40 << 20);");
    super::add_component_scenario(
        &project,
        "astray",
        "l",
        &super::build_component_running("(drop (i32.load (i32.const 0x200000)))"),
    );
    let swallows = r#"(memory $small 1 1) (func (export "run") (result i32) (drop (memory.grow $small (i32.const 1))) (i32.const 0))"#;
    super::add_component_scenario(&project, "swallows", "l", &super::build_component("", swallows));
    let many = "(memory 1) ".repeat(20) + r#"(func (export "run") (result i32) (i32.const 0))"#;
    super::add_component_scenario(&project, "many", "l", &super::build_component("", &many));
    project.add_scenario("long", "l", &"check.ok(true);\n".repeat(5000));
    let script = "ulimit -v 3145728 && exec \"$TAPGATE\" run --report-dir ../report";
    let output = project.wait_for_output(project.build_wrapper_command(&["sh", "-c", script]).spawn().unwrap());
    output
        .assert_exit_code(1)
        .assert_case_passed("fine")
        .assert_case_failed("astray", "out of bounds")
        .assert_case_failed("swallows", "cannot grow")
        .assert_case_failed("many", "memory count")
        .assert_case_passed("long");
}
