use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::{prepend_api_client, run_api_scenario};
use crate::support::{MockResponse, Project, Server};

const UNGATED_LANE: &str = "[gate]\noff = 'no log'\n[lanes.runtime]\nhttp = [{ surface = 'api' }]";

#[test]
fn connection_is_reused_with_every_body_framing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let large = "x".repeat(3 << 20);
    let raw_responses = [
        "200 OK\r\ncontent-length: 2\r\n\r\nhi".into(),
        "204 No Content\r\n\r\n".into(),
        "200 OK\r\ntransfer-encoding: chunked\r\n\r\n1\r\nh\r\n2\r\ney\r\n0\r\nx-trailer: 1\r\n\r\n".into(),
        "103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\ncontent-length: 1\r\n\r\nx".into(),
        format!("200 OK\r\ncontent-length: {}\r\n\r\n{large}", large.len()),
        "200 OK\r\ncontent-length: 0\r\n\r\n".into(),
    ];
    // The server is single-threaded, and returns once a connection that received all responses has been closed.
    let server = std::thread::spawn(move || {
        listener.incoming().flatten().find(|mut stream| {
            let requests = BufReader::new(stream).lines().map_while(Result::ok).filter(String::is_empty);
            let responses = requests.zip(&raw_responses).map(|(_, reply)| write!(stream, "HTTP/1.1 {reply}").unwrap());
            responses.count() == raw_responses.len()
        })
    });
    let project = Project::new(&format!("[surfaces.api]\nurl = '{url}'\n{UNGATED_LANE}"));
    let body = "check.equal([1, 2, 3, 4, 5, 6].map(() => api.get('/').bytes().length), [2, 0, 3, 1, 3 << 20, 0]);";
    project.add_scenario("it", "runtime", &prepend_api_client(body)).run_suite(&[]).assert_exit_code(0);
    assert!(server.join().unwrap().is_some());
}

#[test]
fn idle_connection_is_closed_for_a_single_threaded_server() {
    let (close_sender, close_receiver) = std::sync::mpsc::channel();
    let close_receiver = std::sync::Mutex::new(close_receiver);
    let first = Server::start(move |_| {
        let close_sender = close_sender.clone();
        MockResponse::raw(move |stream| {
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n").unwrap();
            let _ = stream.read(&mut [0]);
            close_sender.send(()).unwrap();
        })
    });
    let second =
        Server::start(move |_| close_receiver.lock().unwrap().recv().map(|()| MockResponse::new(200, "")).unwrap());
    let project = Project::new(&first.format_registry().replace("}]", &format!("}}, {{ url = '{}' }}]", second.url)));
    let body = format!("api.get('/'); check.status(http.client().get('{}'), 200);", second.url);
    project.add_scenario("it", "runtime", &prepend_api_client(&body)).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn get_is_resent_only_once() {
    let server =
        Server::start(
            |request| if request.target == "/crash" { MockResponse::raw(|_| {}) } else { MockResponse::new(200, "") },
        );
    run_api_scenario(&server, "http.all([1, 2, 3, 4].map(() => api.prepare('GET', '/'))); api.get('/crash');")
        .assert_case_failed("it", "connection closed");
    assert!(server.list_request_lines().iter().filter(|request| *request == "GET /crash").count() <= 2);
}

#[test]
fn request_has_host_and_accept_headers() {
    let server = Server::start_echo();
    run_api_scenario(
        &server,
        "api.get('/'); check.status(api.get('/', { headers: { range: 'bytes=0-1', accept: 'a/b' } }), 200);",
    )
    .assert_exit_code(0);
    let [plain, partial] = &server.list_received_requests()[..] else { panic!() };
    let format_headers = |request: &crate::support::ReceivedRequest| {
        ["host", "accept", "accept-encoding"].map(|name| request.get_header(name).unwrap_or("-")).join(" | ")
    };
    assert_eq!(format_headers(plain), format!("127.0.0.1:{} | */* | gzip, deflate, br, zstd", server.port));
    assert_eq!(format_headers(partial), format!("127.0.0.1:{} | a/b | -", server.port));
}

#[test]
fn proxy_receives_credentials_and_an_unusable_proxy_is_not_bypassed() {
    let server = Server::start_echo();
    let proxy = Server::start_echo();
    let run_through_proxy = |proxy: &str| {
        let project = Project::new(&server.format_registry().replace("[gate]", &format!("proxy = '{proxy}'\n[gate]")));
        project.add_scenario("it", "runtime", &prepend_api_client("check.status(api.get('/a'), 200);")).run_suite(&[])
    };
    run_through_proxy(&proxy.url.replace("//", "//ann:sesame@")).assert_exit_code(0);
    assert_eq!(proxy.list_received_requests()[0].get_header("proxy-authorization"), Some("Basic YW5uOnNlc2FtZQ=="));
    for unusable_url in [proxy.url.replace("http", "socks5"), "http://".into()] {
        assert_ne!(run_through_proxy(&unusable_url).assert_output_contains("proxy").exit_code, 0);
    }
    assert!(server.list_request_lines().is_empty());
}

#[test]
fn upload_continues_after_an_early_response() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let upload = std::sync::Mutex::new(Some(std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0; 10]).unwrap();
        stream.write_all(b"HTTP/1.1 202 Accepted\r\ncontent-length: 0\r\n\r\n").unwrap();
        stream.take(20 << 20).read_to_end(&mut Vec::new()).unwrap()
    })));
    let counter = Server::start(move |_| {
        MockResponse::new(200, upload.lock().unwrap().take().unwrap().join().unwrap().to_string())
    });
    let project = Project::new(&counter.format_registry().replace("}]", &format!("}}, {{ url = '{url}' }}]")));
    let body = format!(
        "check.status(http.client().post('{url}', {{ body: new Uint8Array(20 << 20) }}), 202);
        check.equal(api.get('/').json(), 20 << 20);"
    );
    project.add_scenario("it", "runtime", &prepend_api_client(&body)).run_suite(&[]).assert_exit_code(0);
}

