//! HTTP requests, under the lane's `http` rules.

use std::fmt::{self, Display};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::bindings::http as wit;
use crate::{Error, Result, json, to_milliseconds};

/// A client whose requests give a path under one of the registry's surfaces.
#[track_caller]
pub fn surface(name: &str) -> Result<Client> {
    Ok(Client(wit::Client::surface(name)?))
}

/// A client for full URLs.
pub fn client() -> Client {
    Client(wit::Client::new())
}

/// Sends requests concurrently, and returns the responses in order, or the first error.
#[track_caller]
pub fn all(requests: impl IntoIterator<Item = Request>) -> Result<Vec<Response>> {
    let requests = requests.into_iter().map(|request| request.0).collect::<Result<_>>()?;
    let mut responses = Vec::new();
    // Each error is converted, so that a denial behind another failure gets its position.
    for result in wit::send_all(requests) {
        responses.push(match result {
            Ok(response) => Ok(Response(response)),
            Err(error) => Err(Error::from(error)),
        });
    }
    responses.into_iter().collect()
}

/// A base URL, default headers and a cookie jar of its own.
#[derive(Debug)]
pub struct Client(pub(crate) wit::Client);

macro_rules! define_http_methods {
    ($($name:ident $method:literal)*) => {$(
        #[doc = concat!("Prepares a ", $method, " request.")]
        pub fn $name(&self, target: impl AsRef<str>) -> Request {
            self.request($method, target)
        }
    )*};
}

impl Client {
    /// Sets a header on every later request.
    #[must_use]
    pub fn header(self, name: &str, value: impl AsRef<str>) -> Self {
        self.0.set_header(name, value.as_ref());
        self
    }

    /// Sets each header of an object or a map, such as the adapter returns.
    #[track_caller]
    pub fn headers(self, headers: impl Serialize) -> Result<Self> {
        Ok(json::to_text_pairs(&headers)?.iter().fold(self, |client, (name, value)| client.header(name, value)))
    }

    /// The base URL without a final slash; empty on a client for full URLs.
    pub fn base_url(&self) -> String {
        self.0.base_url()
    }

    /// Prepares a request. `target` is a path under the base URL, or a full URL.
    pub fn request(&self, method: &str, target: impl AsRef<str>) -> Request {
        Request(Ok(wit::Request::new(&self.0, method, target.as_ref())))
    }

    define_http_methods!(get "GET" post "POST" put "PUT" patch "PATCH" delete "DELETE" head "HEAD");
}

/// A request builder. An invalid setting is reported when it is sent.
#[derive(Debug)]
#[must_use = "nothing is sent until `.send()` or `http::all`"]
pub struct Request(Result<wit::Request>);

impl Request {
    /// Adds a header, in place of the client's header of that name.
    pub fn header(self, name: &str, value: impl AsRef<str>) -> Self {
        self.apply_setter(|request| request.header(name, value.as_ref()))
    }

    /// Adds each header of an object or a map.
    #[track_caller]
    pub fn headers(self, headers: impl Serialize) -> Self {
        match json::to_text_pairs(&headers) {
            Ok(pairs) => pairs.iter().fold(self, |request, (name, value)| request.header(name, value)),
            Err(error) => Self(Err(error)),
        }
    }

    /// Sets Basic credentials.
    pub fn auth(self, user: &str, password: &str) -> Self {
        self.apply_setter(|request| request.basic_auth(user, password))
    }

    /// Appends a query parameter.
    pub fn query(self, name: &str, value: impl Display) -> Self {
        self.apply_setter(|request| request.query(name, &value.to_string()))
    }

    /// Sets a JSON body.
    #[track_caller]
    pub fn json(self, value: impl Serialize) -> Self {
        match json::encode_value(&value) {
            Ok(text) => self.apply_setter(|request| request.json_body(&text)),
            Err(error) => Self(Err(error)),
        }
    }

    /// Appends a field to a URL-encoded form body.
    pub fn form(self, name: &str, value: impl Display) -> Self {
        self.apply_setter(|request| request.form(name, &value.to_string()))
    }

    /// Appends a field to a multipart body.
    pub fn multipart(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.apply_setter(|request| request.part(name, contents.as_ref(), None, None))
    }

    /// Appends a file to a multipart body.
    pub fn multipart_file(self, name: &str, filename: &str, content_type: &str, contents: impl AsRef<[u8]>) -> Self {
        self.apply_setter(|request| request.part(name, contents.as_ref(), Some(filename), Some(content_type)))
    }

    /// Sets a raw body.
    pub fn body(self, contents: impl AsRef<[u8]>) -> Self {
        self.apply_setter(|request| request.body(contents.as_ref()))
    }

    /// Sets whether redirects are followed. By default they are.
    pub fn redirect(self, follow: bool) -> Self {
        self.apply_setter(|request| request.follow_redirects(follow))
    }

    /// Sets a deadline for the whole exchange. By default only the case's applies.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.apply_setter(|request| request.timeout(to_milliseconds(timeout)))
    }

    /// Sends it. Any status is a response.
    #[track_caller]
    pub fn send(self) -> Result<Response> {
        Ok(Response(wit::send(self.0?)?))
    }

    fn apply_setter(self, setter: impl FnOnce(&wit::Request)) -> Self {
        Self(self.0.inspect(setter))
    }
}

/// A whole response, decompressed, with every secret redacted.
pub struct Response(pub(crate) wit::Response);

impl Response {
    /// The status code.
    pub fn status(&self) -> u16 {
        self.0.status()
    }

    /// The URL that answered, after redirects.
    pub fn url(&self) -> String {
        self.0.url()
    }

    /// The protocol, such as `HTTP/1.1`.
    pub fn version(&self) -> String {
        self.0.version()
    }

    /// A header's values, joined by `, `. The name may be in any letter case.
    pub fn header(&self, name: &str) -> Option<String> {
        self.0.header(name)
    }

    /// Every header, with its name in lower case.
    pub fn headers(&self) -> Vec<(String, String)> {
        self.0.headers()
    }

    /// The body, decoded by its declared charset, or else as UTF-8.
    pub fn text(&self) -> String {
        self.0.text()
    }

    /// The body.
    pub fn bytes(&self) -> Vec<u8> {
        self.0.bytes()
    }

    /// The body as JSON. Numbers keep all their digits.
    #[track_caller]
    pub fn json(&self) -> Result<Value> {
        self.json_as()
    }

    /// The body as JSON, read into a type of the scenario's.
    #[track_caller]
    pub fn json_as<T: DeserializeOwned>(&self) -> Result<T> {
        match json::decode_value(&self.text()) {
            Ok(value) => Ok(value),
            Err(cause) => Err(Error::with_code("invalid", format_args!("the body of {self:?} is {cause}"))),
        }
    }
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Reading `status` here would mark a 5xx response as handled by the scenario.
        write!(f, "the response from {}", self.url())
    }
}
