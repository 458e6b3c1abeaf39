use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use parking_lot::Mutex;
use tapgate_capability::{Case, CaseContext, OperationLog, RunContext, Secrets};
use tapgate_config::{Document, Environment, Suite};
use tapgate_events::{Event, EventSender};
use tapgate_policy::{Grants, collect_declared_urls};
use tapgate_redaction::Redactor;

use super::send_request;
use crate::client::Client;
use crate::request::Request;
use crate::response::Response;
use crate::transport::Transport;

const SECRET: &str = "correct-horse-battery";

fn create_case(url: &str) -> (CaseContext, Receiver<Vec<Event>>) {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("token"), SECRET).unwrap();
    let text = format!(
        "surfaces.api.url = '{url}'\n\
         gate.off = 'no log'\n\
         secrets.token = {{ file = 'token', surfaces = ['api'] }}\n\
         lanes.runtime = {{ http = [{{ surface = 'api' }}], secrets = ['token'] }}"
    );
    let documents = vec![Document { path: "registry.toml".into(), text }];
    let suite = Arc::new(
        Suite::from_documents(
            directory.path().into(),
            documents,
            Environment::Process,
            tapgate_policy::validate_grants,
        )
        .unwrap(),
    );
    let mut redactor = Redactor::default();
    let (sender, receiver) = sync_channel(64);
    let secrets = Secrets::load(&suite, &mut redactor).unwrap();
    let events = EventSender::new(sender);
    let run = RunContext::new("0".repeat(16), suite.clone(), directory.path().into(), secrets, redactor.into(), events);
    let surface_urls = Arc::new(collect_declared_urls(&suite));
    let grants = Arc::new(Grants::new(suite, "runtime", surface_urls));
    (CaseContext::new(Arc::new(run), 0, Case::new("login", None, ""), 1, grants, None), receiver)
}

/// Responds to the first request with a redirect and a cookie, and to the second with its head.
fn serve_redirect_and_echo(listener: TcpListener) {
    for status_and_headers in ["303 See Other\r\nlocation: /home\r\nset-cookie: session=1", "200 OK"] {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
        assert!(head.contains(SECRET), "{head}");
        write!(stream, "HTTP/1.1 {status_and_headers}\r\nconnection: close\r\n\r\n{head}").unwrap();
    }
}

async fn send_login(case: &CaseContext) -> Response {
    let client = Client::with_base_url(case.grants.surfaces()["api"].clone());
    let mut request = Request::new(&client, "POST".into(), "/login".into());
    request.add_header("x-token".into(), case.run.secrets.get_placeholder("token").unwrap());
    send_request(case, &Transport::new(case.run.suite.clone()), request).await.unwrap()
}

#[tokio::test]
async fn redirect_chain_is_recorded_without_secrets_and_replays_without_the_server() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (mut case, _events) = create_case(&format!("http://{}", listener.local_addr().unwrap()));
    let server = std::thread::spawn(move || serve_redirect_and_echo(listener));
    case.operation_log = OperationLog::Recording(Mutex::default());
    let recorded_response = send_login(&case).await;
    server.join().unwrap();
    assert!(recorded_response.message.decode_text().contains("cookie: session=1"));

    let OperationLog::Recording(entries) = &case.operation_log else { unreachable!() };
    let entries = entries.lock().clone();
    assert_eq!(entries.len(), 2);
    assert!(!serde_json::to_string(&entries).unwrap().contains(SECRET));
    case.operation_log = OperationLog::Replaying(Mutex::new(entries.into()));
    let replayed_response = send_login(&case).await;
    assert_eq!(replayed_response.format_summary(), "GET /home");
    assert_eq!(replayed_response.message.body, recorded_response.message.body);
    assert!(!replayed_response.message.decode_text().contains(SECRET));
}
