//! The destinations to which a secret's value is sent, and those to which it is not.

use base64::prelude::{BASE64_STANDARD, Engine};
use tapgate_redaction::Redactor;

use super::{add_attempts, assert_denied};
use crate::support::{CommandOutput, MockResponse, Project, Server};

const VALUE: &str = "s3cr3t/+ \"to&ken\"";
const PRELUDE: &str = "const api = http.surface('api'), other = http.surface('other'), token = context.secret('token');
    const bearer = { authorization: `Bearer ${token}` };";

/// The lane may reach both servers, and the secret may be sent only to /vault of the first.
fn create_project(api: &Server, other: &Server, location_keys: &str) -> Project {
    let registry =
        api.format_registry().replace("}]", "}, { surface = \"other\" }]\nsecrets = [\"token\"]\napp = [\"org\"]");
    let project = Project::new(&registry);
    project.append_to_registry(&format!("[surfaces.other]\nurl = \"{}\"", other.url));
    project.append_to_registry(&format!(
        "[secrets.token]\nenv = \"TOKEN\"\nurls = [\"{}/vault\"]\n{location_keys}",
        api.url
    ));
    project.append_to_registry("[secrets.unheld]\nenv = \"UNHELD\"\nsurfaces = [\"api\"]");
    project
}

fn run_with_secrets(project: &Project) -> CommandOutput {
    project.run_suite_with_env(&[], &[("TOKEN", VALUE), ("UNHELD", "the-other-value")])
}

#[test]
fn secret_is_sent_to_an_allowed_destination_and_hidden_from_the_scenario() {
    let api = Server::start_echo();
    let project = create_project(&api, &api, "in = [\"header\", \"form\", \"json\"]");
    let code = "const echoes = [
          api.get('/vault/bearer', { headers: bearer }),
          api.get('/vault/basic', { auth: { user: 'ann', password: token } }),
          api.post('/vault/form', { form: { key: token } }),
          api.post('/vault/json', { json: { key: token } }),
        ];
        for (const echo of echoes) check.contains(echo.text(), token);
        // Spaced out, so that nothing redacts it on its way to the test.
        context.writeOut('seen', [...(token + echoes.map((echo) => echo.text()).join())].join('|'));";
    let output =
        run_with_secrets(project.add_scenario("sends", "runtime", &format!("{PRELUDE}\n{code}"))).assert_exit_code(0);

    let sent = api.list_received_requests();
    let basic = BASE64_STANDARD.encode(format!("ann:{VALUE}"));
    assert_eq!(sent[0].get_header("authorization").unwrap(), format!("Bearer {VALUE}"));
    assert_eq!(sent[1].get_header("authorization").unwrap(), format!("Basic {basic}"));
    assert_eq!(url::form_urlencoded::parse(&sent[2].body).next().unwrap().1, VALUE);
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&sent[3].body).unwrap()["key"], VALUE);
    let seen = output.read_report_file("cases/sends/out/seen").replace('|', "");
    assert!(seen.contains("/vault/json") && !seen.contains("s3cr3t") && !seen.contains(&basic[8..16]), "{seen}");
    assert!(output.read_events("decision").iter().any(|decision| decision["rule"] == "secrets.token.urls[0]"));
}

