//! What the web APIs do not implement fails the test by name, even if the error is caught.

use super::fixtures::add_test_file;
use crate::support::{Project, Server};

#[test]
fn an_unsupported_feature_fails_by_name() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    let calls = [
        ("(1234.5).toLocaleString('hi-IN')", "the locale hi-IN"),
        ("new Date(0).toLocaleDateString('ja-JP')", "the locale ja-JP"),
        ("new Date(0).toLocaleString('en-US', { timeZone: 'Asia/Tokyo' })", "Asia/Tokyo"),
        ("new Date(0).toLocaleDateString('de-DE', { month: 'long' })", "the locale de-DE"),
        ("(1).toLocaleString('en-US', { style: 'currency', currency: 'CHF' })", "the currency CHF"),
        ("'a'.toLocaleUpperCase('el')", "the locale el"),
        ("(process.env.TZ = 'Europe/Paris', new Date(0).getHours())", "Europe/Paris"),
        ("new Intl.Segmenter()", "Intl.Segmenter"),
        ("new WebSocket(base)", "WebSocket"),
        ("fetch(base, { dispatcher: {} })", "dispatcher"),
        ("fetch(base, { integrity: 'sha256-a' })", "integrity"),
        ("new XMLHttpRequest().open('GET', base, false)", "synchronous"),
        ("http.createServer()", "http.createServer"),
        ("http.get(base, { agent: new http.Agent({ ca: 'text' }) })", "the option `ca`"),
        ("http.get(base, { createConnection() {} })", "createConnection"),
    ];
    for (index, (call, _)) in calls.iter().enumerate() {
        let body = format!("await assert.rejects(async () => {call});");
        add_test_file(&project, &format!("call-{index}"), "import http from 'node:http';", &body);
    }
    let mut output = project.run_suite(&[]);
    for (index, (_, name)) in calls.iter().enumerate() {
        output = output.assert_case_failed(&format!("call-{index} > test"), name);
    }
    assert!(server.list_request_lines().is_empty());
}
