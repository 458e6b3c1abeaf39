use std::convert::Infallible;
use std::sync::Arc;

use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio::io::{AsyncRead, AsyncWrite};

use super::prepend_api_client;
use crate::support::{MockResponse, Project, Server};

async fn serve_empty_responses(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
    let service = hyper::service::service_fn(|_| async { Ok::<_, Infallible>(hyper::Response::new(String::new())) });
    let _ = Builder::new(TokioExecutor::new()).serve_connection(TokioIo::new(stream), service).await;
}

fn start_server(tls: Option<ServerConfig>) -> u16 {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let acceptor = tls.map(Arc::new).map(tokio_rustls::TlsAcceptor::from);
    let accept = async move {
        let listener = tokio::net::TcpListener::from_std(listener).unwrap();
        while let Ok((stream, _)) = listener.accept().await {
            let acceptor = acceptor.clone();
            tokio::spawn(async move {
                let Some(acceptor) = acceptor else { return serve_empty_responses(stream).await };
                if let Ok(stream) = acceptor.accept(stream).await {
                    serve_empty_responses(stream).await;
                }
            });
        }
    };
    std::thread::spawn(|| tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(accept));
    port
}

pub fn start_tunnel_proxy(port: u16) -> Server {
    Server::start(move |_| {
        MockResponse::raw(move |client| {
            let mut origin = std::net::TcpStream::connect(("127.0.0.1", port)).unwrap();
            std::io::Write::write_all(client, b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
            let mut origin_reader = origin.try_clone().unwrap();
            let mut client_writer = client.try_clone().unwrap();
            std::thread::spawn(move || std::io::copy(&mut origin_reader, &mut client_writer));
            let _ = std::io::copy(client, &mut origin);
        })
    })
}

fn create_certificate_authority() -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// Adds a lane, a surface and a scenario named `name`. The scenario expects HTTP/2.
fn add_surface_scenario(project: &Project, name: &str, url: &str, settings: &str) {
    project.append_to_registry(&format!(
        "[surfaces.{name}]\nurl = \"{url}\"\n{settings}\n[lanes.{name}]\nhttp = [{{ surface = \"{name}\" }}]"
    ));
    project.add_scenario(
        name,
        name,
        &prepend_api_client("check.equal([api.get('/').version, api.post('/').version], ['HTTP/2.0', 'HTTP/2.0']);")
            .replace("'api'", &format!("'{name}'")),
    );
}

#[test]
fn surface_sets_its_ca_client_certificate_and_protocol() {
    let ca = create_certificate_authority();
    let issue_certificate = |name: &str| {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.distinguished_name.push(rcgen::DnType::CommonName, name);
        (params.signed_by(&key, &ca).unwrap(), key)
    };
    let (server_cert, server_key) = issue_certificate("127.0.0.1");
    let (client_cert, client_key) = issue_certificate("client");
    let mut roots = RootCertStore::empty();
    roots.add(ca.der().clone()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let mut config = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(WebPkiClientVerifier::builder_with_provider(roots.into(), provider).build().unwrap())
        .with_single_cert(vec![server_cert.der().clone()], server_key.into())
        .unwrap();
    config.alpn_protocols = vec![b"h2".into()];
    let port = start_server(Some(config));
    let url = format!("https://127.0.0.1:{port}");
    let proxy = start_tunnel_proxy(port);

    let project = Project::new("[gate]\noff = \"no log\"");
    project
        .write_file("ca.pem", format!("\u{feff}{}", ca.pem().replace('\n', "\r\n")))
        .write_file("other.pem", create_certificate_authority().pem());
    project.write_file("client.pem", client_cert.pem()).write_file("client.key", client_key.serialize_pem());
    let identity = "client_cert = \"client.pem\"\nclient_key = \"client.key\"";
    add_surface_scenario(&project, "mutual", &url, &format!("ca = \"ca.pem\"\n{identity}"));
    add_surface_scenario(
        &project,
        "tunnelled",
        &url,
        &format!("ca = \"ca.pem\"\n{identity}\nproxy = \"{}\"", proxy.url),
    );
    add_surface_scenario(&project, "anonymous", &url, "ca = \"ca.pem\"");
    add_surface_scenario(&project, "untrusted", &url, &format!("ca = \"other.pem\"\n{identity}"));
    add_surface_scenario(&project, "unreadable", &url, "ca = \"gone.pem\"");
    add_surface_scenario(&project, "cleartext", &format!("http://127.0.0.1:{}", start_server(None)), "http2 = true");
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("mutual")
        .assert_case_passed("cleartext")
        .assert_case_failed("anonymous", "GET https");
    output
        .assert_case_failed("untrusted", "invalid peer certificate")
        .assert_case_failed("unreadable", "cannot read gone.pem")
        .assert_case_passed("tunnelled");
    assert_eq!(proxy.list_request_lines(), [format!("CONNECT 127.0.0.1:{port}")]);
}