#[test]
fn placeholder_in_any_other_location_is_denied() {
    let api = Server::start_echo();
    let other = Server::start_echo();
    let project = create_project(&api, &other, "");
    let wrong_destination = "is not a destination of the secret";
    let attempts = [
        ("other-surface", "other.get('/vault', { headers: bearer })", wrong_destination),
        ("as-basic", "other.get('/vault', { auth: { user: token, password: '' } })", wrong_destination),
        ("other-path", "api.get('/vaulted', { headers: bearer })", wrong_destination),
        ("dots", "api.get('/vault/../echo', { headers: bearer })", wrong_destination),
        ("encoded-dots", "api.get('/vault/..%2fecho', { headers: bearer })", wrong_destination),
        ("path", "api.get(`/vault/${token}`)", "in a URL"),
        ("query", "api.get('/vault', { query: { token } })", "in a URL"),
        ("header-name", "api.get('/vault', { headers: { [token]: 'x' } })", "in a header's name"),
        ("form", "api.post('/vault', { form: { token } })", "to `in` under [secrets.token]"),
        ("multipart", "api.post('/vault', { multipart: { token } })", "to `in` under [secrets.token]"),
        ("json", "api.post('/vault', { json: { token } })", "to `in` under [secrets.token]"),
        ("raw", "api.post('/vault', { body: token })", "in a raw body"),
        ("sign", "sign.hmac('sha256', token, 'x')", "to `in` under [secrets.token]"),
        ("digest", "sign.digest('sha256', token)", "in a digest"),
        ("adapter", "app.call('org', { token })", "in an adapter call"),
        ("not-held", "context.secret('unheld')", "add secrets = "),
        ("forged", "api.get('/vault', { headers: { a: token.slice(0, -1) + '1' } })", "add secrets = "),
        ("trace", "api.request('TRACE', '/vault', { headers: bearer })", "TRACE or Range"),
        ("range", "api.get('/vault', { headers: { ...bearer, range: 'bytes=0-9' } })", "TRACE or Range"),
        ("half-percent", "api.get('/vault', { headers: { cookie: `a=%4${token}` } })", "unfinished escape"),
        ("half-unicode", "api.get('/vault', { headers: { a: `\\\\u004${token}` } })", "unfinished escape"),
    ];
    add_attempts(&project, "runtime", PRELUDE, &attempts);

    assert_denied(run_with_secrets(&project), &attempts);
    assert_eq!([api.list_request_lines(), other.list_request_lines()].concat(), [""; 0]);
}

#[test]
fn redirect_does_not_forward_the_secret() {
    let other = Server::start_echo();
    let other_url = other.url.clone();
    let api = Server::start(move |request| {
        MockResponse::redirect(307, if request.target == "/vault/in" { "/echo" } else { &other_url })
    });
    let project = create_project(&api, &other, "in = [\"header\", \"json\"]");
    let attempts = [
        ("same-origin", "api.get('/vault/in', { headers: bearer })", "is not a destination of the secret"),
        ("body", "api.post('/vault/out', { json: { token } })", "is not a destination of the secret"),
    ];
    add_attempts(&project, "runtime", PRELUDE, &attempts);
    let code = "check.status(api.get('/vault/out', { headers: { ...bearer, 'x-api-key': token } }), 200);";
    project.add_scenario("header", "runtime", &format!("{PRELUDE}\n{code}"));

    assert_denied(run_with_secrets(&project), &attempts).assert_case_passed("header");
    assert!(!api.list_request_lines().contains(&"GET /echo".into()));
    assert_eq!(other.list_request_lines(), ["GET /"]);
    assert!(!format!("{:?}", other.list_received_requests()).contains("s3cr3t"));
}

#[test]
fn a_check_that_the_secret_is_not_echoed_can_fail() {
    let api = Server::start_echo();
    let project = create_project(&api, &api, "");
    let checks = [
        ("lacks", "check.lacks(echo.text(), token)"),
        ("differs", "check.notEqual(echo.json().headers.key, token)"),
        ("path", "check.jsonPath(echo.json(), `$..[?@ == '${token}']`, [])"),
        ("schema", "check.schema(echo.json().headers.key, { not: { const: token } })"),
    ];
    for (id, check) in checks {
        project.add_scenario(
            id,
            "runtime",
            &format!("{PRELUDE}\nconst echo = api.get('/vault', {{ headers: {{ key: token }} }});\n{check};"),
        );
    }
    let own = "check.ok(!api.get('/vault', { headers: bearer }).text().includes(token), 'not echoed');";
    project.add_scenario("includes", "runtime", &format!("{PRELUDE}\n{own}"));
    let output = run_with_secrets(&project).assert_exit_code(1).assert_case_failed("includes", "not echoed");
    checks.iter().fold(output, |output, (id, _)| output.assert_case_failed(id, "[secret:token]"));
}

#[test]
fn a_response_that_could_hide_the_value_is_withheld() {
    let api = Server::start(|_| MockResponse::new(200, "packed").with_header("content-encoding", "compress"));
    let project = create_project(&api, &api, "");
    project.add_scenario(
        "packed",
        "runtime",
        &format!("{PRELUDE}\ncheck.status(api.get('/vault', {{ headers: bearer }}), 200);"),
    );
    run_with_secrets(&project).assert_exit_code(1).assert_case_failed("packed", "could hide a secret");
}

