mod fixtures;
mod stream;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use self::fixtures::*;
use super::*;

#[test]
fn embedded_credential_is_redacted_alone() {
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("ann:{CREDENTIAL}")));
    let templates = [
        "Bearer @@",
        "Authorization: Bearer @@",
        &basic,
        "postgres://u:@@@h",
        "redis://:@@@cache:6379/0",
        "https://h/hook?api_key=@@&format=json",
        "ann:@@@tcp(db:3306)/shop",
        "Server=db;User Id=ann;Password=@@;Encrypt=true",
        "TOKEN=@@",
        "ANYTHING=@@",
        "export TOKEN='@@'",
        "HOST=localhost\nDATABASE_URL=postgres://u:@@@h/db",
        "[default]\naws_secret_access_key = @@",
        "\"@@\"",
        "'@@'",
        r#"{"type":"service_account","installed":{"client_secret":"@@"}}"#,
    ];
    for template in templates {
        let redactor = create_redactor(&template.replacen("@@", CREDENTIAL, 1));
        assert_eq!(redact_log(&redactor, &format!("FATAL got {CREDENTIAL}.")), "FATAL got [secret:key].", "{template}");
        assert_eq!(redactor.replace_secrets_in_text(CREDENTIAL), PLACEHOLDER, "{template}");
    }
}

#[test]
fn url_password_is_redacted_in_decoded_form() {
    let redactor = create_redactor("postgres://ann:p%40ss%2Fw0rd@db.internal/orders");
    assert_eq!(redactor.redact_text("ann p@ss/w0rd db.internal orders"), "ann [secret:key] db.internal orders");
}

#[test]
fn key_file_redacts_its_key_but_not_its_metadata() {
    let private_key =
        "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0\nBAQEFAASCBKcwggSjAgEAAo\n-----END PRIVATE KEY-----\n";
    let file = json!({ "type": "service_account", "project_id": "shop-staging-123456", "private_key": private_key });
    let redactor = create_redactor(&format!("{file:#}"));
    assert_eq!(redactor.redact_text("line BAQEFAASCBKcwggSjAgEAAo"), "line [secret:key]");
    assert_eq!(redactor.redact_text("service_account shop-staging-123456"), "service_account shop-staging-123456");
}

#[test]
fn embedded_dictionary_word_stays_visible_to_scenarios() {
    let redactor = create_redactor("postgres://ann:swordfish@db/orders");
    assert_eq!(redactor.replace_secrets_in_text("grilled swordfish"), "grilled swordfish");
    assert_eq!(redactor.redact_text("got swordfish"), "got [secret:key]");
}

