use std::io::Write;
use std::sync::Barrier;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use super::run_api_scenario;
use crate::support::{MockResponse, Server};

pub fn compress_body(coding: &str, uncompressed: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    let mut encoder: Box<dyn Write> = match coding {
        "gzip" => Box::new(GzEncoder::new(&mut compressed, Compression::fast())),
        "deflate" => Box::new(ZlibEncoder::new(&mut compressed, Compression::fast())),
        "zstd" => Box::new(zstd::Encoder::new(&mut compressed, 1).unwrap().auto_finish()),
        _ => Box::new(brotli::CompressorWriter::new(&mut compressed, 4096, 1, 22)),
    };
    encoder.write_all(uncompressed).unwrap();
    drop(encoder);
    compressed
}

#[test]
fn each_body_kind_is_sent_with_its_content_type() {
    let server = Server::start_echo();
    let body = "api.post('/', { json: { a: 'é' }, query: { q: 'a b&c' } });
        api.post('/', { form: { a: '1 2', b: '&' } });
        api.put('/', { body: new Uint8Array([0, 255]) });
        api.post('/');
        check.status(api.post('/', { multipart: { note: 'hi', file: { contents: 'x,y', filename: 'a\"b.csv', contentType: 'text/csv' } } }), 200);";
    run_api_scenario(&server, body).assert_exit_code(0);
    let [json, form, raw, empty, multipart] = &server.list_received_requests()[..] else { panic!() };
    assert_eq!(
        (json.get_header("content-type"), json.get_body_text()),
        (Some("application/json"), r#"{"a":"é"}"#.into())
    );
    assert_eq!(json.target, "/?q=a+b%26c");
    assert_eq!(form.get_header("content-type"), Some("application/x-www-form-urlencoded"));
    assert_eq!(form.get_body_text(), "a=1+2&b=%26");
    assert_eq!((raw.get_header("content-type"), &raw.body[..]), (None, &[0, 255][..]));
    assert_eq!(empty.get_header("content-length"), Some("0"));
    let boundary =
        multipart.get_header("content-type").unwrap().strip_prefix("multipart/form-data; boundary=").unwrap();
    assert_eq!(
        multipart.get_body_text().replace(boundary, "B"),
        "--B\r\nContent-Disposition: form-data; name=\"note\"\r\n\r\nhi\r\n\
         --B\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a%22b.csv\"\r\nContent-Type: text/csv\r\n\r\nx,y\r\n--B--\r\n"
    );
}

#[test]
fn compressed_bodies_are_decoded_completely() {
    let server = Server::start(|request| {
        let codings = request.target[1..].split('+');
        let uncompressed: String = (0..20_000).map(|number| format!("{number},")).collect();
        let body = codings
            .clone()
            .fold(uncompressed.into_bytes(), |body, coding| compress_body(&coding.to_lowercase(), &body));
        codings.fold(MockResponse::new(200, body), |reply, coding| reply.with_header("content-encoding", coding))
    });
    let body = "const whole = Array.from({ length: 20000 }, (_, n) => `${n},`).join('');
        for (const coding of ['gzip', 'deflate', 'br', 'zstd', 'GZIP', 'gzip+br']) check.ok(api.get(`/${coding}`).text() === whole, coding);";
    run_api_scenario(&server, body).assert_exit_code(0);
}

#[test]
fn text_follows_the_declared_charset() {
    let server = Server::start(|request| match request.target.as_str() {
        "/latin" => MockResponse::new(200, b"caf\xe9").with_header("content-type", "text/plain; charset=ISO-8859-1"),
        _ => MockResponse::new(200, "\u{feff}{\"a\":\"café\"}"),
    });
    run_api_scenario(
        &server,
        "check.equal(api.get('/latin').text(), 'café'); check.equal(api.get('/bom').json().a, 'café');",
    )
    .assert_exit_code(0);
}

#[test]
fn batch_is_sent_concurrently_and_returns_responses_in_order() {
    let barrier = Barrier::new(8);
    let server = Server::start(move |request| {
        barrier.wait();
        MockResponse::echo(request)
    });
    let body = "const paths = [...'abcdefgh'].map((name) => `/${name}`);
        check.equal(http.all(paths.map((path) => api.prepare('POST', path))).map((it) => it.json().target), paths);";
    run_api_scenario(&server, body).assert_exit_code(0);
}

#[test]
fn request_id_header_matches_its_event() {
    let server = Server::start_echo();
    let output = run_api_scenario(&server, "check.status(api.get('/'), 200);").assert_exit_code(0);
    let id = output.read_events("request")[0]["id"].as_str().unwrap().to_owned();
    let received = &server.list_received_requests()[0];
    assert_eq!(received.get_header("x-request-id"), Some(id.as_str()));
    assert_eq!(received.get_header("traceparent").unwrap(), format!("00-{id}-{}-01", &id[..16]));
}

#[test]
fn a_failed_check_shows_a_curl_command_that_repeats_the_request() {
    let server = Server::start_echo();
    let body = "check.status(api.post('/a?b=[1]', { json: { it: \"it's $HOME\" }, headers: { authorization: 'Bearer abcdefghijk' } }), 201);";
    let output = run_api_scenario(&server, body)
        .assert_case_failed("it", "POST /a answers 201")
        .assert_output_excludes("abcdefghijk");
    let exchange = &output.read_events("failure")[0]["exchange"];
    assert!(exchange["response"].as_str().unwrap().starts_with("HTTP/1.1 200 OK"));
    if crate::support::check_prerequisite("curl", crate::support::find_program("curl").is_some()) {
        std::process::Command::new("sh").args(["-c", exchange["curl"].as_str().unwrap()]).output().unwrap();
        let [first, repeated] = &server.list_received_requests()[..] else { panic!("{exchange}") };
        assert_eq!((&repeated.method, &repeated.target, &repeated.body), (&first.method, &first.target, &first.body));
        assert_eq!(repeated.get_header("authorization"), Some("Bearer [masked]"));
    }
}
