//! Bounds on the texts of an event.

use tapgate_config::limits;
use tapgate_events::{EventKind, Failure, ReportedCase};
use tapgate_redaction::Redactor;

/// Truncates each text of `kind` to its limit, and returns their total length.
pub(crate) fn truncate_event(kind: &mut EventKind, redactor: &Redactor) -> usize {
    match kind {
        EventKind::Check { name, .. } | EventKind::StepStarted { name } => truncate_name(name, redactor),
        EventKind::Log { message: text, .. } | EventKind::CaseFinished { reason: Some(text), .. } => {
            truncate_text(text, redactor)
        }
        EventKind::Evidence { title, text } => truncate_name(title, redactor) + truncate_text(text, redactor),
        EventKind::Decision(decision) => truncate_name(&mut decision.action, redactor),
        EventKind::Request(request) => truncate_name(&mut request.url, redactor),
        EventKind::Failure(failure) => truncate_failure(failure, redactor),
        _ => 0,
    }
}

/// Like `truncate_event`.
pub(crate) fn truncate_reported_case(case: &mut ReportedCase, redactor: &Redactor) -> usize {
    let reason_length = case.reason.as_mut().map_or(0, |text| truncate_text(text, redactor));
    let failure_length = case.failure.as_mut().map_or(0, |failure| truncate_failure(failure, redactor));
    truncate_name(&mut case.title, redactor) + reason_length + failure_length
}

fn truncate_failure(failure: &mut Failure, redactor: &Redactor) -> usize {
    let Failure { name, message, expected, actual, diff, exchange, .. } = failure;
    let exchange_texts =
        exchange.iter_mut().flat_map(|exchange| [&mut exchange.request, &mut exchange.response, &mut exchange.curl]);
    let texts = [message, expected, actual, diff].into_iter().flatten().chain(exchange_texts);
    truncate_name(name, redactor) + texts.map(|text| truncate_text(text, redactor)).sum::<usize>()
}

fn truncate_name(name: &mut String, redactor: &Redactor) -> usize {
    redactor.truncate_text(name, limits::MAX_NAME_BYTES);
    name.len()
}

fn truncate_text(text: &mut String, redactor: &Redactor) -> usize {
    redactor.truncate_text(text, limits::MAX_EVENT_TEXT_BYTES);
    text.len()
}
