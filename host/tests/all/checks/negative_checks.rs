//! Checks that pass on the absence of something.

use serde_json::json;

use crate::support::{MockResponse, Project, Server};

#[test]
fn a_negative_check_finds_text_that_contains_a_secret() {
    let server =
        Server::start(|_| MockResponse::json(200, json!([{ "user": "postgres", "dsn": "postgres://db/shop" }])));
    let project =
        Project::new(&format!("{}[secrets.db]\nenv = 'DB_PASSWORD'\nsurfaces = ['api']", server.format_registry()));
    let failing = [
        ("lacks-text", "check.lacks(response.text(), 'postgres://')"),
        ("lacks-item", "check.lacks(rows, { user: 'postgres' })"),
        ("not-equal", "check.notEqual(rows[0].dsn, 'postgres://db/shop')"),
        ("swapped", "check.notEqual('postgres', rows[0].user)"),
        ("json-path", "check.jsonPath(rows, \"$[?match(@.dsn, 'postgres:.+')]\", [])"),
        ("select", "check.equal(select(rows, \"$[?@.user == 'postgres']\"), [])"),
        ("schema", "check.schema(rows[0].dsn, { not: { pattern: '^postgres://' } })"),
        ("file", "context.writeOut('postgres.log', 'x'); check.fileAbsent('postgres.log')"),
    ];
    // A part of the secret gives the same result as any other text, so it cannot be guessed piece by piece.
    let passing = "for (const guess of ['post', 'postgre', 'gres://', 'mysql://', 'postgres+tls://']) {
          check.lacks(response.text(), guess);
          check.notEqual(rows[0].user, guess);
        }";
    let prelude = "const response = http.surface('api').get('/'), rows = response.json();";
    for (id, body) in failing.into_iter().chain([("parts", passing)]) {
        project.add_scenario(id, "runtime", &format!("{prelude} {body};"));
    }
    let output =
        project.run_suite_with_env(&[], &[("DB_PASSWORD", "postgres")]).assert_exit_code(1).assert_case_passed("parts");
    let failures = output.read_events("failure");
    assert_eq!(failures.len(), failing.len(), "{}", output.get_combined_output());
    assert!(failures.iter().all(|failure| failure["cause"] == "check" && failure["actual"].is_string()));
}

#[test]
fn file_absent_rejects_a_wildcard_unless_it_is_escaped() {
    let project = Project::new("[lanes.plain]");
    let paths = [("question", "report-?.txt"), ("class", "report-[0-9].txt"), ("braces", "report-1.{txt,csv}")];
    for (id, path) in paths {
        project.add_scenario(
            id,
            "plain",
            &format!("context.writeOut('report-1.txt', 'x'); check.fileAbsent('{path}');"),
        );
    }
    let check_escaped = r"check.fileAbsent('\\[id\\].js');";
    project.add_scenario("escaped-absent", "plain", check_escaped);
    project.add_scenario("escaped-present", "plain", &format!("context.writeOut('[id].js', 'x'); {check_escaped}"));
    let mut output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("escaped-absent")
        .assert_case_failed("escaped-present", "a file");
    for (id, _) in paths {
        output = output.assert_case_failed(id, "does not support wildcards");
    }
}
