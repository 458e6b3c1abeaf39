//! Reads a body within the lane's limits, and decompresses it.

use std::borrow::Cow;
use std::fmt::Display;

use bytes::Bytes;
use http::HeaderMap;
use http::header::{CONTENT_ENCODING, CONTENT_LENGTH};
use http_body_util::BodyExt;
use hyper::body::Body;
use tapgate_capability::{CaseContext, MemoryReservation};
use tapgate_diagnostics::{HostCallError, HostErrorCode};

use crate::content_coding::{decode_body, list_codings};
use crate::headers::get_charset;
use crate::message::Message;

/// A message whose body may still have content codings.
pub struct EncodedMessage<'a> {
    case: &'a CaseContext,
    /// Names the message in errors, such as by its URL.
    description: &'a (dyn Display + Sync),
    headers: HeaderMap,
    body: Vec<u8>,
    /// The codings that have not been removed from `body`.
    codings: Vec<String>,
    reservation: MemoryReservation,
}

impl<'a> EncodedMessage<'a> {
    /// Checks the limits after each chunk, so that an endless body stops at them.
    pub async fn read_body<B: Body<Data = Bytes> + Unpin>(
        case: &'a CaseContext,
        description: &'a (dyn Display + Sync),
        headers: HeaderMap,
        mut incoming: B,
        convert_error: impl Fn(B::Error) -> HostCallError,
    ) -> Result<Self, HostCallError> {
        let reservation = MemoryReservation::default();
        let mut message = Self { case, description, headers, body: Vec::new(), codings: Vec::new(), reservation };
        let declared_length = usize::try_from(incoming.size_hint().lower()).unwrap_or(usize::MAX);
        message.reserve_body_length(declared_length)?;
        message.body.reserve_exact(declared_length);
        while let Some(frame) = incoming.frame().await {
            let Ok(chunk) = frame.map_err(&convert_error)?.into_data() else { continue };
            message.reserve_body_length(message.body.len() + chunk.len())?;
            message.body.extend_from_slice(&chunk);
        }
        if !message.body.is_empty() {
            message.codings = list_codings(&message.headers);
        }
        Ok(message)
    }

    /// A body with an unknown coding is left as it is.
    pub fn decompress_body(mut self) -> Result<Self, HostCallError> {
        if self.codings.is_empty() {
            return Ok(self);
        }
        let max_bytes = self.case.lane().max_body.0.saturating_add(1);
        let Some(result) = decode_body(&self.codings, &self.body, max_bytes) else { return Ok(self) };
        let description = self.description;
        let codings = std::mem::take(&mut self.codings).join(", ");
        self.body = result.map_err(|error| {
            HostErrorCode::Failed
                .with_message(format_args!("the body of {description} is not valid {codings}: {error}"))
        })?;
        self.reservation = MemoryReservation::default();
        self.reserve_body_length(self.body.len())?;
        self.headers.remove(CONTENT_ENCODING);
        self.headers.remove(CONTENT_LENGTH);
        Ok(self)
    }

    /// Fails if a remaining coding could hide a secret from the pipeline's redaction.
    pub fn into_message(self) -> Result<Message, HostCallError> {
        if self.may_hide_secret() {
            // The coding is not named. It is lowercased, so a secret echoed in it would not be redacted.
            return Err(HostErrorCode::Failed.with_message(format_args!(
                "{} has a `Content-Encoding` that is left undecoded, which could hide a secret",
                self.description
            )));
        }
        let mut message = Message { headers: self.headers, body: self.body.into(), reservation: self.reservation };
        let header_byte_count = message.count_header_bytes();
        self.case.reserve_memory(&mut message.reservation, header_byte_count)?;
        Ok(message)
    }

    /// Returns whether the body is still encoded, and either cannot be decoded or decodes to text with a secret.
    fn may_hide_secret(&self) -> bool {
        let redactor = &self.case.run.redactor;
        if self.codings.is_empty() || !redactor.has_secrets() {
            return false;
        }
        let max_bytes = self.case.lane().max_body.0;
        let Some(Ok(decoded)) = decode_body(&self.codings, &self.body, max_bytes.saturating_add(1)) else {
            return true;
        };
        let (text, ..) = get_charset(&self.headers).decode(&decoded);
        let contains_secret = |bytes: &[u8]| matches!(redactor.replace_secrets(bytes), Cow::Owned(_));
        decoded.len() as u64 > max_bytes || contains_secret(&decoded) || contains_secret(text.as_bytes())
    }

    /// Checks `length` against `max_body`, and grows the reservation to at least `length`.
    fn reserve_body_length(&mut self, length: usize) -> Result<(), HostCallError> {
        let max_body = self.case.lane().max_body;
        if length as u64 > max_body.0 {
            let message = format!("the body of {} is over {max_body}, the lane's `max_body`", self.description);
            return Err(self.case.recorder.record_limit_error(message));
        }
        let additional_bytes = length.saturating_sub(self.reservation.byte_count() as usize);
        self.case.reserve_memory(&mut self.reservation, additional_bytes)
    }
}
