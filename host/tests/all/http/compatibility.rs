//! Responses and host names that curl and Chromium accept.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv6Addr, TcpListener, TcpStream};

use flate2::Compression;
use flate2::write::DeflateEncoder;

use super::bodies::compress_body;
use super::{prepend_api_client, run_api_scenario};
use crate::support::{MockResponse, Project, Server, check_prerequisite};

/// Answers each connection after its request head, and closes it without reading a body.
fn serve_without_reading_body(listener: TcpListener, response: &'static str) -> u16 {
    let port = listener.local_addr().unwrap().port();
    let respond = move |mut stream: TcpStream| {
        BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
        let _ = stream.write_all(response.as_bytes());
    };
    std::thread::spawn(move || listener.incoming().flatten().for_each(respond));
    port
}

fn create_project(url: &str, surface_keys: &str) -> Project {
    Project::new(&format!(
        "[surfaces.api]\nurl = '{url}'\n{surface_keys}\n[gate]\noff = 'no log'\n[lanes.runtime]\nhttp = [{{ surface = 'api' }}]"
    ))
}

#[test]
fn localhost_names_reach_either_loopback_family() {
    let mut ports = vec![Server::start_echo().port];
    let ipv6_listener = TcpListener::bind((Ipv6Addr::LOCALHOST, 0));
    if check_prerequisite("IPv6 loopback", ipv6_listener.is_ok()) {
        ports.push(serve_without_reading_body(ipv6_listener.unwrap(), "HTTP/1.1 204 OK\r\nconnection: close\r\n\r\n"));
    }
    for port in ports {
        for (host, health) in [("localhost", ""), ("app.localhost", ""), ("app.localhost", "health = '/'")] {
            let project = create_project(&format!("http://{host}:{port}"), health);
            project
                .add_scenario("it", "runtime", &prepend_api_client("check.ok(api.get('/').status < 300);"))
                .run_suite(&[])
                .assert_exit_code(0);
        }
    }
}

#[test]
fn irregular_response_headers_are_accepted() {
    let server = Server::start(|_| {
        MockResponse::raw(|stream| {
            let numbered: String = (0..150).map(|index| format!("x-{index}: {index}\r\n")).collect();
            let irregular = "x-folded: one\r\n two\r\nx-spaced : three\r\nno colon\r\n";
            write!(stream, "HTTP/1.1 200 OK\r\n{irregular}{numbered}content-length: 2\r\n\r\nhi").unwrap();
        })
    });
    let body = "const response = api.get('/');
        check.matches(response.header('x-folded'), '^one +two$');
        check.equal([response.header('x-spaced'), response.header('x-149'), response.text()], ['three', '149', 'hi']);";
    run_api_scenario(&server, body).assert_exit_code(0);
}

#[test]
fn cookies_follow_browser_rules() {
    let server = Server::start(|request| {
        let reply = MockResponse::new(200, request.get_header("cookie").unwrap_or_default());
        reply.with_header("set-cookie", request.get_header("x-set").unwrap_or_default())
    });
    let body = "const sendCookies = (path, ...headers) => {
          const client = http.surface('api');
          for (const header of headers) client.get('/', { headers: { 'x-set': header } });
          return client.get(path).text();
        };
        for (const date of ['Thu, 01 Jan 1970 00:00:00 UTC', 'Thu, 1-Jan-70 0:0:1 +0000', 'Thu Jan 01 1970 00:00:00 GMT+0000'])
          check.equal(sendCookies('/', 'a=1', 'b=2', `a=; Expires=${date}`), 'b=2', date);
        check.equal(sendCookies('/', 'a=1; Expires=Fri, 31 Dec 9999 23:59:59 UTC', 'b=2; Expires=never'), 'a=1; b=2');
        check.equal(sendCookies('/', 'a=1; Max-Age=600; Expires=Thu, 01 Jan 1970 00:00:00 UTC'), 'a=1');
        check.equal(sendCookies('/app/x', 'z=1', 'a=root; Path=/', 'a=app; Path=/app', 'z=2'), 'a=app; z=2; a=root');
        const invalid = ['__Host-a=1; Path=/', '__Host-b=1; Secure', '__host-c=1; Secure; Path=/; Domain=app.localhost', '__Secure-d=1'];
        check.equal(sendCookies('/', ...invalid, '__Host-e=1; Secure; Path=/'), '__Host-e=1');";
    let project = create_project(&format!("http://app.localhost:{}", server.port), "");
    project.add_scenario("it", "runtime", body).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn multipart_body_keeps_its_declared_subtype() {
    let server = Server::start_echo();
    let body = "for (const type of ['multipart/mixed', 'Multipart/Related; type=\"text/xml\"; boundary=old', 'application/json'])
        check.status(http.surface('api', { headers: { 'content-type': type } }).post('/', { multipart: { a: '1' } }), 200);";
    run_api_scenario(&server, body).assert_exit_code(0);
    let expected_types = ["multipart/mixed", "Multipart/Related; type=\"text/xml\"", "multipart/form-data"];
    assert_eq!(server.list_received_requests().len(), expected_types.len());
    for (request, expected_type) in server.list_received_requests().iter().zip(expected_types) {
        let (media_type, boundary) = request.get_header("content-type").unwrap().split_once("; boundary=").unwrap();
        assert_eq!(media_type, expected_type);
        assert!(request.get_body_text().starts_with(&format!("--{boundary}\r\n")));
    }
}

