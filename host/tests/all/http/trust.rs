//! `ca` with a server's own certificate, and `ca` and `proxy` on `url` rules and under `[judge]`.

use std::process::Command;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::json;

use super::tls::start_tunnel_proxy;
use crate::support::{MockResponse, Project, Server, check_prerequisite, find_program};

/// Terminates TLS in front of `backend`, and returns the port.
fn start_tls_frontend(backend: &Server, certificate_pem: &str, key_pem: &str) -> u16 {
    let certificate = CertificateDer::from_pem_slice(certificate_pem.as_bytes()).unwrap();
    let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], PrivateKeyDer::from_pem_slice(key_pem.as_bytes()).unwrap())
        .unwrap();
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let backend_port = backend.port;
    let accept = async move {
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        while let Ok((stream, _)) = listener.accept().await {
            let handshake = acceptor.accept(stream);
            tokio::spawn(async move {
                let mut client = handshake.await?;
                let mut backend = tokio::net::TcpStream::connect(("127.0.0.1", backend_port)).await?;
                tokio::io::copy_bidirectional(&mut client, &mut backend).await
            });
        }
    };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(accept));
    port
}

/// Serves `backend` with a certificate for `localhost`, which is written to `ca.pem`. Returns the port.
pub fn start_self_signed_frontend(project: &Project, backend: &Server) -> u16 {
    let identity = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
    project.write_file("ca.pem", identity.cert.pem());
    start_tls_frontend(backend, &identity.cert.pem(), &identity.signing_key.serialize_pem())
}

/// Adds a lane with one `url` rule, and a scenario that requests the URL.
fn add_url_scenario(project: &Project, name: &str, url: &str, rule_keys: &str) {
    project.append_to_registry(&format!("[lanes.{name}]\nhttp = [{{ url = '{url}'{rule_keys} }}]"));
    project.add_scenario(name, name, &format!("check.status(http.client().get('{url}'), 200);"));
}

#[test]
fn own_certificate_from_openssl_is_trusted_for_its_name_only() {
    if !check_prerequisite("openssl", find_program("openssl").is_some()) {
        return;
    }
    let backend = Server::start_echo();
    let project = Project::new("");
    let start_frontend = |name: &str, extra_arguments: &str| {
        let arguments = format!(
            "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout {name}.key -out {name}.pem {extra_arguments}"
        );
        let output = Command::new("openssl")
            .args(arguments.split_whitespace())
            .current_dir(project.get_suite_directory())
            .output();
        assert!(output.unwrap().status.success());
        start_tls_frontend(
            &backend,
            &project.read_file(&format!("{name}.pem")),
            &project.read_file(&format!("{name}.key")),
        )
    };
    let cn_port = start_frontend("cn", "");
    let san_port = start_frontend("san", "-addext subjectAltName=IP:127.0.0.1");
    add_url_scenario(&project, "cn", &format!("https://localhost:{cn_port}"), ", ca = 'cn.pem'");
    add_url_scenario(&project, "san", &format!("https://127.0.0.1:{san_port}"), ", ca = 'san.pem'");
    add_url_scenario(&project, "wrong-name", &format!("https://127.0.0.1:{cn_port}"), ", ca = 'cn.pem'");
    add_url_scenario(&project, "cn-beside-san", &format!("https://localhost:{san_port}"), ", ca = 'san.pem'");
    add_url_scenario(&project, "other-certificate", &format!("https://localhost:{cn_port}"), ", ca = 'san.pem'");

    let key = KeyPair::generate().unwrap();
    let mut parameters = CertificateParams::new(["localhost".to_owned()]).unwrap();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters.not_after = rcgen::date_time_ymd(2001, 1, 1);
    let expired_pem = parameters.self_signed(&key).unwrap().pem();
    let expired_port = start_tls_frontend(&backend, &expired_pem, &key.serialize_pem());
    project.write_file("old.pem", expired_pem);
    add_url_scenario(&project, "old", &format!("https://localhost:{expired_port}"), ", ca = 'old.pem'");

    let output = project.run_suite(&[]).assert_exit_code(1).assert_case_passed("cn").assert_case_passed("san");
    let output = output
        .assert_case_failed("wrong-name", "not valid for name")
        .assert_case_failed("cn-beside-san", "not valid for name");
    output
        .assert_case_failed("other-certificate", "invalid peer certificate")
        .assert_case_failed("old", "certificate expired");
    assert_eq!(backend.list_request_lines().len(), 2);
}

