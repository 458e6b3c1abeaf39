use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// An HTTP/1.1 server on loopback that records every request. It runs until the test process exits.
pub struct Server {
    pub port: u16,
    /// Without a final slash.
    pub url: String,
    received: Arc<Mutex<Vec<ReceivedRequest>>>,
    connections: Arc<AtomicUsize>,
}

#[derive(Debug, Clone)]
pub struct ReceivedRequest {
    pub method: String,
    /// The path and the query, as sent.
    pub target: String,
    /// Names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

pub struct MockResponse {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    raw_handler: Option<RawHandler>,
}

type RawHandler = Box<dyn FnOnce(&mut TcpStream)>;

impl Server {
    pub fn start(handler: impl Fn(&ReceivedRequest) -> MockResponse + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = Self {
            port,
            url: format!("http://127.0.0.1:{port}"),
            received: Arc::default(),
            connections: Arc::default(),
        };
        let handler = Arc::new(handler);
        let received = server.received.clone();
        let connections = server.connections.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                connections.fetch_add(1, Ordering::SeqCst);
                let handler = handler.clone();
                let received = received.clone();
                std::thread::spawn(move || {
                    let mut stream = BufReader::new(stream);
                    while let Some(request) = ReceivedRequest::read_request(&mut stream) {
                        received.lock().unwrap().push(request.clone());
                        handler(&request).write_response(stream.get_mut(), request.method == "HEAD");
                    }
                });
            }
        });
        server
    }

    /// Answers everything with [`MockResponse::echo`].
    pub fn start_echo() -> Self {
        Self::start(MockResponse::echo)
    }

    pub fn list_received_requests(&self) -> Vec<ReceivedRequest> {
        self.received.lock().unwrap().clone()
    }

    /// Each request as `METHOD target`.
    pub fn list_request_lines(&self) -> Vec<String> {
        self.list_received_requests().iter().map(|request| format!("{} {}", request.method, request.target)).collect()
    }

    /// This includes the connections of a surface's default health check, which carry no request.
    pub fn get_connection_count(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }

    /// A registry with this server as the surface `api`, no log, and a lane `runtime` that may
    /// reach all of it. The lane comes last, so that more of its keys can follow.
    pub fn format_registry(&self) -> String {
        format!(
            "[surfaces.api]\nurl = \"{}\"\n[gate]\noff = \"no log\"\nsettle = \"0s\"\n[lanes.runtime]\nhttp = [{{ surface = \"api\" }}]\n",
            self.url
        )
    }
}

impl ReceivedRequest {
    fn read_request(stream: &mut BufReader<TcpStream>) -> Option<Self> {
        let mut lines = stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let mut words = first.split(' ');
        let parse_header =
            |line: String| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()));
        let headers = lines.filter_map(parse_header).collect();
        let mut request =
            Self { method: words.next()?.into(), target: words.next()?.into(), headers, body: Vec::new() };
        request.body = vec![0; request.get_header("content-length").map_or(0, |length| length.parse().unwrap())];
        stream.read_exact(&mut request.body).ok()?;
        Some(request)
    }

    pub fn get_header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(actual, _)| actual == name).map(|(_, value)| value.as_str())
    }

    pub fn get_body_text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }
}

impl MockResponse {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into(), raw_handler: None }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, body.to_string()).with_header("content-type", "application/json")
    }

    /// `{method, target, headers, body}`
    pub fn echo(request: &ReceivedRequest) -> Self {
        let headers: Value = request.headers.iter().cloned().collect();
        Self::json(
            200,
            json!({ "method": request.method, "target": request.target, "headers": headers, "body": request.get_body_text() }),
        )
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::new(status, "").with_header("location", location)
    }

    /// Passes the connection to `handler`, and then closes it.
    pub fn raw(handler: impl FnOnce(&mut TcpStream) + 'static) -> Self {
        Self { raw_handler: Some(Box::new(handler)), ..Self::new(0, "") }
    }

    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn write_response(self, stream: &mut TcpStream, head_only: bool) {
        if let Some(handler) = self.raw_handler {
            handler(stream);
            let _ = stream.shutdown(std::net::Shutdown::Both);
            return;
        }
        let headers: String = self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = format!("HTTP/1.1 {} Test\r\ncontent-length: {}\r\n{headers}\r\n", self.status, self.body.len());
        let _ = stream.write_all(&[head.as_bytes(), if head_only { &[] } else { &self.body }].concat());
    }
}
