//! Fixtures for redaction tests. The tests of the `events` crate include this file too.

use super::Redactor;

pub const CREDENTIAL: &str = "Zq7w9Kx2-planted";
pub const PLACEHOLDER: &str = "placeholder0000";

/// Each `@@` is a credential.
pub const FIELD_TEMPLATES: &[&str] = &[
    "x-api-key: @@",
    "X-Auth-Token: @@\r\nAccept: */*",
    "ERROR Authorization: Bearer @@ was rejected",
    "authorization: Custom @@",
    "Cookie: sid=@@; csrf=@@",
    "set-cookie: sid=@@; Path=/; HttpOnly",
    "map[Accept:[*/*] X-Api-Key:[@@]]",
    r#"{"X-Api-Key":["@@"],"Accept":["*/*"]}"#,
    "[(b'host', b'shop'), (b'x-api-key', b'@@')]",
    r#"{"user":"ann","password":"@@","remember":true}"#,
    r#"{ "accessToken" : "@@", "token_type": "bearer" }"#,
    r#"{"msg":"body {\"client_secret\":\"@@\"} rejected"}"#,
    "{'password1': '@@', 'HTTP_AUTHORIZATION': 'Basic @@'}",
    r#"{"password"=>"@@"}"#,
    r#"Login { password: Some("@@") }"#,
    "user=ann&password=@@&next=%2F",
    "user%5Bpassword%5D=@@",
    "GET /orders?api_key=@@ HTTP/1.1",
    r#"level=error db_pass=@@ secret="@@" msg=failed"#,
    "\x1b[36mpassword\x1b[0m=\x1b[35m@@\x1b[0m",
    "Server=db;Pwd=@@;Encrypt=true",
    "password: @@\nuser: ann",
    "Content-Disposition: form-data; name=\"password\"\r\n\r\n@@\r\n--boundary--",
    "cannot connect to postgres://ann:@@@db:5432/shop",
    r#"{"url":"redis:\/\/:@@@cache\/0"}"#,
    r#"$.user.password: expected "@@", got "@@""#,
    r#"$["x-api-key"]: unexpected, got "@@""#,
];

pub fn create_redactor(secret_value: &str) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.add_secret("key", secret_value, PLACEHOLDER.into()).unwrap();
    redactor
}

pub fn redact_log(redactor: &Redactor, log: &str) -> String {
    String::from_utf8(redactor.redact(log.as_bytes()).into_owned()).unwrap()
}
