use std::os::unix::process::CommandExt;

use rustix::process::{Pid, Signal, kill_process_group};

use super::add_adapter;
use crate::support::{CommandOutput, MockResponse, Project, Server, wait_until};

const NAP: &str = "await new Promise((wake) => setTimeout(wake, 150)); check.ok(true);";

/// Returns the start and end time of each case, in plan order.
fn list_case_spans(output: &CommandOutput) -> Vec<(u64, u64)> {
    let times = |kind| {
        let mut events = output.read_events(kind);
        events.sort_by_key(|event| event["case"].as_u64());
        events.into_iter().map(|event| event["us"].as_u64().unwrap())
    };
    times("case-started").zip(times("case-finished")).collect()
}

fn count_max_overlap(spans: &[(u64, u64)]) -> usize {
    spans.iter().map(|(start, _)| spans.iter().filter(|(from, to)| from <= start && start < to).count()).max().unwrap()
}

fn create_sleeping_project(rows: &[&str]) -> Project {
    let project = Project::new("[lanes.l]");
    for (index, keys) in rows.iter().enumerate() {
        project.add_scenario(&format!("s{index}"), "l", NAP).append_to_registry(keys);
    }
    project
}

#[test]
fn sixteen_cases_run_at_once_by_default() {
    let all_here = std::sync::Barrier::new(16);
    let server = Server::start(move |request| {
        all_here.wait();
        MockResponse::echo(request)
    });
    let project = Project::new(&server.format_registry());
    for index in 0..32 {
        project.add_scenario(&format!("s{index}"), "runtime", "check.status(http.surface('api').get('/'), 200);");
    }
    let output = project.run_suite(&[]).assert_exit_code(0).assert_output_contains("ok 1 - s0\nok 2 - s1\nok 3 - s2\n");
    assert_eq!(count_max_overlap(&list_case_spans(&output)), 16);
}

#[test]
fn one_job_runs_in_plan_order() {
    let spans = list_case_spans(&create_sleeping_project(&[""; 3]).run_suite(&["--jobs", "1"]).assert_exit_code(0));
    assert!(spans.windows(2).all(|pair| pair[0].1 <= pair[1].0), "{spans:?}");
}

#[test]
fn rows_that_share_a_lock_do_not_overlap() {
    let spans = list_case_spans(
        &create_sleeping_project(&["locks = ['a']", "locks = ['b', 'a', 'a']", "locks = ['a']", ""])
            .run_suite(&[])
            .assert_exit_code(0),
    );
    assert_eq!(count_max_overlap(&spans[..3]), 1);
    assert!(spans[3].0 < spans[1].1, "a free case overtakes blocked ones");
}

#[test]
fn an_exclusive_row_runs_alone() {
    let spans = list_case_spans(
        &create_sleeping_project(&["", "", "exclusive = true", "", ""]).run_suite(&[]).assert_exit_code(0),
    );
    let (start, end) = spans[2];
    assert!(spans[..2].iter().all(|span| span.1 <= start) && spans[3..].iter().all(|span| span.0 >= end), "{spans:?}");
}

#[test]
fn an_exclusive_row_that_leaves_the_stack_unhealthy_ends_the_run() {
    let broken = std::sync::atomic::AtomicBool::new(false);
    let server = Server::start(move |request| {
        let was_broken = broken.fetch_or(request.target == "/break", std::sync::atomic::Ordering::SeqCst);
        MockResponse::new(if was_broken { 503 } else { 200 }, "")
    });
    let project = Project::new(
        &server.format_registry().replace("[gate]", "health = \"/up\"\n[app]\nhealth_timeout = \"200ms\"\n[gate]"),
    );
    project
        .add_scenario("breaks", "runtime", "check.status(http.surface('api').post('/break'), 200);")
        .append_to_registry("exclusive = true");
    project.add_scenario("later", "runtime", "check.ok(http.surface('api').get('/later').status > 0);");
    project.run_suite(&[]).assert_exit_code(3).assert_output_contains("after breaks");
    assert!(!server.list_request_lines().contains(&"GET /later".into()));
}

#[test]
fn repeats_share_a_reference_and_so_never_overlap() {
    let output = create_sleeping_project(&[""]).run_suite(&["--repeat", "3"]).assert_exit_code(0);
    assert_eq!((list_case_spans(&output).len(), count_max_overlap(&list_case_spans(&output))), (3, 1));
}

#[test]
fn fail_fast_starts_nothing_after_a_failure() {
    let project = Project::new("[lanes.l]");
    project.add_scenario("first", "l", "check.ok(false);").add_scenario("second", "l", "check.ok(true);");
    assert_eq!(
        project.run_suite(&["--jobs", "1", "--fail-fast"]).assert_exit_code(1).read_events("case-started").len(),
        1
    );
    project.run_suite(&["--jobs", "1"]).assert_exit_code(1).assert_case_passed("second");
}

#[test]
fn a_signal_to_the_whole_group_ends_the_run_after_teardown() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let project = add_adapter(Project::new("[lanes.l]\napp = [\"org\"]"));
        project.add_scenario("busy", "l", "app.call('org'); for (;;);").add_scenario("waiting", "l", "check.ok(true);");
        let child = project.build_run_command(&["--jobs", "1"]).process_group(0).spawn().unwrap();
        wait_until("the case runs", || {
            project.resolve_path("calls.log").exists() && project.read_file("calls.log").contains("call")
        });
        kill_process_group(Pid::from_child(&child), signal).unwrap();
        let output = project.wait_for_output(child).assert_exit_code(code);
        assert!(project.read_file("calls.log").lines().last().unwrap().starts_with("teardown"));
        assert_eq!((output.read_events("case-started").len(), output.read_events("run-finished").len()), (1, 1));
        assert!(
            output.read_report_file("run.tap").contains("Bail out!")
                && output.read_report_file("junit.xml").contains("</testsuites>")
        );
    }
}

#[test]
fn a_signal_during_the_build_still_leaves_whole_reports() {
    let project = Project::new("[lanes.l]\n[scenarios.it]\nsource = 'scenarios/it.wasm'\nlane = 'l'");
    project.append_to_registry(&format!(
        "build = ['sh', '-c', 'touch {}; sleep 60']",
        project.resolve_path("building").display()
    ));
    let child =
        project.write_file("scenarios/keep", "").build_run_command(&["--build"]).process_group(0).spawn().unwrap();
    wait_until("the build runs", || project.resolve_path("building").exists());
    kill_process_group(Pid::from_child(&child), Signal::TERM).unwrap();
    assert!(
        project.wait_for_output(child).assert_exit_code(143).read_report_file("junit.xml").contains("</testsuites>")
    );
}
