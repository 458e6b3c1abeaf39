//! Application errors that are observed outside the log: 5xx responses and uncaught exceptions in
//! pages. `gate.allow` entries match their one-line description, which is a documented format.

use tapgate_events::{Exchange, Failure, FailureCause};
use tapgate_redaction::Redactor;

use crate::case_context::CaseContext;

/// The number of distinct errors of one attempt that are recorded in full. Further ones are counted.
const MAX_RECORDED_ERRORS: usize = 20;

pub struct ApplicationError {
    /// The capability that observed it, such as `http`.
    pub source: &'static str,
    pub kind: ApplicationErrorKind,
    /// Why it fails the case, and the check that would accept it if there is one.
    pub explanation: String,
    pub exchange: Option<Box<Exchange>>,
}

pub enum ApplicationErrorKind {
    ServerError { method: String, url: String, status: u16 },
    Exception { page_url: String, summary: String },
}

impl ApplicationError {
    pub(crate) fn count_text_bytes(&self) -> usize {
        let count_exchange_bytes =
            |exchange: &Exchange| exchange.request.len() + exchange.response.len() + exchange.curl.len();
        self.explanation.len() + self.exchange.as_deref().map_or(0, count_exchange_bytes)
    }
}

impl ApplicationErrorKind {
    /// Returns the text that `gate.allow` patterns are matched against.
    pub fn format_description(&self) -> String {
        match self {
            Self::ServerError { method, url, status } => format!("{method} {url} returned {status}"),
            Self::Exception { page_url, summary } => format!("uncaught exception in page {page_url}: {summary}"),
        }
    }

    /// Returns a pattern that matches this error at any origin and with any query. Values are redacted
    /// before they are escaped, because the redactor does not recognize their escaped form.
    fn build_pattern(&self, redactor: &Redactor) -> String {
        let escape = |text: &str| regex::escape(&redactor.redact_text(text)).replace('\'', r"\x27");
        match self {
            Self::ServerError { method, url, status } => {
                let after_scheme = url.split_once("://").map_or(url.as_str(), |(_, rest)| rest);
                let target = after_scheme.find('/').map_or("", |index| &after_scheme[index..]);
                let path = target.split('?').next().unwrap_or_default();
                format!(r"^{} \w+://[^/]+{}(\?\S*)? returned {status}$", escape(method), escape(path))
            }
            Self::Exception { summary, .. } => format!(r"^uncaught exception in page \S+: {}", escape(summary)),
        }
    }
}

/// Records one failure for each distinct error that no `gate.allow` entry matches.
pub(crate) fn record_unless_allowed(case: &CaseContext, errors: Vec<ApplicationError>) {
    let mut groups: Vec<(String, ApplicationError, usize)> = Vec::new();
    let mut omitted_count = 0;
    for error in errors {
        let description = case.run.redactor.redact_text(&error.kind.format_description()).into_owned();
        if case.is_error_allowed(error.source, &description) {
            continue;
        }
        if let Some((_, _, count)) = groups.iter_mut().find(|(known, _, _)| *known == description) {
            *count += 1;
        } else if groups.len() < MAX_RECORDED_ERRORS {
            groups.push((description, error, 1));
        } else {
            omitted_count += 1;
        }
    }
    for (description, error, count) in groups {
        let repetition = if count > 1 { format!("it occurred {count} times\n") } else { String::new() };
        let message = format!(
            "{repetition}{}\nto allow it, add to the registry:\n\
             [[gate.allow]]\npattern = '{}'\nduring = [\"{}\"]\nreason = \"why it is expected\"",
            error.explanation,
            error.kind.build_pattern(&case.run.redactor),
            case.case.scenario,
        );
        let failure = Failure::new(FailureCause::Error, description).with_message(message);
        case.recorder.record_failure(Failure { exchange: error.exchange.map(|exchange| *exchange), ..failure });
    }
    if omitted_count > 0 {
        let name = format!("{omitted_count} more 5xx responses or page exceptions are not shown");
        case.recorder.record_failure(Failure::new(FailureCause::Error, name));
    }
}
