//! A proxy in front of the real engine, which injects failures that the engine cannot be made to produce.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::thread;

use serde_json::Value;

use super::run_docker;
use crate::support::Project;

pub enum ProxyAction {
    /// Forwards the request to the engine with this request line.
    Forward(String),
    Respond(u16, Value),
    Ignore,
    /// Closes the client's connection, and forwards the request when the callback returns.
    ForwardLater(Box<dyn FnOnce()>),
}

/// Returns the value for `DOCKER_HOST`. `choose_action` receives each request line. A connection has one request.
pub fn start_proxy(project: &Project, choose_action: impl Fn(&str) -> ProxyAction + Send + Sync + 'static) -> String {
    let engine = run_docker(&["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]).replace("unix://", "");
    let path = project.resolve_path("../engine.sock");
    let choose_action = Arc::new(choose_action);
    let listener = UnixListener::bind(&path).unwrap();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let engine = engine.clone();
            let choose_action = choose_action.clone();
            thread::spawn(move || serve_connection(client, &engine, &*choose_action));
        }
    });
    format!("unix://{}", path.display())
}

fn serve_connection(
    mut client: UnixStream,
    engine: &str,
    choose_action: &dyn Fn(&str) -> ProxyAction,
) -> io::Result<()> {
    let mut request = BufReader::new(client.try_clone()?);
    let mut line = String::new();
    request.read_line(&mut line)?;
    match choose_action(&line) {
        ProxyAction::Forward(line) => {
            let engine = UnixStream::connect(engine)?;
            let mut response = BufReader::new(engine.try_clone()?);
            let mut head = String::new();
            thread::spawn(move || copy_and_shut_down(&mut line.as_bytes().chain(request), engine));
            while !head.ends_with("\r\n\r\n") && response.read_line(&mut head)? > 0 {}
            // Since API 1.42, engines use this content type for the output of a container without a terminal.
            return copy_and_shut_down(
                &mut head.replace("raw-stream", "multiplexed-stream").as_bytes().chain(response),
                client,
            );
        }
        ProxyAction::Respond(status, body) => client.write_all(format_response(status, &body).as_bytes())?,
        ProxyAction::Ignore => {}
        ProxyAction::ForwardLater(wait) => {
            client.shutdown(Shutdown::Write)?;
            request.read_to_string(&mut line)?;
            wait();
            let mut engine = UnixStream::connect(engine)?;
            engine.write_all(line.as_bytes())?;
            return engine.read(&mut [0]).map(drop);
        }
    }
    io::copy(&mut request, &mut io::sink()).map(drop)
}

fn copy_and_shut_down(reader: &mut dyn Read, mut writer: UnixStream) -> io::Result<()> {
    let _ = io::copy(reader, &mut writer);
    writer.shutdown(Shutdown::Write)
}

pub fn format_response(status: u16, body: &Value) -> String {
    let body = body.to_string();
    format!("HTTP/1.1 {status} Test\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}