#[test]
fn irregular_encodings_are_decoded() {
    let server = Server::start(|request| {
        let create_reply =
            |coding: &str, body: Vec<u8>| MockResponse::new(200, body).with_header("content-encoding", coding);
        match request.target.as_str() {
            "/raw-deflate" => {
                let mut encoder = DeflateEncoder::new(Vec::new(), Compression::default());
                encoder.write_all("café".as_bytes()).unwrap();
                create_reply("deflate", encoder.finish().unwrap())
            }
            "/trailing" => {
                create_reply("gzip", [compress_body("gzip", "café".as_bytes()), b"\r\n\0junk".into()].concat())
            }
            "/members" => {
                create_reply("gzip", [compress_body("gzip", b"ca"), compress_body("gzip", "fé".as_bytes())].concat())
            }
            "/spaced" => {
                MockResponse::new(200, b"caf\xe9").with_header("content-type", "text/html ; charset=ISO-8859-1")
            }
            _ => MockResponse::new(200, b"caf\xe9").with_header("content-type", "text/html;; a; Charset=\"latin1\" ;"),
        }
    });
    let body = "for (const path of ['/raw-deflate', '/trailing', '/members', '/spaced', '/quoted'])
        check.equal(api.get(path).text(), 'café', path);";
    run_api_scenario(&server, body).assert_exit_code(0);
}

#[test]
fn rejected_upload_always_returns_its_response() {
    for response in [
        "HTTP/1.1 413 Too Large\r\nconnection: close\r\ncontent-length: 7\r\n\r\ntoo big",
        "HTTP/1.0 413 Too Large\r\n\r\ntoo big",
    ] {
        let port = serve_without_reading_body(TcpListener::bind("127.0.0.1:0").unwrap(), response);
        let body = "for (const size of [64 << 10, 1 << 20, 8 << 20]) {
          const body = new Uint8Array(size);
          for (let count = 0; count < 10; count++) {
            const response = api.post('/', { body });
            check.equal([response.status, response.text()], [413, 'too big']);
          }
        }";
        let project = create_project(&format!("http://127.0.0.1:{port}"), "");
        project.add_scenario("it", "runtime", &prepend_api_client(body)).run_suite(&[]).assert_exit_code(0);
    }
}

#[test]
fn resent_get_is_flagged_in_its_event() {
    let has_dropped = std::sync::atomic::AtomicBool::new(false);
    let server = Server::start(move |request| {
        if request.target == "/stale" && !has_dropped.swap(true, std::sync::atomic::Ordering::SeqCst) {
            return MockResponse::raw(|_| {});
        }
        MockResponse::new(200, "")
    });
    let output =
        run_api_scenario(&server, "for (const path of ['/', '/stale', '/']) check.status(api.get(path), 200);")
            .assert_exit_code(0);
    let flags: Vec<bool> = output.read_events("request").iter().map(|event| event["resent"] == true).collect();
    assert_eq!(flags, [false, true, false]);
    assert_eq!(server.list_request_lines(), ["GET /", "GET /stale", "GET /stale", "GET /"]);
}
