//! Uncaught exceptions in pages, and 5xx responses to their requests.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{create_html_response, create_project, find_chromium};
use crate::support::{MockResponse, Project, Server};

/// `/script?CODE` is a page that runs CODE, `/worker.js?CODE` is CODE, and `/recovering` answers 503 twice.
fn start_site() -> Server {
    let request_count = AtomicUsize::new(0);
    Server::start(move |request| {
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        let code: String = url::form_urlencoded::parse(query.as_bytes()).map(|(key, _)| key).collect();
        match path {
            "/script" => create_html_response(&format!("<title>Script</title><body><script>{code}</script>")),
            "/worker.js" => MockResponse::new(200, code).with_header("content-type", "text/javascript"),
            "/boom" | "/favicon.ico" => {
                MockResponse::new(500, "<title>Error</title>").with_header("content-type", "text/html")
            }
            "/empty" => MockResponse::new(502, ""),
            "/missing" => MockResponse::new(404, ""),
            "/recovering" if request_count.fetch_add(1, Ordering::SeqCst) < 2 => MockResponse::new(503, "starting"),
            _ => create_html_response(
                "<title>Home</title><button onclick=\"fetch('/boom', { method: 'POST' })\">Save</button>",
            ),
        }
    })
}

/// Adds a scenario in which `run(code)` opens a page that runs `code`, and `waitForDone(page)` waits for `done()`.
fn add_scenario(project: &Project, id: &str, body: &str) {
    let helpers = "const encode = encodeURIComponent;
        const prelude = 'const done = () => { document.title = `Done`; };';
        const run = (code) => browser.open('app', `/script?${encode(prelude + code)}`);
        const waitForDone = (page) => must.eventually(() => page.title === 'Done', { timeout: 60_000 });
        check.ok(true);";
    project.add_scenario(id, "web", &format!("{helpers}\n{body}"));
}