/// Resets the second stream with `reason`. Returns a project for it, and the counts of connections and of requests.
fn start_resetting_http2_server(reason: h2::Reason) -> (Project, Arc<[AtomicUsize; 2]>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let surface = format!("[surfaces.api]\nurl = 'http://{}'\nhttp2 = true", listener.local_addr().unwrap());
    let counts = Arc::<[AtomicUsize; 2]>::default();
    let server_counts = counts.clone();
    let accept = async move {
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        while let Ok((stream, _)) = listener.accept().await {
            let counts = server_counts.clone();
            tokio::spawn(async move {
                let Ok(mut connection) = h2::server::handshake(stream).await else { return };
                counts[0].fetch_add(1, SeqCst);
                while let Some(Ok((_, mut respond))) = connection.accept().await {
                    match counts[1].fetch_add(1, SeqCst) {
                        1 => respond.send_reset(reason),
                        _ => drop(respond.send_response(hyper::Response::new(()), true)),
                    }
                }
            });
        }
    };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(accept));
    (Project::new(&format!("{surface}\n{UNGATED_LANE}")), counts)
}

#[test]
fn batch_shares_one_http2_connection_and_resends_only_refused_streams() {
    let (project, counts) = start_resetting_http2_server(h2::Reason::REFUSED_STREAM);
    let body = "for (const it of http.all([...'abcdefgh'].map(() => api.prepare('POST', '/')))) check.status(it, 200);";
    project.add_scenario("it", "runtime", &prepend_api_client(body)).run_suite(&[]).assert_exit_code(0);
    assert_eq!(counts.each_ref().map(|count| count.load(SeqCst)), [1, 9]);

    let (project, counts) = start_resetting_http2_server(h2::Reason::INTERNAL_ERROR);
    project
        .add_scenario("it", "runtime", &prepend_api_client("api.get('/'); api.get('/');"))
        .run_suite(&[])
        .assert_case_failed("it", "internal error");
    assert_eq!(counts[1].load(SeqCst), 2);
}

#[test]
fn stalled_handshake_blocks_no_other_request() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let surface = format!("[surfaces.api]\nurl = 'https://{}'\nca = 'ca.pem'", listener.local_addr().unwrap());
    // The server closes the connections only after all three handshakes have started.
    std::thread::spawn(move || {
        let handshakes =
            listener.incoming().flatten().filter(|stream| stream.peek(&mut [0]).is_ok_and(|byte_count| byte_count > 0));
        handshakes.take(3).collect::<Vec<_>>()
    });
    let project = Project::new(&format!("{surface}\n{UNGATED_LANE}"));
    project.write_file("ca.pem", rcgen::generate_simple_self_signed(["ca".into()]).unwrap().cert.pem());
    let body = "try { http.all([1, 2, 3].map(() => api.prepare('GET', '/'))) } catch (error) { check.equal(error.code, 'unreachable') }";
    project.add_scenario("it", "runtime", &prepend_api_client(body)).run_suite(&[]).assert_case_passed("it");
}
