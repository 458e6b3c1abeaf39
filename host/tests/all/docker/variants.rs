//! Variants, and scenarios that are a command.

use super::{add_docker_scenario, list_leftover_objects, read_all_reports};
use crate::support::Project;

const VARIANTS: &str = r#"
[gate]
settle = "0s"

[secrets.key]
env = "AGENT_KEY"
reveal_to = ["tapgate-test/busybox"]

[mounts.home]
source = "home"
mode = "copy"

[variants.plain]
image = "tapgate-test/busybox"
command = ["sh", "-c"]
env = { WHO = "plain" }

[variants.agent]
image = "tapgate-test/busybox"
command = ["sh", "-c"]
secrets = { KEY = "key" }
mounts = { "/home/app" = "home" }
requires_any = ["key", "home"]
skip_if_missing = true

[lanes.both]
timeout = "4m"
docker = { variants = ["plain", "agent"] }

[lanes.images]
docker = { images = ["tapgate-test/*"] }
"#;

#[test]
fn a_variant_supplies_its_available_parts_and_skips_without_any() {
    require_engine!();
    let project = Project::new(VARIANTS);
    let body = r#"log.info("saw " + docker.run({ args: ["echo $WHO ${#KEY} $(cat /home/app/login)"] }).stdout.trim()); check.ok(true);"#;
    add_docker_scenario(&project, "it", "both", body).append_to_registry(r#"applies_to = ["plain", "agent"]"#);

    let output = project.run_suite(&[]).assert_exit_code(0).assert_case_passed("plain/it");
    assert!(
        output.get_tap_point("agent/it").contains("# SKIP")
            && output.get_tap_point("agent/it").contains("AGENT_KEY is not set")
    );
    assert!(read_all_reports(&output).contains("saw plain 0"));
    let output = project.run_suite_with_env(&["agent/it"], &[("AGENT_KEY", "twelve-chars")]).assert_exit_code(0);
    assert!(read_all_reports(&output).contains("saw 12"));
    let output = project.write_file("home/login", "signed in").run_suite(&["agent/it"]).assert_exit_code(0);
    assert!(read_all_reports(&output).contains("saw 0 signed in"));
}

#[test]
fn image_grants_and_variant_grants_do_not_imply_each_other() {
    let project = Project::new(VARIANTS);
    add_docker_scenario(&project, "by-image", "images", r#"docker.run({ variant: "agent", args: ["true"] });"#);
    add_docker_scenario(&project, "by-variant", "both", r#"runShell("true");"#);
    add_docker_scenario(&project, "placeholder", "both", r#"context.secret("key");"#);
    let output = project.run_suite_with_env(&[], &[("AGENT_KEY", "twelve-chars")]).assert_exit_code(1);
    output
        .assert_case_failed("by-image", "docker.variants")
        .assert_case_failed("by-variant", "docker.images")
        .assert_case_failed("placeholder", "denied");
}

#[test]
fn a_command_passes_skips_or_fails_by_its_exit_code() {
    require_engine!();
    let project = Project::new(VARIANTS);
    let add_command_scenario = |id: &str, command: &str| {
        project.append_to_registry(&format!(
            "[scenarios.{id}]\ncommand = {command}\nlane = \"both\"\napplies_to = [\"plain\"]"
        ));
    };
    add_command_scenario("passes", r#"["sh", "-c", "cat /fixtures/a >/out/$WHO"]"#);
    project.write_file("scenarios/data/a", "fixture").append_to_registry("fixtures = \"scenarios/data\"");
    add_command_scenario("skips", r#"["sh", "-c", "echo no licence; exit 78"]"#);
    add_command_scenario("fails", r#"["sh", "-c", "echo it broke >&2; exit 3"]"#);
    add_command_scenario("absent", r#"["absent"]"#);
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("plain/passes")
        .assert_output_contains("# SKIP no licence");
    let output = output.assert_case_failed("plain/fails", "it broke").assert_case_failed("plain/absent", "did not run");
    assert_eq!(output.read_report_file("cases/plain/passes/out/plain"), "fixture");
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}
