//! The headers and the body of a response or of a webhook.

use std::borrow::Cow;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use http::{HeaderMap, HeaderValue};
use serde::{Deserialize, Serialize};
use tapgate_capability::{MemoryReservation, OperationOutput, base64_bytes};
use tapgate_redaction::Redactor;

use crate::headers::{decode_header, get_charset};
use crate::serialization::header_list;

/// It can contain secrets until it has passed through the pipeline as the output of an operation.
#[derive(Serialize, Deserialize)]
pub struct Message {
    #[serde(with = "header_list")]
    pub(crate) headers: HeaderMap,
    #[serde(with = "base64_bytes")]
    pub body: Bytes,
    #[serde(skip)]
    pub(crate) reservation: MemoryReservation,
}

impl Message {
    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// Returns all values of the header, joined by `, `.
    pub fn get_header(&self, name: &str) -> Option<String> {
        let values: Vec<_> = self.headers.get_all(name).iter().map(decode_header).collect();
        (!values.is_empty()).then(|| values.join(", "))
    }

    pub fn list_headers(&self) -> Vec<(String, String)> {
        self.headers.iter().map(|(name, value)| (name.to_string(), decode_header(value).into())).collect()
    }

    pub fn decode_text(&self) -> Cow<'_, str> {
        get_charset(&self.headers).decode(&self.body).0
    }

    pub(crate) fn count_header_bytes(&self) -> usize {
        self.headers.values().map(HeaderValue::len).sum()
    }

    /// A header whose name contains a secret is removed.
    fn replace_secrets_in_headers(&mut self, redactor: &Redactor) {
        let names = self.headers.keys().filter(|name| matches!(redactor.replace_secrets(name.as_ref()), Cow::Owned(_)));
        for name in names.cloned().collect::<Vec<_>>() {
            self.headers.remove(name);
        }
        for value in self.headers.values_mut() {
            if let Cow::Owned(replaced) = redactor.replace_secrets(value.as_bytes()) {
                *value = HeaderValue::from_bytes(&replaced).expect("a placeholder is a valid header value");
            }
        }
    }

    /// A secret in a charset other than UTF-8 is found only after decoding. Such a body is converted
    /// to UTF-8, with a byte-order mark that overrides its declared charset.
    fn replace_secrets_in_decoded_body(&mut self, redactor: &Redactor) {
        let charset = Encoding::for_bom(&self.body).map_or_else(|| get_charset(&self.headers), |(charset, _)| charset);
        if charset == UTF_8 {
            return;
        }
        let text = self.decode_text().into_owned();
        if let Cow::Owned(replaced) = redactor.replace_secrets_in_text(&text) {
            self.body = format!("\u{feff}{replaced}").into();
        }
    }
}

impl OperationOutput for Message {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        if !redactor.has_secrets() {
            return;
        }
        if let Cow::Owned(replaced) = redactor.replace_secrets(&self.body) {
            self.body = replaced.into();
        }
        self.replace_secrets_in_headers(redactor);
        self.replace_secrets_in_decoded_body(redactor);
    }

    fn get_retained_memory(&mut self) -> Option<(usize, &mut MemoryReservation)> {
        Some((self.count_header_bytes() + self.body.len(), &mut self.reservation))
    }
}
