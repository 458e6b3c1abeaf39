#[path = "../../../redaction/src/tests/fixtures.rs"]
mod fixtures;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};
use tapgate_redaction::MASKED;

use self::fixtures::*;
use super::*;

fn redact_kind(redactor: &Redactor, kind: EventKind) -> EventKind {
    let mut event = Event { kind, us: 0, case: None };
    let mut line = Vec::new();
    redact_event(redactor, &mut event, &mut line);
    assert_eq!(serde_json::from_slice::<Event>(&line).unwrap(), event);
    event.kind
}

#[test]
fn undeclared_credential_is_masked_in_logs_and_events() {
    let redactor = Redactor::default();
    for template in FIELD_TEMPLATES {
        let expected = template.replace("@@", MASKED);
        for value in [CREDENTIAL, "hunter2", "a+b/c=="] {
            let text = template.replace("@@", value);
            assert_eq!(redact_log(&redactor, &text), expected);
            assert_eq!(redactor.replace_secrets_in_text(&text), text);
            assert_eq!(
                redact_kind(&redactor, EventKind::Notice { message: text }),
                EventKind::Notice { message: expected.clone() }
            );
        }
        assert_eq!(redact_log(&redactor, &expected), expected, "redaction is idempotent");
    }
}

#[test]
fn wrapped_encoding_is_redacted_between_log_prefixes() {
    let long_value: String = (0..6).map(|index| hex::encode(Sha256::digest([index]))).collect();
    for value in ["Zq7-w9_K", CREDENTIAL, &long_value] {
        let redactor = create_redactor(value);
        for padding_length in (0..57).step_by(3) {
            // Whole groups of three bytes, so that the padding has digits of its own.
            let padded = format!("{}{value}", "\0".repeat(padding_length));
            for (digits, width) in [(BASE64_STANDARD.encode(&padded), 76), (hex::encode(&padded), 60)] {
                let lines: Vec<_> = digits.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
                for (prefix, suffix) in [("«web» | ", ""), ("{\"«m»\":\"", "\\n\",\"«s»\":\"«»\"}")] {
                    let log: String = lines.iter().map(|line| format!("{prefix}{line}{suffix}\n")).collect();
                    let redacted = redact_log(&redactor, &log);
                    assert_eq!(redacted.lines().count(), lines.len());
                    for line in redacted.lines() {
                        let content = line.strip_prefix(prefix).and_then(|rest| rest.strip_suffix(suffix)).expect(line);
                        let remainder = content.replace("[secret:key]", "");
                        assert!(remainder.chars().all(|digit| "A0=".contains(digit)), "{log}{redacted}");
                    }
                    let EventKind::Notice { message } = redact_kind(&redactor, EventKind::Notice { message: log })
                    else {
                        unreachable!("redaction keeps the event type");
                    };
                    assert_eq!(message, redacted);
                }
            }
        }
    }
}

#[test]
fn hex_dump_rows_with_a_secret_are_redacted() {
    let xxd = "00000000: 6865 6164 6572 2074 6578 7420 6865 7265  header text here\n\
               00000010: 6b65 793d 5a71 3777 394b 7832 2d70 6c61  key=Zq7w9Kx2-pla\n\
               00000020: 6e74 6564                                nted\n";
    let hexdump = "00000000  68 65 61 64 65 72 20 74  65 78 74 20 68 65 72 65  |header text here|\n\
                   00000010  6b 65 79 3d 5a 71 37 77  39 4b 78 32 2d 70 6c 61  |key=Zq7w9Kx2-pla|\n\
                   00000020  6e 74 65 64                                       |nted|\n";
    let redactor = create_redactor(CREDENTIAL);
    for dump in [xxd, hexdump] {
        let redact_row = |(index, row): (usize, &str)| match index {
            0 => format!("{row}\n"),
            _ => format!("{}[secret:key]\n", &row[..10]),
        };
        let expected: String = dump.lines().enumerate().map(redact_row).collect();
        assert_eq!(redact_log(&redactor, dump), expected);
        assert_eq!(dump.split_inclusive('\n').map(|row| redact_log(&redactor, row)).collect::<String>(), expected);
        assert_eq!(
            redact_kind(&redactor, EventKind::Notice { message: dump.into() }),
            EventKind::Notice { message: expected }
        );
    }
}

#[test]
fn comparison_of_two_masked_values_is_explained() {
    let failure = Failure {
        expected: Some(r#"{"password":"one"}"#.into()),
        actual: Some(r#"{"password":"two"}"#.into()),
        ..Failure::default()
    };
    let EventKind::Failure(redacted) = redact_kind(&Redactor::default(), EventKind::Failure(failure.into())) else {
        unreachable!("redaction keeps the event type");
    };
    assert_eq!(redacted.actual.as_deref(), Some(r#"{"password":"[masked]"}"#));
    assert_eq!(redacted.message.as_deref(), Some(HIDDEN_DIFFERENCE_NOTE));
}

#[test]
fn error_code_is_kept_when_a_secret_equals_a_part_of_it() {
    use tapgate_diagnostics::{CommandError, Diagnostic, ErrorCode};

    let create_event = |message: &str| {
        EventKind::Problem(CommandError::unverified(Diagnostic::new(ErrorCode::new("application-exited"), message)))
    };
    let redacted = redact_kind(&create_redactor("application"), create_event("the application exited"));
    assert_eq!(redacted, create_event("the [secret:key] exited"));
}
