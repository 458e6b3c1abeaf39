//! A validated request.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use http::{HeaderMap, Method};
use serde::{Serialize, Serializer};
use url::Url;

use crate::serialization::header_list;

/// One request of a redirect chain. It contains placeholders and no secret's value.
#[derive(Serialize)]
pub(crate) struct PreparedRequest {
    #[serde(serialize_with = "serialize_method")]
    pub method: Method,
    pub url: Url,
    #[serde(with = "header_list")]
    pub headers: HeaderMap,
    #[serde(serialize_with = "serialize_body")]
    pub body: Option<Bytes>,
    pub is_passthrough: bool,
}

fn serialize_method<S: Serializer>(method: &Method, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(method.as_str())
}

fn serialize_body<S: Serializer>(body: &Option<Bytes>, serializer: S) -> Result<S::Ok, S::Error> {
    body.as_ref().map(|body| BASE64_STANDARD.encode(body)).serialize(serializer)
}