#[test]
fn url_rule_uses_its_own_proxy_and_ca() {
    let backend = Server::start_echo();
    let project = Project::new("");
    let port = start_self_signed_frontend(&project, &backend);
    let url = format!("https://localhost:{port}");
    let proxy = start_tunnel_proxy(port);
    let proxy_url = proxy.url.replace("//", "//ann:sesame@");
    add_url_scenario(&project, "proxied", &url, &format!(", ca = 'ca.pem', proxy = '{proxy_url}'"));
    add_url_scenario(&project, "direct", &url, ", ca = 'ca.pem'");
    add_url_scenario(&project, "untrusted", &url, "");
    let output = project
        .run_suite(&["--jobs", "1"])
        .assert_exit_code(1)
        .assert_case_passed("proxied")
        .assert_case_passed("direct");
    assert!(!output.read_report_file("effective.json").contains("sesame"));
    assert_eq!(backend.list_request_lines().len(), 2);
    assert_eq!(proxy.list_request_lines(), [format!("CONNECT localhost:{port}")]);
    assert_eq!(proxy.list_received_requests()[0].get_header("proxy-authorization"), Some("Basic YW5uOnNlc2FtZQ=="));
    let audit = project.run_tapgate(&["audit"]).assert_exit_code(0);
    audit
        .assert_output_contains("through http://[masked]@127.0.0.1")
        .assert_output_contains("trusting ca.pem (sha256:")
        .assert_output_excludes("sesame");
}

#[test]
fn invalid_connection_keys_are_rejected_by_name() {
    for (keys, expected_message) in [
        ("lanes.other.http = [{ surface = 'api', ca = 'ca.pem' }]", "set `ca` under [surfaces.api]"),
        ("lanes.other.http = [{ url = 'http://localhost', proxy = 'socks5://localhost' }]", "http[0].proxy"),
        ("judge = { model = 'm', proxy = 'localhost:3128' }", "judge.proxy"),
    ] {
        let project = Project::new(&format!("{keys}\n{}", Server::start_echo().format_registry()));
        project
            .add_scenario("it", "runtime", "")
            .run_tapgate(&["check"])
            .assert_exit_code(2)
            .assert_output_contains(expected_message);
    }
}

#[test]
fn judge_uses_its_proxy_and_ca() {
    let model = Server::start(|_| {
        let vote = json!({ "reason": "because", "verdict": "PASS", "confidence": 1 }).to_string();
        MockResponse::json(200, json!({ "content": [{ "type": "text", "text": vote }], "stop_reason": "end_turn" }))
    });
    let project = Project::empty();
    let port = start_self_signed_frontend(&project, &model);
    let proxy = start_tunnel_proxy(port);
    let run_with_ca = |path: &str| {
        let judge =
            format!("model = 'm'\nendpoint = 'https://localhost:{port}'\nproxy = '{}'\nca = '{path}'", proxy.url);
        project.write_file("registry.toml", format!("[judge]\n{judge}\n[lanes.graded]\njudge = true"));
        project
            .add_scenario("it", "graded", "judge.assess({ prompt: 'a', subject: 'b', criterion: 'c' });")
            .run_suite(&[])
    };
    project.write_file("other.pem", rcgen::generate_simple_self_signed(["localhost".into()]).unwrap().cert.pem());
    run_with_ca("other.pem").assert_exit_code(3).assert_output_contains("invalid peer certificate");
    assert_eq!(proxy.list_request_lines(), [format!("CONNECT localhost:{port}")], "a certificate error is not retried");
    run_with_ca("gone.pem").assert_exit_code(3).assert_output_contains("cannot read gone.pem");
    run_with_ca("ca.pem").assert_exit_code(0);
    assert_eq!(model.list_request_lines(), ["POST /v1/messages"; 2]);
}
