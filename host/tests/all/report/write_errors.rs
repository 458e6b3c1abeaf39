//! Reports that cannot be written, and runs that are killed.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use super::support::*;
use crate::support::check_prerequisite;

/// Adds a `stop` command that creates the file `stopped`, so that a test can check that teardown ran.
fn add_stop_command(shop: &ShopFixture) {
    let app = "[app]\nstart = [\"touch\", \"up\"]\nstop = [\"mv\", \"up\", \"stopped\"]";
    let health = "[surfaces.api]\nhealth_command = [\"test\", \"-e\", \"up\"]";
    let registry = shop.project.read_file("registry.toml").replace("[surfaces.api]", &format!("{app}\n{health}"));
    shop.project.write_file("registry.toml", registry);
}

#[test]
fn a_closed_pipe_ends_the_run_after_teardown() {
    let shop = ShopFixture::with_scenarios(&["held", "passes"]);
    add_stop_command(&shop);
    let response_guard = shop.response_lock.write().unwrap();
    let mut child = shop.start_blocked_run(&[]);
    drop(child.stdout.take());
    drop(response_guard);
    let output = shop
        .project
        .wait_for_output(child)
        .assert_exit_code(3)
        .assert_output_contains("error[report-write-failed]: cannot write standard output");
    assert!(shop.project.resolve_path("stopped").exists());
    assert_reports_agree(&output.report_directory, 3);
}

#[test]
fn a_full_standard_output_is_not_green() {
    let shop = ShopFixture::with_scenarios(&["passes"]);
    let child = shop.project.build_run_command(&[]).stdout(File::create("/dev/full").unwrap()).spawn().unwrap();
    assert_reports_agree(
        &shop
            .project
            .wait_for_output(child)
            .assert_exit_code(3)
            .assert_output_contains("No space left on device")
            .report_directory,
        3,
    );
}

#[test]
fn a_full_disk_is_not_green() {
    let shop = ShopFixture::with_scenarios(&["passes"]);
    add_stop_command(&shop);
    fs::create_dir(shop.project.resolve_path("../disk")).unwrap();
    let run_on_small_disk = |size: &str, command: &str| {
        let script = format!("mount -t tmpfs -o size={size} tmpfs ../disk && {command}");
        let child =
            shop.project.build_wrapper_command(&["unshare", "--map-root-user", "--mount", "sh", "-c", &script]).spawn();
        child.map(|child| shop.project.wait_for_output(child))
    };
    if !check_prerequisite(
        "a mount namespace",
        run_on_small_disk("4k", "true").is_ok_and(|output| output.exit_code == 0),
    ) {
        return;
    }
    // The smaller disk fills up immediately, and the larger one only when `report.html` is written.
    for size in ["8k", "40k"] {
        let command = "\"$TAPGATE\" run --report-dir ../disk/out; code=$?; rm -rf ../report; cp -R ../disk/out ../report; exit $code";
        let output = run_on_small_disk(size, command)
            .unwrap()
            .assert_exit_code(3)
            .assert_output_contains("No space left on device")
            .assert_output_contains("Bail out!");
        assert!(!shop.project.resolve_path("up").exists());
        for (file, validator, args) in
            [("run.tap", "prove", &["--exec", "cat"][..]), ("junit.xml", "junitparser", &["verify"])]
        {
            if output.report_directory.join(file).exists() {
                assert_validator_result(false, validator, args, &output.report_directory.join(file));
            }
        }
        assert_ne!(shop.project.run_tapgate(&["report", "../report"]).exit_code, 0);
    }
    assert!(shop.project.resolve_path("stopped").exists());
}

#[test]
fn an_unusable_report_directory_runs_no_case() {
    let shop = ShopFixture::with_scenarios(&["passes"]);
    shop.project
        .run_tapgate(&["run", "--report-dir", "app.log/reports"])
        .assert_exit_code(3)
        .assert_output_contains("cannot write app.log/reports");
    shop.project
        .run_tapgate(&["run", "--report-dir", "scenarios"])
        .assert_exit_code(2)
        .assert_output_contains("new or empty directory")
        .assert_output_contains("error[report-directory-conflict]");
    assert_eq!(fs::read_dir(shop.project.resolve_path("scenarios")).unwrap().count(), 1);
    assert_eq!(shop.server.get_connection_count(), 0);
}

#[test]
fn a_killed_run_is_rendered_and_never_green() {
    let shop = ShopFixture::with_scenarios(&["passes", "held"]);
    let _response_guard = shop.response_lock.write().unwrap();
    let mut child = shop.start_blocked_run(&[]);
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "ok 1 - passes"), "test points must be written during the run");
    child.kill().unwrap();
    let killed_run = shop.project.wait_for_output(child);
    assert_validator_result(false, "prove", &["--exec", "cat"], &killed_run.report_directory.join("run.tap"));

    let events = killed_run.read_report_file("events.jsonl");
    let output = shop
        .project
        .run_tapgate(&["report", "../report"])
        .assert_exit_code(3)
        .assert_case_passed("passes")
        .assert_output_contains("the run is incomplete");
    assert!(output.get_tap_point("held").starts_with("not ok"));
    assert_reports_agree(&killed_run.report_directory, 3);
    assert_eq!(killed_run.read_report_file("events.jsonl"), events);
}
