//! What a run leaves of an earlier run's reports, and what happens when its own disappear.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{MockResponse, Project, Server};

fn create_project() -> Project {
    let project = Project::new("[lanes.a]");
    project.add_scenario("first", "a", "check.ok(true); context.writeOut('note.txt', 'written');");
    project
}

#[track_caller]
fn assert_not_green(project: &Project, directory: &str) {
    assert!(!project.read_file(&format!("{directory}/run.tap")).contains("# green"));
    assert_ne!(project.run_tapgate(&["report", directory, "--report-dir", "../again"]).exit_code, 0);
}

#[test]
fn refused_run_leaves_no_green_report() {
    let project = create_project();
    for arguments in [&["--last-failed"][..], &["--no-such-flag"], &["--watch", "no-such-row"]] {
        project.run_tapgate(&["run"]).assert_exit_code(0);
        project.run_tapgate(&[&["run"], arguments].concat()).assert_exit_code(2);
        assert_not_green(&project, ".tapgate/latest");

        project.run_suite(&[]).assert_exit_code(0);
        project.run_tapgate(&["run"]).assert_exit_code(0);
        project.run_suite(arguments).assert_exit_code(2);
        assert_not_green(&project, "../report");
        assert_not_green(&project, ".tapgate/latest");
    }
    for report_directory in ["scenarios", "../absent"] {
        project.run_tapgate(&["run"]).assert_exit_code(0);
        project.run_tapgate(&["run", "--last-failed", "--report-dir", report_directory]).assert_exit_code(2);
        assert_not_green(&project, ".tapgate/latest");
    }
}

#[test]
fn bad_flag_finds_the_registry_option_and_only_run_commands_count() {
    let project = create_project();
    project.run_tapgate(&["run"]).assert_exit_code(0);
    project.run_tapgate(&["list", "run", "--no-such-flag"]).assert_exit_code(2);
    project.run_tapgate(&["run", "--dry-run", "--last-failed"]).assert_exit_code(2);
    assert!(project.read_file(".tapgate/latest/run.tap").contains("# green"));

    let mut command = project.build_command(&["--registry", "suite", "run", "--no-such-flag"]);
    project.wait_for_output(command.current_dir(project.resolve_path("..")).spawn().unwrap()).assert_exit_code(2);
    assert_not_green(&project, ".tapgate/latest");
}

#[test]
fn latest_link_follows_a_run_with_report_dir() {
    let project = create_project();
    project.run_tapgate(&["run"]).assert_exit_code(0);
    project.add_scenario("failing", "a", "check.ok(false);").run_suite(&[]).assert_exit_code(1);
    assert_not_green(&project, ".tapgate/latest");
}

#[test]
fn deleting_reports_during_a_run_exits_3() {
    for deleted_path in ["../report", "../report/events.jsonl"] {
        let project = Project::empty();
        let path = project.resolve_path(deleted_path);
        let server = Server::start(move |_| {
            fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)).unwrap();
            MockResponse::new(200, "")
        });
        project.write_file("registry.toml", server.format_registry());
        project.add_scenario("deletes", "runtime", "check.status(http.surface('api').get('/'), 200);");
        let output =
            project.run_suite(&[]).assert_exit_code(3).assert_output_contains("was deleted or replaced during the run");
        assert!(output.read_report_file("report.html").contains("<span>exit 3</span>"));

        project.add_scenario("next", "runtime", "check.ok(true);").run_suite(&["next"]).assert_exit_code(0);
    }
}

#[test]
fn replacing_a_run_removes_its_files_and_keeps_the_users() {
    let project = create_project();
    project.add_scenario("retried", "a", "context.writeOut('note.txt', ''); check.ok(false);");
    project.append_to_registry("applies_to = ['blue']\n[variants.blue]");
    project.run_suite(&["--retries", "1"]).assert_exit_code(1);
    let user_files = [
        "cases/notes.txt",
        "cases/first/notes.txt",
        "cases/blue/notes.txt",
        "cases/backup/scenario.tap",
        "logs/app.log",
        "logs/1-app.log.gz",
        "logs/2024-01-01.log",
        "logs/2-directory.gate.log/file",
    ];
    for file in user_files.into_iter().chain(["logs/1-app.gate.log", "logs/12-var-dev.gate.log"]) {
        project.write_file(&format!("../report/{file}"), "contents");
    }
    // Twice, since the second run finds no plan in the first.
    for _ in 0..2 {
        project.run_suite(&["no-such-row"]).assert_exit_code(2);
        for file in user_files {
            assert_eq!(project.read_file(&format!("../report/{file}")), "contents");
        }
        for file in [
            "cases/first/scenario.tap",
            "cases/first/out",
            "cases/blue/retried",
            "logs/1-app.gate.log",
            "logs/12-var-dev.gate.log",
        ] {
            assert!(!project.resolve_path(&format!("../report/{file}")).exists(), "{file} remains");
        }
    }
}

#[test]
fn user_files_that_a_case_would_read_or_write_through_are_refused() {
    let project = create_project();
    project.run_suite(&[]).assert_exit_code(0);
    project
        .add_scenario("second", "a", "check.ok(true);")
        .write_file("../report/cases/second/out/note.txt", "contents");
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("cases/second/out exists");
    assert_eq!(project.read_file("../report/cases/second/out/note.txt"), "contents");

    fs::rename(project.resolve_path("../report/cases/second"), project.resolve_path("../elsewhere")).unwrap();
    symlink(project.resolve_path("../elsewhere"), project.resolve_path("../report/cases/second")).unwrap();
    project.run_suite(&[]).assert_exit_code(2).assert_output_contains("cases/second is a symbolic link");
    assert!(!project.resolve_path("../elsewhere/scenario.tap").exists());
}
