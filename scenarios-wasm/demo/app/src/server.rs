//! HTTP plumbing, shared by both surfaces.

use std::convert::Infallible;
use std::sync::Arc;

use anyhow::{Context, Result};
use bytes::Bytes;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::http::request::Parts;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::net::TcpListener;

use crate::shop::Shop;

const MAX_BODY: usize = 1 << 20;

pub type Reply = Response<Full<Bytes>>;
pub type Outcome = Result<Reply, Refusal>;
/// Takes the method and the path's segments.
type Route = fn(&Arc<Shop>, &Call, &str, &[&str]) -> Outcome;

/// A status and its reason.
pub struct Refusal(pub u16, pub String);

pub struct Call {
    head: Parts,
    body: Bytes,
}

impl Call {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    pub fn request_id(&self) -> Option<&str> {
        self.header("x-request-id")
    }

    pub fn bearer(&self) -> Option<&str> {
        self.header("authorization")?.strip_prefix("Bearer ")
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        self.header("cookie")?.split("; ").find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }

    pub fn query(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.head.uri.query()?.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        serde_json::from_slice(&self.body)
            .map_err(|error| Refusal(if error.is_data() { 422 } else { 400 }, error.to_string()))
    }
}

pub fn reply(status: u16, body: impl Serialize) -> Reply {
    let response = Response::builder().status(status).header("content-type", "application/json");
    response.body(json!(body).to_string().into()).expect("the status is valid")
}

pub fn not_found() -> Refusal {
    Refusal(404, "not found".into())
}

pub async fn serve(address: &str, shop: Arc<Shop>, route: Route) -> Result<()> {
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    shop.log.write("info", None, &format!("listening on {address}"));
    loop {
        let (stream, _) = listener.accept().await?;
        let shop = shop.clone();
        let service = service_fn(move |request| answer(shop.clone(), route, request));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(shop: Arc<Shop>, route: Route, request: Request<Incoming>) -> Result<Reply, Infallible> {
    let (head, body) = request.into_parts();
    let body = Limited::new(body, MAX_BODY).collect().await.map(|body| body.to_bytes());
    let call = Call { head, body: body.as_ref().cloned().unwrap_or_default() };
    let (method, path) = (call.head.method.as_str(), call.head.uri.path());
    let outcome = match (body, path) {
        (Err(error), _) => Err(Refusal(413, error.to_string())),
        (_, "/healthz") => Ok(reply(200, json!({ "ok": true }))),
        _ => route(&shop, &call, method, &path.split('/').skip(1).collect::<Vec<_>>()),
    };
    let response = outcome.unwrap_or_else(|Refusal(status, reason)| reply(status, json!({ "error": reason })));
    shop.log.write("info", call.request_id(), &format!("{method} {path} {}", response.status().as_u16()));
    Ok(response)
}
