//! Redacts events before they are stored or shown.

#[cfg(test)]
mod tests;

use tapgate_redaction::Redactor;

use crate::event::{Event, EventKind, Failure};

const HIDDEN_DIFFERENCE_NOTE: &str = "the expected and actual values differ only in redacted credentials";

/// The one redaction point of the event stream. Writes the event's JSON into `line`.
///
/// It searches the serialized form, so a field added later cannot be forgotten.
pub fn redact_event(redactor: &Redactor, event: &mut Event, line: &mut Vec<u8>) {
    // Their values are enum variants, error codes or names from the registry, which a short secret could equal by chance.
    const STRUCTURAL_KEYS: &[&str] =
        &["type", "kind", "code", "cause", "level", "outcome", "verdict", "rule", "capability", "path"];
    let write_line = |event: &Event, line: &mut Vec<u8>| {
        line.clear();
        serde_json::to_writer(line, event).expect("events are serializable");
    };
    write_line(event, line);
    if matches!(event.kind, EventKind::RunStarted(_) | EventKind::Planned(_)) || !redactor.may_contain_credentials(line)
    {
        return;
    }
    let had_difference = matches!(&event.kind, EventKind::Failure(failure) if failure.expected != failure.actual);
    let mut value = serde_json::to_value(&*event).expect("events are serializable");
    redactor.redact_fields(&mut value, STRUCTURAL_KEYS);
    *event = serde_json::from_value(value).expect("only free text changed");
    if had_difference && let EventKind::Failure(failure) = &mut event.kind {
        explain_hidden_difference(failure);
    }
    write_line(event, line);
}

/// Without the note, a failure would show two equal values.
fn explain_hidden_difference(failure: &mut Failure) {
    if failure.expected == failure.actual {
        failure.message = Some(match failure.message.take() {
            Some(message) => format!("{message}\n{HIDDEN_DIFFERENCE_NOTE}"),
            None => HIDDEN_DIFFERENCE_NOTE.into(),
        });
    }
}