#[test]
fn masking_keeps_json_valid_at_every_nesting_depth() {
    let mut text = json!({ "password": "a \"quoted\" \\", "user": "ann" }).to_string();
    let mut expected = json!({ "password": MASKED, "user": "ann" }).to_string();
    for _ in 0..3 {
        assert_eq!(Redactor::default().redact_text(&text), expected);
        text = json!({ "body": text }).to_string();
        expected = json!({ "body": expected }).to_string();
    }
    assert_eq!(Redactor::default().redact_text(r#"{"passcode":123456}"#), r#"{"passcode":"[masked]"}"#);
}

#[test]
fn text_without_credentials_is_unchanged() {
    let texts = [
        "FATAL: password authentication failed for user \"ann\"",
        "invalid token: expired",
        "jwt.InvalidToken: Signature has expired",
        "cannot refresh token: oauth2: bad response",
        "failed to refresh token: ConnectionRefusedError(111)",
        "jwt: java.io.IOException",
        "POST /oauth/token: 401",
        "--- PASS: TestLogin2",
        "KeyError: 'password'",
        "if token == other: token = load_token(2)",
        "at token::parse PWD=/srv bypass=yes",
        r#"{"password":null,"token_type":"bearer","max_tokens":4096,"next_page_token":"abc123","secret":{"id":1}}"#,
        r#"{"password":["This field is required."],"required":["password","token"]}"#,
        r#"{"msg":"enter a password:","url":"/?token=","level":1}"#,
        "password= user=ann",
        "Access-Control-Allow-Credentials: true",
        "http://localhost:8080/users/ann@example.com http://[::1]:80/@ann ssh://git@host:22/x",
        "[secret:token]: [secret:admin-password]=1 password=${DB_PASSWORD}",
        "password:",
        "token=",
    ];
    for text in texts {
        assert_eq!(Redactor::default().redact_text(text), text);
    }
}

#[test]
fn declared_secret_in_a_field_keeps_its_label() {
    let text = format!("authorization: Bearer {CREDENTIAL}\npassword={PLACEHOLDER}");
    let expected = "authorization: Bearer [secret:key]\npassword=[secret:key]";
    assert_eq!(create_redactor(CREDENTIAL).redact_text(&text), expected);
}

#[test]
fn truncation_never_exposes_a_field_value() {
    let redactor = Redactor::default();
    for template in FIELD_TEMPLATES {
        let text = template.replace("@@", "QQQQ7QQQQ");
        for max_offset in 0..=text.len() {
            let (head, tail) = text.split_at(redactor.find_truncation_offset(text.as_bytes(), max_offset));
            assert!(!(redactor.redact_text(head) + redactor.redact_text(tail)).contains('Q'), "{head} | {tail}");
        }
    }
}

#[test]
fn chance_match_does_not_hide_a_wrapped_encoding() {
    let digits = BASE64_STANDARD.encode(CREDENTIAL);
    let (first_line, last_line) = digits.split_at(digits.len() - 5);
    let log = format!("{}\n«» {first_line}\n«» {last_line}\n«» {digits}\n", &digits[..1]);
    let redacted = redact_log(&create_redactor(CREDENTIAL), &log);
    assert_eq!(redacted.lines().skip(1).collect::<Vec<_>>(), ["«» [secret:key]"; 3]);
}

#[test]
fn single_line_of_wrapped_encoding_is_redacted() {
    let value: String = (0..6).map(|index| hex::encode(Sha256::digest([index]))).collect();
    let redactor = create_redactor(&value);
    let digits = BASE64_STANDARD.encode(&value);
    for line in [&digits[..7], &digits[76..152], &digits[digits.len() - 12..], &digits[digits.len() - 6..]] {
        assert_eq!(redact_log(&redactor, &format!("ERROR {line} pid=7")), "ERROR [secret:key] pid=7");
    }
}

#[test]
fn multi_line_secret_keeps_the_line_count_of_a_log() {
    let redactor = create_redactor("first line\nsecond line");
    assert_eq!(redact_log(&redactor, "a first line\nsecond line b\nc"), "a [secret:key]\n[secret:key] b\nc");
}

#[test]
fn registry_json_keeps_its_structure() {
    let create_registry = |credential: &str| {
        json!({
            "secrets": { "token": { "env": "TOKEN" } },
            "variants": { "a": { "secrets": { "TOKEN": "token" }, "env": { "DB_PASSWORD": credential, "API_KEY": "${KEY}" } } },
            "scenarios": { "a": { "params": { "users": [{ "name": "ann", "password": credential }] } } },
            "judge": { "max_tokens": 4096, "proxy": format!("http://ann:{credential}@proxy:3128") },
        })
    };
    let mut registry = create_registry("hunter2");
    Redactor::default().redact_json(&mut registry);
    assert_eq!(registry, create_registry(MASKED));
}

#[test]
fn binary_file_is_not_searched_for_field_names() {
    assert_eq!(&*Redactor::default().redact_file(b"\0\x01pwd=abc"), b"\0\x01pwd=abc");
    assert_eq!(&*Redactor::default().redact_file(b"pwd=abc"), b"pwd=[masked]");
}

#[test]
fn paths_and_fetch_options_do_not_become_masks() {
    let body = br#"{"forgot_password":"/accounts/reset/","credentials":"same-origin","token":"/x9Qk2LmZ7"}"#;
    assert_eq!(super::find_credential_values(body), ["/x9Qk2LmZ7"]);
}
