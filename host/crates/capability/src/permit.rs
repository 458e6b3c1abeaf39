//! The proof that an operation was authorized, and the access that comes with it.

use std::borrow::Cow;
use std::time::Instant;

use parking_lot::Mutex;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_events::{EventKind, RequestEvent};
use tapgate_policy::{Denial, Permit};

use crate::authorizer::Authorizer;
use crate::case_context::CaseContext;

/// Only the pipeline constructs it, so code that requires one cannot run outside an operation.
pub struct OperationPermit<'a> {
    authorization: Authorizer<'a>,
    pending_request: Mutex<Option<(RequestEvent, Instant)>>,
}

impl<'a> OperationPermit<'a> {
    pub(crate) fn new(authorization: Authorizer<'a>) -> Self {
        Self { authorization, pending_request: Mutex::default() }
    }

    pub fn case(&self) -> &'a CaseContext {
        self.authorization.case
    }

    /// Returns the rule that `Authorizer::require_connection` matched.
    pub fn connection_grant(&self) -> Option<&Permit> {
        self.authorization.connection_grant.as_ref()
    }

    /// Returns the value of a secret. One that this operation was not authorized to use is a denial.
    pub fn reveal_secret(&self, name: &str) -> Result<&'a str, HostCallError> {
        if !self.authorization.secret_names.iter().any(|authorized| authorized == name) {
            let denial =
                Denial { rule: format!("secrets.{name}"), reason: "this operation takes no secret here".into() };
            return Err(self.case().deny_access("secret", format_args!("reveal the secret `{name}`"), denial));
        }
        self.case().run.secrets.get_value(name).map_err(|error| HostErrorCode::NotFound.with_message(error))
    }

    /// Replaces each placeholder in `text` with `encode(value)`.
    pub fn substitute_secrets<'t>(
        &self,
        text: &'t str,
        encode: impl Fn(&str) -> String,
    ) -> Result<Cow<'t, str>, HostCallError> {
        let mut substituted = String::new();
        let mut offset = 0;
        for (range, name) in self.case().run.secrets.iterate_placeholders(text.as_bytes()) {
            substituted += &text[offset..range.start];
            substituted += &encode(self.reveal_secret(name)?);
            offset = range.end;
        }
        Ok(if offset == 0 { text.into() } else { (substituted + &text[offset..]).into() })
    }

    /// Starts to time a request. Its event is emitted with `took_us` set when the operation ends or is cancelled.
    pub fn start_request(&self, event: RequestEvent) {
        self.emit_request();
        *self.pending_request.lock() = Some((event, Instant::now()));
    }

    pub fn update_request(&self, update: impl FnOnce(&mut RequestEvent)) {
        if let Some((event, _)) = &mut *self.pending_request.lock() {
            update(event);
        }
    }

    pub(crate) fn get_request(&self) -> Option<RequestEvent> {
        self.pending_request.lock().as_ref().map(|(event, _)| event.clone())
    }

    fn emit_request(&self) {
        if let Some((event, start_time)) = self.pending_request.lock().take() {
            let took_us = start_time.elapsed().as_micros() as u64;
            self.case().recorder.record_event(EventKind::Request(RequestEvent { took_us, ..event }));
        }
    }
}

impl Drop for OperationPermit<'_> {
    fn drop(&mut self) {
        self.emit_request();
    }
}
