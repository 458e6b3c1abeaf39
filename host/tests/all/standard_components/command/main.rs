//! A command without tapgate's SDK. It sends the requests and prints the TAP that its environment describes.

use std::env;
use std::io::{Read, Write};

use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, FutureIncomingResponse, IncomingResponse, Method, OutgoingBody, OutgoingRequest, RequestOptions,
    Scheme,
};

fn main() {
    let urls = env::var("URLS").unwrap_or_default();
    let pending_responses: Vec<_> = urls.split_whitespace().map(start_request).collect();
    for pending in pending_responses {
        if env::var("IGNORE_RESPONSE").is_ok() {
            pending.subscribe().block();
            continue;
        }
        match receive_response(pending) {
            Ok(response) => println!("# received {}", read_body(&response)),
            Err(error) => println!("# {error:?}"),
        }
    }
    print!("{}", env::var("TAP").unwrap_or("1..1\nok 1 - sent\n".into()));
    std::io::stdout().flush().unwrap();
    match env::var("EXIT").as_deref() {
        Ok("panic") => panic!("the command gave up"),
        Ok(code) => std::process::exit(code.parse().unwrap()),
        Err(_) => {}
    }
}

fn start_request(url: &str) -> FutureIncomingResponse {
    let headers = Fields::new();
    let token = env::var("TOKEN").ok();
    if let Some(token) = &token {
        headers.append("authorization", format!("Bearer {token}").as_bytes()).unwrap();
        headers.append("content-type", b"application/json").unwrap();
    }
    let address = url.strip_prefix("http://").unwrap();
    let (authority, path) = address.split_at(address.find('/').unwrap());
    let request = OutgoingRequest::new(headers);
    request.set_method(if token.is_some() { &Method::Post } else { &Method::Get }).unwrap();
    request.set_scheme(Some(&Scheme::Http)).unwrap();
    request.set_authority(Some(authority)).unwrap();
    request.set_path_with_query(Some(path)).unwrap();
    let body = request.body().unwrap();
    let options = RequestOptions::new();
    options.set_first_byte_timeout(env::var("TIMEOUT_NS").ok().map(|timeout| timeout.parse().unwrap())).unwrap();
    let pending = outgoing_handler::handle(request, Some(options)).unwrap();
    if let Some(token) = token {
        write!(body.write().unwrap(), "{{\"token\":\"{token}\"}}").unwrap();
    }
    OutgoingBody::finish(body, None).unwrap();
    pending
}

/// Follows redirects, which `wasi:http` leaves to its caller.
fn receive_response(pending: FutureIncomingResponse) -> Result<IncomingResponse, ErrorCode> {
    pending.subscribe().block();
    let response = pending.get().unwrap().unwrap()?;
    if env::var("IGNORE_STATUS").is_err() {
        println!("# status {}", response.status());
    }
    match response.headers().get("location").pop() {
        Some(location) => receive_response(start_request(str::from_utf8(&location).unwrap())),
        None => Ok(response),
    }
}

fn read_body(response: &IncomingResponse) -> String {
    let mut text = String::new();
    let body = response.consume().unwrap();
    body.stream().unwrap().read_to_string(&mut text).unwrap();
    text
}
