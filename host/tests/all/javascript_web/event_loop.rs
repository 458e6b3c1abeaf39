//! Requests that overlap with each other, with timers, with `eventually` and with the end of a case.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};

use super::fixtures::{add_test_file, answer_request};
use crate::support::{MockResponse, Project, Server};

fn add_scenario(project: &Project, id: &str, body: &str) {
    let prelude = "const base = http.surface('api').baseUrl; check.ok(true);";
    project.add_scenario(id, "runtime", &format!("{prelude}\n{body}"));
}

#[test]
fn requests_overlap_and_timers_fire_meanwhile() {
    // No request is answered before all have arrived, and the last is sent by a timer.
    let barrier = Barrier::new(21);
    let server = Server::start(move |request| {
        barrier.wait();
        MockResponse::echo(request)
    });
    let project = Project::new(&server.format_registry());
    let body = "const requests = Array.from({ length: 20 }, (_, index) => fetch(`${base}/${index}`));
        await new Promise((resolve) => setTimeout(resolve, 20));
        const responses = await Promise.all([...requests, fetch(`${base}/20`)]);
        for (const [index, response] of responses.entries()) check.equal((await response.json()).target, `/${index}`);";
    add_scenario(&project, "overlaps", body);
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn busy_timers_and_many_requests_do_not_starve_each_other() {
    let project = Project::new(&Server::start_echo().format_registry());
    let body = "let responses;
        void Promise.all(Array.from({ length: 600 }, () => fetch(base))).then((all) => responses = all);
        while (!responses) await new Promise((resolve) => setImmediate(resolve));
        check.equal(responses.filter((response) => response.ok).length, 600);";
    add_scenario(&project, "busy", body);
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn an_abort_closes_the_connection() {
    let open_count = Arc::new(AtomicUsize::new(0));
    let server = Server::start(move |request| {
        if request.target == "/open-count" {
            return MockResponse::new(200, open_count.load(Ordering::SeqCst).to_string());
        }
        let open_count = open_count.clone();
        open_count.fetch_add(1, Ordering::SeqCst);
        MockResponse::raw(move |stream| {
            let _ = io::copy(stream, &mut io::sink());
            open_count.fetch_sub(1, Ordering::SeqCst);
        })
    });
    let project = Project::new(&server.format_registry());
    let body = "const getOpenCount = () => http.surface('api').get('/open-count').json();
        const controller = new AbortController();
        const outcome = fetch(base, { signal: controller.signal }).catch((error) => error.name);
        must.eventually(() => getOpenCount() === 1);
        controller.abort();
        check.equal(await outcome, 'AbortError');
        must.eventually(() => getOpenCount() === 0);";
    add_scenario(&project, "aborts", body);
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn a_request_pending_at_the_end_still_counts() {
    let ungranted = Server::start_echo();
    let project = Project::new(&Server::start(answer_request).format_registry());
    let redirect = format!("void fetch(`${{base}}/redirect/302?{}`).catch(() => {{}});", ungranted.url);
    let aborted = format!(
        "const controller = new AbortController();
         void fetch('{}', {{ signal: controller.signal }}).catch(() => {{}}); controller.abort();",
        ungranted.url
    );
    let cases = [
        ("server-error", "void fetch(`${base}/status/500`).catch(() => {});", "returned 500"),
        ("logged", "console.log(await fetch(`${base}/status/500`));", "returned 500"),
        ("rejected", "void fetch(`${base}/disconnect`);", "fetch failed"),
        ("redirected", &redirect, &ungranted.url),
        ("aborted", &aborted, &ungranted.url),
        ("unanswered", "void fetch(`${base}/hang`);", "timed out"),
    ];
    for (id, body, _) in cases {
        let timeout = if id == "unanswered" { "timeout = \"1s\"" } else { "" };
        add_scenario(&project, id, body);
        project.append_to_registry(timeout);
        add_test_file(&project, &format!("{id}-file"), "", &format!("assert.ok(true); {body}"));
        project.append_to_registry(timeout);
    }
    let mut output = project.run_suite(&[]);
    for (id, _, cause) in cases {
        output = output.assert_case_failed(id, cause).assert_case_failed(&format!("{id}-file > test"), cause);
    }
    assert_eq!(ungranted.get_connection_count(), 0);
}

#[test]
fn only_the_failures_of_an_attempt_are_discarded_with_it() {
    let attempt_count = AtomicUsize::new(0);
    let server = Server::start(move |request| match request.target.as_str() {
        "/recovering" if attempt_count.fetch_add(1, Ordering::SeqCst) < 2 => MockResponse::new(503, "starting"),
        "/large" => MockResponse::new(200, vec![b'a'; 4096]),
        _ => answer_request(request),
    });
    let project = Project::new(&server.format_registry());
    project.append_to_registry("max_body = \"1KiB\"");
    let recovers =
        "await check.eventually(async () => (await (await fetch(`${base}/recovering`)).text()) !== 'starting');";
    add_scenario(&project, "recovers", recovers);
    // The request ends during an attempt that is discarded.
    let add_poll = |request: &str| {
        format!(
            "let hasEnded = false; let remaining = 2; const request = {request}.finally(() => hasEnded = true);
             check.eventually(() => hasEnded && --remaining === 0); await request;"
        )
    };
    add_scenario(&project, "check", &add_poll("fetch(base).then(() => check.ok(false, 'outside'))"));
    add_scenario(&project, "server-error", &add_poll("fetch(`${base}/status/500`)"));
    add_scenario(&project, "limit", &add_poll("fetch(`${base}/large`).catch(() => {})"));
    project
        .run_suite(&[])
        .assert_case_passed("recovers")
        .assert_case_failed("check", "outside")
        .assert_case_failed("server-error", "returned 500")
        .assert_case_failed("limit", "max_body");
}

#[test]
fn unreferenced_timers_do_not_delay_the_end() {
    let project = Project::new(&Server::start_echo().format_registry());
    let body = "await fetch(base, { signal: AbortSignal.timeout(3_600_000) });
        setTimeout(() => check.ok(false), 3_600_000).unref();
        setInterval(() => {}, 1).unref();";
    add_scenario(&project, "ends", body);
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn xml_http_request_reports_each_outcome() {
    let project = Project::new(&Server::start(answer_request).format_registry());
    let body = "const send = (path, configure = () => {}) => new Promise((resolve) => {
            const request = new XMLHttpRequest();
            const events = [];
            request.onreadystatechange = () => events.push(request.readyState);
            for (const type of ['load', 'error', 'timeout', 'abort']) request.addEventListener(type, () => events.push(type));
            request.onloadend = () => resolve([events.join(), request.status, request.responseText, request.getResponseHeader('Set-Cookie')]);
            request.open('GET', base + path);
            configure(request);
            request.send();
        });
        check.equal(await send('/redirect/302?/cookies'), ['1,2,3,4,load', 200, 'tea', 'a=1, b=2']);
        check.equal(await send('/disconnect'), ['1,4,error', 0, '', null]);
        check.equal(await send('/hang', (request) => request.timeout = 10), ['1,4,timeout', 0, '', null]);
        check.equal(await send('/hang', (request) => setTimeout(() => request.abort(), 10)), ['1,4,abort', 0, '', null]);";
    add_scenario(&project, "outcomes", body);
    project.run_suite(&[]).assert_exit_code(0);
}