#[test]
fn an_uncaught_exception_in_a_page_fails_the_case() {
    let Some(_) = find_chromium() else { return };
    let site = start_site();
    let project = create_project(&site);
    let scenarios = [
        ("thrown", "run('null.total');", "TypeError: Cannot read properties of null"),
        ("rejected", "run('Promise.reject(new RangeError(`no stock`))');", "RangeError: no stock"),
        ("string", "run('throw `plain text`');", ": plain text"),
        ("navigated", "run('throw new Error(`earlier page`)').goto('/');", "Error: earlier page"),
        (
            "polling",
            "const page = browser.open('app'), codes = ['setTimeout(() => { throw new Error(`in a poll`) })', '0'];
            check.eventually(() => { page.evaluate(codes.shift()); return codes.length === 0; });",
            "Error: in a poll",
        ),
        (
            "worker",
            "waitForDone(run(`new Worker('/worker.js?${encode('Promise.reject(new Error(`in a worker`)); setTimeout(() => postMessage(1), 50)')}').onmessage = done`));",
            "Error: in a worker",
        ),
        (
            "popup",
            "const page = run(`document.write('<button>Open</button>'); onmessage = done;
              onclick = () => open('/script?${encode('setTimeout(() => opener.postMessage(1)); throw new Error(`in a popup`)')}')`);
            page.byRole('button').click(); waitForDone(page);",
            "Error: in a popup",
        ),
    ];
    for (id, body, _) in scenarios {
        add_scenario(&project, id, body);
    }
    let mut output = project.run_suite(&[]).assert_exit_code(1);
    for (id, _, cause) in scenarios {
        output = output
            .assert_case_failed(id, &format!("uncaught exception in page {}/", site.url))
            .assert_case_failed(id, cause);
    }
    assert!(output.report_directory.join("cases/thrown/page-1.png").exists());
}

#[test]
fn a_5xx_response_to_a_page_fails_the_case() {
    let Some(_) = find_chromium() else { return };
    let site = start_site();
    let other_site = start_site();
    let project = create_project(&site);
    let other_url = other_site.url.replace("127.0.0.1", "localhost");
    project
        .write_file("registry.toml", project.read_file("registry.toml").replace("[\"app\"]", "[\"app\", \"other\"]"));
    project.append_to_registry(&format!("[surfaces.other]\nurl = \"{other_url}\""));
    let cross_origin = format!("waitForDone(run('fetch(`{other_url}/boom`).catch(done)'));");
    let frame = format!(
        "waitForDone(run(`onmessage = done; document.write('<iframe src=\"{other_url}/script?${{encode('fetch(`/boom`).then(() => top.postMessage(1, `*`))')}}\"></iframe>')`));"
    );
    let scenarios = [
        ("document", "browser.open('app', '/boom');", "/boom returned 500"),
        ("empty-document", "browser.open('app', '/empty');", "/empty returned 502"),
        ("status-of-next", "const page = browser.open('app', '/boom'); page.goto('/'); page.status;", "returned 500"),
        ("image", "run('document.write(`<img src=/boom>`)').status;", "/boom returned 500"),
        ("last-action", "browser.open('app').byRole('button').click();", "POST http"),
        ("cross-origin", &cross_origin, "/boom returned 500"),
        ("frame", &frame, "/boom returned 500"),
        ("websocket", "waitForDone(run('new WebSocket(`/boom`).onclose = done'));", "GET ws://"),
    ];
    for (id, body, _) in scenarios {
        add_scenario(&project, id, body);
    }
    let mut output =
        project.run_suite(&[]).assert_exit_code(1).assert_case_failed("document", "check.equal(page.status, 500)");
    for (id, _, cause) in scenarios {
        output = output.assert_case_failed(id, cause);
    }
    assert_eq!(output.read_events("failure").len(), scenarios.len(), "{}", output.get_combined_output());
    assert!(output.read_events("failure").iter().all(|failure| failure["exchange"]["request"].is_string()));
}

#[test]
fn handled_inspected_and_allowed_page_errors_pass() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&start_site());
    let scenarios = [
        ("status", "check.equal(browser.open('app', '/boom').status, 500);"),
        ("empty-status", "check.equal(browser.open('app', '/empty').status, 502);"),
        ("client-error", "waitForDone(run('fetch(`/missing`).then(done)'));"),
        ("evaluate", "try { browser.open('app').evaluate('null.total'); } catch {}"),
        ("console", "run('console.error(new Error(`logged`))');"),
        (
            "handled-later",
            "waitForDone(run('const late = Promise.reject(1); setTimeout(() => late.catch(done), 50)'));",
        ),
        (
            "polled",
            "const page = browser.open('app');
            check.eventually(() => { page.goto('/recovering'); return page.title === 'Home'; }, { timeout: 60_000 });",
        ),
        ("allowed", "run('fetch(`/boom`); throw new Error(`known defect`)');"),
    ];
    for (id, body) in scenarios {
        add_scenario(&project, id, body);
    }
    for pattern in [r"^GET \S+/boom returned 500$", r"^uncaught exception in page \S+: Error: known defect$"] {
        project.append_to_registry(&format!(
            "[[gate.allow]]\npattern = '{pattern}'\nduring = ['allowed']\nreason = 'a known defect'"
        ));
    }
    project.run_suite(&[]).assert_exit_code(0);
}

#[test]
fn no_screenshot_is_taken_of_a_secret_in_a_frame_of_another_site() {
    let Some(_) = find_chromium() else { return };
    let other_url =
        Server::start(|_| create_html_response("<p>correct-horse-battery")).url.replace("127.0.0.1", "localhost");
    let frame = format!("<iframe src='{other_url}'></iframe>");
    let project = create_project(&Server::start(move |_| create_html_response(&frame)));
    project
        .write_file("registry.toml", project.read_file("registry.toml").replace("[\"app\"]", "[\"app\", \"other\"]"));
    project.append_to_registry(&format!(
        "[surfaces.other]\nurl = '{other_url}'\n[secrets.key]\nenv = 'KEY'\nsurfaces = ['app']"
    ));
    project.add_scenario("framed", "web", "browser.open('app').screenshot('page.png'); check.ok(true);");
    project
        .run_suite_with_env(&[], &[("KEY", "correct-horse-battery")])
        .assert_exit_code(1)
        .assert_case_failed("framed", "the page shows a secret");
}
