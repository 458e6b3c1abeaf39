use super::{add_row, create_suite, has_zig, read_doc_examples, replace_in_file, run_without_tools};
use crate::support::{MockResponse, Project, Server};

fn add_c_scenario(project: &Project, id: &str, body: &str) {
    let source = format!("#include <assert.h>\n#include <tapgate.h>\nvoid run(void) {{\n{body}\n}}\n");
    project.write_file(&format!("scenarios/{id}.c"), source);
    add_row(project, id, &format!("scenarios/{id}.c"));
}

#[test]
fn changed_header_makes_the_component_stale() {
    if !has_zig() {
        return;
    }
    let project = create_suite();
    let source =
        "\u{feff}#include <tapgate.h>\r\n#include \"../my é.h\"\r\nvoid run(void) { check_ok(FINE, \"fine\"); }\r\n";
    project.write_file("scenarios/thé vert/scenario.c", source).write_file("scenarios/my é.h", "#define FINE 1\n");
    add_row(&project, "tea", "scenarios/thé vert");

    project
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("error[build-required]")
        .assert_output_contains("has not been built");
    run_without_tools(&project, &["build"]).assert_exit_code(3).assert_output_contains("pip install ziglang");
    run_without_tools(&project, &["doctor"]).assert_exit_code(3).assert_output_contains("pip install ziglang");
    project.run_tapgate(&["doctor"]).assert_exit_code(0).assert_output_contains("zig cc");
    project.run_suite(&["--build"]).assert_exit_code(0);
    replace_in_file(&project, "scenarios/my é.h", "1", "0");
    project
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("scenarios/my é.h has changed")
        .assert_output_contains("`tapgate build tea`");
    project.run_suite(&["--build"]).assert_exit_code(1).assert_case_failed("tea", "\"scenarios/thé vert/scenario.c:3");
    replace_in_file(&project, "scenarios/my é.h", "0", "missing()");
    project
        .run_tapgate(&["build"])
        .assert_exit_code(2)
        .assert_output_contains("missing")
        .assert_output_contains("error[build-failed]: cannot build scenarios/thé vert/scenario.c");
}

#[test]
fn early_exits_and_null_arguments_fail_the_case() {
    if !has_zig() {
        return;
    }
    let project = create_suite();
    add_c_scenario(&project, "asserts", "check_ok(true, \"first\");\nassert(1 > 2);");
    add_c_scenario(
        &project,
        "breaks",
        "check_ok(true, \"first\");\ntg_error e; catching(&e) { context_fixture(\"x\"); break; }",
    );
    add_c_scenario(&project, "returns", "check_ok(true, \"first\");\ncheck_eventually(1) { return; }");
    add_c_scenario(&project, "null", "check_matches(NULL, \".*\", \"absent\");");
    add_c_scenario(
        &project,
        "no-pattern",
        "context_write_out(\"a\", \"a\", 1);\ncheck_file_matches(\"a\", NULL, \"absent\");",
    );
    let output = project
        .run_suite(&["--build"])
        .assert_exit_code(1)
        .assert_output_excludes("unreachable")
        .assert_case_failed("no-pattern", "absent");
    let output = output
        .assert_case_failed("asserts", "assertion failed: 1 > 2")
        .assert_case_failed("asserts", "scenarios/asserts.c:5");
    output
        .assert_case_failed("breaks", "use `continue`")
        .assert_case_failed("returns", "use `continue`")
        .assert_case_failed("null", "absent");
}

#[test]
fn text_is_not_truncated_at_nul_or_accepted_as_a_condition() {
    if !has_zig() {
        return;
    }
    let server = Server::start(|_| MockResponse::new(200, "fine\0password"));
    let project = Project::new(&server.format_registry().replace("lanes.runtime", "lanes.none"));
    let body = "response_text(http_get(http_surface(\"api\"), \"/\"))";
    add_c_scenario(&project, "cut", &format!("check_lacks(json_of({body}), json_of(\"password\"), \"\");"));
    project
        .run_suite(&["--build"])
        .assert_exit_code(1)
        .assert_case_failed("cut", "holds a NUL")
        .assert_case_failed("cut", "scenarios/cut.c:4");
    add_c_scenario(&project, "pointer", "check_ok(json_get(\"[false]\", \"$[0]\"), \"\");");
    project.run_tapgate(&["build"]).assert_exit_code(2).assert_output_contains("text is no condition");
}

#[test]
fn values_reach_the_host_intact_under_a_low_memory_limit() {
    if !has_zig() {
        return;
    }
    let project = Project::new("[lanes.none]\nmemory = '20MiB'");
    project.write_file("scenarios/values.c", include_str!("values.c"));
    add_row(&project, "values", "scenarios/values.c");
    // The default stack of wasi-sdk.
    project.run_suite_with_env(&["--build"], &[("TAPGATE_CC", "zig cc -Wl,-z,stack-size=65536")]).assert_exit_code(0);
}

#[test]
fn generated_source_is_stale_after_an_input_changes() {
    if !has_zig() {
        return;
    }
    let project = create_suite();
    project.write_file("model.txt", "#include <tapgate.h>\nvoid run(void) { check_ok(1, \"fine\"); }\n");
    add_row(project.write_file("scenarios/keep", ""), "made", "scenarios/made.c");
    project
        .append_to_registry("build = ['cp', 'model.txt', 'scenarios/made.c']")
        .run_suite(&["--build"])
        .assert_exit_code(0);
    replace_in_file(&project, "model.txt", "(1,", "(0,");
    project
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("model.txt has changed")
        .assert_output_contains("`tapgate build made`");
    project.run_suite(&["--build"]).assert_exit_code(1);
}

#[test]
fn template_and_documented_examples_build() {
    if !has_zig() {
        return;
    }
    let project = create_suite();
    project.run_tapgate(&["new", "starter", "--lang", "c", "--lane", "none"]).assert_exit_code(0);
    for (id, source) in ["shop", "digest"].into_iter().zip(read_doc_examples("c.md", "c")) {
        project.write_file(&format!("scenarios/{id}.c"), source);
        add_row(&project, id, &format!("scenarios/{id}.c"));
    }
    project
        .run_tapgate(&["build"])
        .assert_exit_code(0)
        .assert_output_contains("built 3 sources")
        .assert_output_excludes("warning");
    project.run_suite(&["starter", "digest"]).assert_exit_code(0);
}

#[test]
fn retargeted_symlink_makes_the_component_stale() {
    if !has_zig() {
        return;
    }
    let project = create_suite();
    add_c_scenario(&project, "linked", "#include \"current/check.h\"");
    project
        .write_file("scenarios/v1/check.h", "check_ok(1, \"\");")
        .write_file("scenarios/v2/check.h", "check_ok(0, \"\");");
    let link = project.resolve_path("scenarios/current");
    std::os::unix::fs::symlink("v1", &link).unwrap();
    project.run_suite(&["--build"]).assert_exit_code(0);
    std::fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink("v2", &link).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("scenarios/current/check.h has changed");
    project.run_suite(&["--build"]).assert_exit_code(1);
}
