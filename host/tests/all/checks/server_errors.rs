//! A 5xx response whose status the scenario never reads.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{MockResponse, Project, Server, wait_until};

/// `/boom` answers 500, `/recovering` answers 503 twice and then 200, and `/hang` never answers.
fn start_server() -> Server {
    let request_count = AtomicUsize::new(0);
    Server::start(move |request| match request.target.split('?').next().unwrap() {
        "/boom" => MockResponse::new(500, "database is locked"),
        "/recovering" if request_count.fetch_add(1, Ordering::SeqCst) < 2 => MockResponse::new(503, "starting"),
        "/hang" => MockResponse::raw(|stream| drop(std::io::copy(stream, &mut std::io::sink()))),
        "/missing" => MockResponse::new(404, ""),
        _ => MockResponse::new(200, "ready"),
    })
}

fn add_scenario(project: &Project, id: &str, body: &str) {
    project.add_scenario(id, "runtime", &format!("const api = http.surface('api'); check.ok(true);\n{body}"));
}

#[test]
fn an_unread_5xx_fails_the_case() {
    let server = start_server();
    let project = Project::new(&server.format_registry());
    let scenarios = [
        ("ignored", "api.get('/boom');"),
        ("body-only", "check.lacks(api.get('/boom').text(), 'password');"),
        ("batch", "check.status(http.all([api.prepare('GET', '/'), api.prepare('GET', '/boom')])[0], 200);"),
        ("fetched", "await fetch(`${api.baseUrl}/boom`);"),
        ("other-read", "api.get('/boom'); check.status(api.get('/boom'), 500);"),
        ("kept-attempt", "check.eventually(() => check.lacks(api.get('/boom').text(), 'password'));"),
        ("skipped", "api.get('/boom'); context.skip('later');"),
    ];
    for (id, body) in scenarios {
        add_scenario(&project, id, body);
    }
    // CPython drops the handle at once, and the next response reuses its index.
    let source = "from tapgate import *\ndef run():\n    api = http.surface('api')\n    api.get('/boom')\n    \
                  check.status(api.get('/'), 200)\n";
    project.write_file("scenarios/dropped.py", source);
    project.append_to_registry("[scenarios.dropped]\nsource = \"scenarios/dropped.py\"\nlane = \"runtime\"");

    let description = format!("GET {}/boom returned 500", server.url);
    let mut output = project.run_suite(&[]).assert_exit_code(1).assert_case_failed("dropped", &description);
    for (id, _) in scenarios {
        output = output.assert_case_failed(id, &description);
    }
    for failure in output.read_events("failure") {
        assert!(failure["exchange"]["response"].as_str().unwrap().contains("database is locked"), "{failure}");
        assert!(failure["message"].as_str().unwrap().contains("if 500 is expected"), "{failure}");
    }
}

#[test]
fn a_5xx_is_accepted_when_its_status_is_read_or_its_attempt_is_discarded() {
    let project = Project::new(&start_server().format_registry());
    add_scenario(&project, "checked", "check.status(api.get('/boom'), 500);");
    add_scenario(&project, "read-later", "const first = api.get('/boom'); api.get('/'); check.ok(first.status > 499);");
    add_scenario(&project, "client-error", "api.get('/missing');");
    add_scenario(&project, "polled", "check.eventually(() => check.equal(api.get('/recovering').text(), 'ready'));");
    add_scenario(
        &project,
        "nested",
        "let attemptCount = 0;
        await check.eventually(async () => {
          attemptCount += 1;
          await new Promise((resolve) => setTimeout(resolve, 1));
          check.eventually(() => check.ok(api.get(attemptCount < 3 ? '/boom' : '/').text() !== ''));
          check.equal(attemptCount, 3);
        });",
    );
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn the_suggested_allow_entry_allows_an_unread_5xx() {
    let project = Project::new(&start_server().format_registry());
    add_scenario(&project, "expected", "api.get('/boom?n=1'); api.get('/boom?n=1');");
    let failures = project.run_suite(&[]).assert_exit_code(1).read_events("failure");
    assert_eq!(failures.len(), 1);
    let message = failures[0]["message"].as_str().unwrap();
    assert!(message.starts_with("it occurred 2 times"), "{message}");

    project.append_to_registry(&message[message.find("[[gate.allow]]").unwrap()..]);
    add_scenario(&project, "neighbor", "api.get('/boom?n=1');");
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("expected")
        .assert_case_failed("neighbor", "returned 500");
    let allowed_lines = output.read_events("gate-line");
    assert_eq!(allowed_lines.len(), 2);
    assert!(allowed_lines.iter().all(|line| line["source"] == "http" && line["allowed"] == "why it is expected"));
}

#[test]
fn a_cancelled_case_does_not_fail_on_an_unread_5xx() {
    let server = start_server();
    let project = Project::new(&server.format_registry());
    add_scenario(&project, "slow", "const first = api.get('/boom'); api.get('/hang'); check.status(first, 500);");
    let child = project.build_run_command(&[]).spawn().unwrap();
    wait_until("the second request arrives", || server.list_request_lines().contains(&"GET /hang".into()));
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), rustix::process::Signal::TERM).unwrap();
    let output = project.wait_for_output(child);
    assert_eq!(output.read_events("case-finished")[0]["outcome"], "cancelled");
    assert_eq!(output.read_events("failure").len(), 0);
}