#[test]
fn credentials_cannot_exhaust_the_host() {
    let api = Server::start_echo();
    let project = create_project(&api, &api, "in = [\"json\"]");
    let masks =
        "for (let n = 0; ; n++) api.head('/', { headers: { authorization: `Bearer ${n}-${'x'.repeat(1 << 20)}` } });";
    project.add_scenario("masks", "runtime", &format!("{PRELUDE}\n{masks}"));
    project.add_scenario(
        "copies",
        "runtime",
        &format!("{PRELUDE}\ncheck.ok(api.post('/vault', {{ json: token.repeat(100000) }}));"),
    );
    run_with_secrets(&project)
        .assert_exit_code(1)
        .assert_case_failed("masks", "of credentials")
        .assert_case_failed("copies", "at most 100 secrets");
    assert!(!api.list_request_lines().contains(&"POST /vault".into()));
}

#[test]
fn short_secret_is_rejected_because_it_would_alter_responses() {
    let api = Server::start(|_| MockResponse::new(200, "admin"));
    let project = create_project(&api, &api, "");
    project.add_scenario("s", "runtime", "check.lacks(http.surface('api').get('/').text(), 'admin');");
    project
        .run_suite_with_env(&[], &[("UNHELD", "admin")])
        .assert_exit_code(2)
        .assert_output_contains("the secret `unheld`: it has under 8 bytes");
}

#[test]
fn each_of_many_secrets_is_found_despite_shared_substrings() {
    let unusual_values =
        ["пароль", "!#$%&/()=?", "a-b-c-d-e", "sharedstart", "sharedstart-and-more", "startsharedstart"];
    let values: Vec<String> =
        (0..200).map(|index| format!("tok_{index:03}_value")).chain(unusual_values.map(Into::into)).collect();
    let mut redactor = Redactor::default();
    for (index, value) in values.iter().enumerate() {
        redactor.add_secret(&index.to_string(), value, format!("placeholder{index:03}")).unwrap();
    }
    for (index, value) in values.iter().enumerate() {
        let in_form: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
        for encoding in [value, &in_form, &hex::encode_upper(value), &BASE64_STANDARD.encode(value)] {
            let redacted = redactor.redact_text(&format!("<{encoding}>")).into_owned();
            let name = redacted.strip_prefix("<[secret:").and_then(|rest| rest.strip_suffix("]>")).expect(&redacted);
            assert!(value.starts_with(&values[name.parse::<usize>().unwrap()]), "{value}: {redacted}");
        }
        assert_eq!(redactor.redact_text(&format!("placeholder{index:03}")), format!("[secret:{index}]"));
    }
}

#[test]
fn masks_with_a_shared_suffix_match_only_in_full() {
    let suffix = "0123456789".repeat(4);
    let redactor = Redactor::default();
    let values = ["first", "second", &"long".repeat(3000)].map(|start| format!("{start}{suffix}"));
    for value in &values {
        assert!(redactor.add_mask(value) && !redactor.add_mask(value));
    }
    for value in &values {
        let text = format!("{value} {} {suffix} other{suffix}", BASE64_STANDARD.encode(value));
        assert_eq!(redactor.redact_text(&text), format!("[masked] [masked] {suffix} other{suffix}"));
    }
}

#[test]
fn key_is_found_in_its_encodings_with_either_line_ending() {
    let key = "-----BEGIN KEY-----\nfirst line of it\nsecond line\n-----END KEY-----";
    let mut redactor = Redactor::default();
    redactor.add_secret("key", key, "placeholder".into()).unwrap();
    for saved in [key.to_owned(), key.replace('\n', "\r\n")] {
        for encoding in [BASE64_STANDARD.encode(&saved), hex::encode(&saved), saved] {
            assert_eq!(redactor.redact_text(&encoding), "[secret:key]");
        }
    }
}

#[test]
fn encoded_secret_is_found_at_any_line_wrap_offset() {
    for value in ["Zq7-w9_K", VALUE, &"0f9Q?>~x".repeat(20)] {
        let mut redactor = Redactor::default();
        redactor.add_secret("key", value, "placeholder".into()).unwrap();
        for prefix_length in 0..57 {
            let whole = format!("{}{value}\n", " ".repeat(prefix_length));
            for (digits, width) in [(BASE64_STANDARD.encode(&whole), 76), (hex::encode(&whole), 60)] {
                let lines: Vec<_> = digits.as_bytes().chunks(width).map(String::from_utf8_lossy).collect();
                for suffix in ["\n", "\r\n", "\\n", "\\\\r\\\\n", " ", "\n    "] {
                    let redacted = redactor.redact_text(&lines.join(suffix)).into_owned();
                    assert!(redacted.contains("[secret:key]"), "{value} after {prefix_length}: {redacted}");
                }
            }
        }
    }
}
