use std::io::{Read, Write};

use super::bodies::compress_body;
use super::{prepend_api_client, run_api_scenario};
use crate::support::{MockResponse, Project, Server, find_free_port};

#[test]
fn each_error_fails_its_own_case_with_its_cause() {
    let server = Server::start(|request| match request.target.as_str() {
        "/endless" => MockResponse::raw(|stream| {
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
            while stream.write_all(&[b'x'; 65536]).is_ok() {}
        }),
        "/bomb" => {
            MockResponse::new(200, compress_body("gzip", &vec![0; 4 << 20])).with_header("content-encoding", "gzip")
        }
        "/truncated-gzip" => {
            MockResponse::new(200, &compress_body("gzip", b"all of it")[..15]).with_header("content-encoding", "gzip")
        }
        "/stalled" => MockResponse::raw(|stream| {
            let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf");
            let _ = stream.read(&mut [0]);
        }),
        "/truncated" => {
            MockResponse::raw(|stream| drop(stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf")))
        }
        _ => MockResponse::new(200, "<html>"),
    });
    let closed_url = format!("http://127.0.0.1:{}", find_free_port());
    let project = Project::new(
        &server.format_registry().replace("}]", &format!("}}, {{ url = \"{closed_url}\" }}]\nmax_body = \"1 MiB\"")),
    );
    let failing_calls = [
        ("refused", format!("http.client().get('{closed_url}')"), "Connection refused"),
        ("endless", "api.get('/endless')".into(), "over 1MiB"),
        ("bomb", "try { api.get('/bomb') } catch {}".into(), "over 1MiB"),
        ("truncated-gzip", "api.get('/truncated-gzip')".into(), "not valid gzip"),
        ("upload", "api.post('/', { body: 'x'.repeat(2 << 20) })".into(), "over 1MiB"),
        ("stalled", "api.get('/stalled', { timeout: 200 })".into(), "no complete response within 200ms"),
        ("truncated", "api.get('/truncated')".into(), "end of file"),
        ("html", "api.get('/').json()".into(), "JSON"),
        ("two-bodies", "api.post('/', { json: 1, form: { a: 1 } })".into(), "one body"),
        ("surface", "http.surface('apj')".into(), "did you mean `api`?"),
        ("path", "http.client().get('/a')".into(), "not a full URL"),
    ];
    for (id, call, _) in &failing_calls {
        project.add_scenario(id, "runtime", &prepend_api_client(&format!("{call}; check.ok(true);")));
    }
    project.add_scenario("fine", "runtime", &prepend_api_client("check.status(api.get('/'), 200);"));
    failing_calls
        .iter()
        .fold(project.run_suite(&[]).assert_exit_code(1).assert_case_passed("fine"), |output, (id, _, cause)| {
            output.assert_case_failed(id, cause)
        });
}

#[test]
fn a_connection_that_the_server_closed_while_idle_is_not_used() {
    let server = Server::start(|_| {
        MockResponse::raw(|stream| drop(stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n")))
    });
    let body = "for (let n = 0; n < 20; n++) check.status(api.get('/'), 200);
        for (let n = 0; n < 3; n++) { const until = Date.now() + 300; while (Date.now() < until); check.status(api.post('/'), 200); }";
    run_api_scenario(&server, body).assert_exit_code(0);
    assert_eq!(server.list_request_lines().iter().filter(|request| *request == "POST /").count(), 3);
}

#[test]
fn a_post_is_never_sent_twice() {
    let server =
        Server::start(
            |request| if request.method == "POST" { MockResponse::raw(|_| {}) } else { MockResponse::echo(request) },
        );
    run_api_scenario(&server, "api.get('/'); api.post('/');").assert_case_failed("it", "connection closed");
    assert_eq!(server.list_request_lines(), ["GET /", "POST /"]);
}

#[test]
fn get_is_not_resent_after_a_new_connection_closes() {
    let server = Server::start(|_| MockResponse::raw(|_| {}));
    run_api_scenario(&server, "api.get('/');").assert_case_failed("it", "connection closed");
    assert_eq!(server.list_request_lines(), ["GET /"]);
}

#[test]
fn response_is_rejected_as_a_condition_and_rejects_foreign_properties() {
    let server = Server::start(|_| MockResponse::new(404, ""));
    run_api_scenario(&server, "check.ok(api.get('/'));").assert_case_failed("it", "neither true nor false");
    run_api_scenario(&server, &format!("check.ok(await fetch('{}'));", server.url))
        .assert_case_failed("it", "neither true nor false");
    run_api_scenario(&server, "check.ok(api.get('/').statusCode !== 404);").assert_case_failed("it", "use `status`");
}

#[test]
fn denial_of_a_host_alias_names_the_surface() {
    let server = Server::start_echo();
    run_api_scenario(&server, &format!("http.client().get('http://localhost:{}');", server.port))
        .assert_case_failed("it", "the surface `api` is at");
    assert!(server.list_request_lines().is_empty());
}
