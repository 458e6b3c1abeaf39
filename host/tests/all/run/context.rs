use super::add_adapter;
use crate::support::Project;

#[test]
fn an_adapter_capability_needs_its_grant() {
    let project = add_adapter(Project::new("[lanes.l]\napp = [\"org\"]"));
    project.add_scenario("allowed", "l", "check.equal(app.call('org', { n: 1 }), { n: 1 });").add_scenario(
        "denied",
        "l",
        "app.call('wipe');",
    );
    project.run_suite(&[]).assert_case_passed("allowed").assert_case_failed("denied", r#"add app = [\"wipe\"]"#);
    assert!(project.read_file("calls.log").contains("org") && !project.read_file("calls.log").contains("wipe"));
}

#[test]
fn a_reference_depends_on_the_case_and_the_namespace_alone() {
    let project = Project::new("[lanes.l]\n[variants.x]\n[variants.y]");
    project.add_scenario(
        "it",
        "l",
        "log.info(context.reference); check.matches(context.reference, '^[a-z][a-z0-9]{15}$');",
    );
    project.append_to_registry("applies_to = ['x', 'y']");
    let references = |namespace| -> Vec<_> {
        let output = project.run_suite(&["--jobs", "1", "--namespace", namespace]).assert_exit_code(0);
        output.read_events("log").iter().map(|event| event["message"].clone()).collect()
    };
    let first = references("a");
    let again = references("a");
    let elsewhere = references("b");
    assert!(first == again && first[0] != first[1] && first[0] != elsewhere[0]);
}

#[test]
fn a_row_overrides_the_params_of_its_variant() {
    let project = Project::new("[lanes.l]\n[variants.x]\nparams = { a = '${A}', b = 1 }");
    project.add_scenario(
        "it",
        "l",
        "check.equal([context.variant, context.param('a'), context.param('b')], ['x', 'bound', [2]]);",
    );
    project
        .append_to_registry("applies_to = ['x']\nparams = { b = [2] }")
        .run_suite_with_env(&[], &[("A", "bound")])
        .assert_exit_code(0)
        .assert_case_passed("x/it");
}

#[test]
fn a_missing_secret_is_unverified_unless_the_lane_may_skip() {
    let project = Project::new("[secrets.key]\nenv = 'NO_SUCH_KEY'\n[lanes.strict]\nsecrets = ['key']");
    project.append_to_registry("[lanes.lenient]\nsecrets = ['key']\nskip_if_missing = true").add_scenario(
        "fine",
        "strict",
        "check.ok(true);",
    );
    for lane in ["strict", "lenient"] {
        project.add_scenario(lane, lane, "try { context.secret('key') } catch {} check.ok(true);");
    }
    project.run_suite(&["fine", "strict"]).assert_exit_code(3).assert_output_contains("NO_SUCH_KEY is not set");
    project.run_suite(&["fine", "lenient"]).assert_exit_code(0).assert_output_contains("lenient # SKIP");
    project.run_suite(&["fine", "lenient", "--no-skips"]).assert_exit_code(1);
}

#[test]
fn skip_does_not_clear_a_failure() {
    let project = Project::new("[lanes.l]");
    project.add_scenario("late", "l", "check.ok(false, 'first'); context.skip('then');").add_scenario(
        "early",
        "l",
        "context.skip('why');",
    );
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("late", "first")
        .assert_output_contains("ok 2 - early # SKIP why");
    project.run_suite(&["early"]).assert_exit_code(3);
}

#[test]
fn a_retry_does_not_see_what_the_first_attempt_wrote() {
    let project = Project::new("[lanes.l]");
    project.add_scenario("it", "l", "check.fileExists('a/b.txt'); context.writeOut('a/b.txt', 'kept');");
    assert_eq!(
        project.run_suite(&["--retries", "1"]).assert_exit_code(1).read_report_file("cases/it/out/a/b.txt"),
        "kept"
    );
}
