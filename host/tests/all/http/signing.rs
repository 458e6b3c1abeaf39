//! The inbox, and signatures.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::bodies::compress_body;
use super::{prepend_api_client, run_api_scenario};
use crate::support::{MockResponse, Project, Server};

/// RFC 4231, test case 2, whose key is `Jefe`.
const MESSAGE: &str = "what do ya want for nothing?";
const TAG: &str = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";

/// Posts a signed webhook to the URL in each request's body, and responds with the status line that it received.
fn start_webhook_sender() -> Server {
    Server::start(|request| {
        let url = request.get_body_text();
        let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let mut stream = TcpStream::connect(address).unwrap();
        let head = format!("POST /{path} HTTP/1.1\r\nhost: x\r\nconnection: close\r\nx-signature: {TAG}");
        write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{MESSAGE}", MESSAGE.len()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        MockResponse::new(200, response.lines().next().unwrap())
    })
}

#[test]
fn a_webhook_reaches_its_own_case_and_no_other() {
    let project = Project::new(&(start_webhook_sender().format_registry() + "inbox = true"));
    let body = "check.matches(api.post('/', { body: `${inbox.url()}/hook?a=1` }).text(), '200');
        check.matches(api.post('/', { body: `${inbox.url()}0` }).text(), '404');
        const hook = inbox.receive();
        check.equal([hook.method, hook.path], ['POST', '/hook?a=1']);
        check.ok(sign.verifyHmac('sha256', 'Jefe', hook.bytes(), hook.header('X-Signature')));
        check.ok(sign.verifyHmac('sha256', 'Jefe', hook.bytes(), 'sha256=' + hook.header('X-Signature')));
        try { check.equal(hook.headers, 'refused'); } catch (error) { check.contains(error.message, 'header(name)'); }
        check.ok(!sign.verifyHmac('sha256', 'other', hook.bytes(), hook.header('X-Signature')));
        check.ok(!sign.verifyHmac('sha256', 'Jefe', hook.bytes(), ''));";
    project.add_scenario("called", "runtime", &prepend_api_client(body)).add_scenario(
        "quiet",
        "runtime",
        "inbox.receive({ timeout: 500 });",
    );
    project.run_suite(&[]).assert_case_passed("called").assert_case_failed("quiet", "no webhook arrived within 500ms");
}

#[test]
fn compressed_webhook_is_delivered_unless_it_contains_a_secret() {
    const SECRET: &str = "planted-webhook-secret";
    let sender = Server::start(|request| {
        let url = request.get_body_text();
        let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let body =
            compress_body("gzip", if request.target == "/secret" { SECRET } else { MESSAGE }.repeat(9).as_bytes());
        let mut stream = TcpStream::connect(address).unwrap();
        let head = format!("POST /{path} HTTP/1.1\r\nhost: x\r\nconnection: close\r\ncontent-encoding: gzip");
        write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n", body.len()).unwrap();
        stream.write_all(&body).unwrap();
        MockResponse::new(200, std::io::read_to_string(stream).unwrap())
    });
    let project = Project::new(&(sender.format_registry() + "inbox = true\n[secrets.token]\nenv = 'TOKEN'"));
    let body = "check.contains(api.post('/secret', { body: inbox.url() }).text(), '400 Bad Request');
        check.contains(api.post('/clean', { body: inbox.url() }).text(), '200 OK');
        check.equal([...inbox.receive().bytes().slice(0, 2)], [0x1f, 0x8b]);";
    project
        .add_scenario("it", "runtime", &prepend_api_client(body))
        .run_suite_with_env(&[], &[("TOKEN", SECRET)])
        .assert_exit_code(0);
}

#[test]
fn the_inbox_needs_its_grant() {
    run_api_scenario(&Server::start_echo(), "inbox.url();").assert_case_failed("it", "add inbox = true");
}

#[test]
fn secret_is_a_key_only_if_its_locations_include_sign() {
    let project = Project::new(
        "[secrets.signing]\nenv = \"KEY\"\nin = [\"sign\"]\n[secrets.bearer]\nenv = \"KEY\"\n[lanes.l]\nsecrets = [\"signing\", \"bearer\"]",
    );
    let tag = "01f014e5e4a86e844dfb97714f85cc503cc3d9e879f9a9f7b6c190be93824a62";
    for name in ["signing", "bearer"] {
        project.add_scenario(
            name,
            "l",
            &format!("check.equal(sign.hmac('sha256', context.secret('{name}'), '{MESSAGE}'), '{tag}');"),
        );
    }
    project.add_scenario("padded", "l", "sign.hmac('sha256', context.secret('signing') + 'x', '');");
    project
        .run_suite_with_env(&[], &[("KEY", "Jefe del almacen")])
        .assert_case_passed("signing")
        .assert_case_failed("bearer", "denied")
        .assert_case_failed("padded", "denied");
}

#[test]
fn token_verifies_only_with_its_key_and_algorithm_before_expiry() {
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
    let body = format!(
        "const expectRejection = (name, verify) => {{ try {{ verify(); check.ok(false, name) }} catch (error) {{ check.equal(error.code, 'failed', name) }} }};
         const key = 'k'.repeat(64), token = sign.jwt('HS256', key, {{ sub: 'ann' }});
         check.equal(sign.verifyJwt('HS256', key, token), {{ sub: 'ann' }});
         expectRejection('key', () => sign.verifyJwt('HS256', 'j'.repeat(64), token));
         expectRejection('algorithm', () => sign.verifyJwt('HS512', key, token));
         expectRejection('expired', () => sign.verifyJwt('HS256', key, sign.jwt('HS256', key, {{ exp: Math.floor(Date.now() / 1000) - 5 }})));
         check.equal(sign.verifyJwt('ES256', {:?}, sign.jwt('ES256', {:?}, {{ n: 1 }})), {{ n: 1 }});",
        key.public_key_pem(),
        key.serialize_pem()
    );
    run_api_scenario(&Server::start_echo(), &body).assert_exit_code(0);
}
