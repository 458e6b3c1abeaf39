//! How `fetch` in a scenario differs from that of a test file.

use crate::support::{MockResponse, Project, Server};

#[test]
fn a_body_can_be_read_repeatedly_and_is_not_a_condition() {
    let server = Server::start(|_| MockResponse::new(200, "9007199254740993"));
    let project = Project::new(&server.format_registry());
    let request = "const response = await fetch(http.surface('api').baseUrl);";
    let reads = "check.equal(await response.text(), '9007199254740993');
        check.equal([await response.json(), (await response.clone().bytes()).length], [2n ** 53n + 1n, 16]);";
    project.add_scenario("repeated", "runtime", &format!("{request} {reads}"));
    project.add_scenario("condition", "runtime", &format!("{request} check.ok(response.body);"));
    project.add_scenario("object", "runtime", "await fetch(http.surface('api').baseUrl, { method: 'PUT', body: {} });");
    project
        .run_suite(&[])
        .assert_case_passed("repeated")
        .assert_case_failed("condition", "a stream is truthy")
        .assert_case_failed("object", "the body is an object");
}
