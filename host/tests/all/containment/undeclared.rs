//! Credentials that no `[secrets]` table declares, or that are a part of a secret, reach no report.

use std::fs::OpenOptions;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use crate::support::{CommandOutput, MockResponse, Project, Server};

#[track_caller]
fn assert_reports_exclude(result: &CommandOutput, forbidden_text: &str) {
    assert!(!result.get_combined_output().contains(forbidden_text), "{}", result.get_combined_output());
    for entry in walkdir::WalkDir::new(&result.report_directory)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let contents = result.read_report_file(entry.path());
        assert!(!contents.contains(forbidden_text), "{}:\n{contents}", entry.path().display());
    }
}

#[test]
fn undeclared_credentials_are_masked_in_failures() {
    let api =
        Server::start(|_| MockResponse::json(200, json!({ "access_token": "Planted-response-1", "user": "ann" })));
    let project = Project::new(&api.format_registry());
    let body = "const build = (suffix) => 'Plan' + 'ted' + suffix;
        const response = http.surface('api').post('/', {
          headers: { 'x-api-key': build(''), 'x-auth-token': build('-header-1') },
          query: { api_key: build('-query-1') },
          json: { user: 'ann', password: build(' phrase') },
        });
        check.ok(response.json().access_token === build('-response-1'), 'the scenario sees the value');
        check.equal(response.json().access_token, build('-header-1'));
        check.equal({ password: build('1') }, { password: build('2') });";
    let result = project.add_scenario("it", "runtime", body).run_suite(&[]).assert_exit_code(1);
    assert_reports_exclude(&result, "Planted");
    let failures = result.read_events("failure");
    assert_eq!(failures.len(), 2);
    assert!(failures.iter().all(|failure| failure["message"].as_str().unwrap().contains("differ only in redacted")));
    assert!(failures[1]["diff"].as_str().unwrap().contains("$.password"));
    let request = failures[0]["exchange"]["request"].as_str().unwrap();
    assert!(request.contains("x-api-key: [masked]") && request.ends_with(r#"{"user":"ann","password":"[masked]"}"#));
}

#[test]
fn credentials_in_fatal_log_records_are_redacted() {
    let secret = format!("postgres://ann:Planted-inner-1@db/{}", "orders".repeat(20));
    let encoded = BASE64_STANDARD.encode(&secret);
    let wrapped: String =
        encoded.as_bytes().chunks(76).map(|line| format!("FATAL {}\n", line.escape_ascii())).collect();
    let records =
        format!("FATAL rejected Planted-inner-1\nFATAL login password=Planted2 redis://:Planted3@cache\n{wrapped}");
    let project = Project::empty();
    let log_path = project.write_file("../app.log", "").resolve_path("../app.log");
    let api = Server::start(move |_| {
        OpenOptions::new().append(true).open(&log_path).unwrap().write_all(records.as_bytes()).unwrap();
        MockResponse::new(200, "")
    });
    project.write_file("registry.toml", api.format_registry().replace("off = \"no log\"", "files = ['../app.log']"));
    project.append_to_registry("[secrets.database]\nenv = 'DATABASE_URL'");
    project.add_scenario("it", "runtime", "check.status(http.surface('api').get('/'), 200);");
    let result = project.run_suite_with_env(&[], &[("DATABASE_URL", &secret)]).assert_exit_code(1);
    let result = result
        .assert_output_contains("rejected [secret:database]")
        .assert_output_contains("password=[masked] redis://:[masked]@cache");
    for forbidden_text in ["Planted", &encoded[20..32], &encoded[90..102], &encoded[160..172]] {
        assert_reports_exclude(&result, forbidden_text);
    }
}
