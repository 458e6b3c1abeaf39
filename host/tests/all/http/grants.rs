//! For each key of a rule, an allowed request reaches the server and a denied one does not.

use super::prepend_api_client;
use crate::support::{Project, Server};

fn create_project(server: &Server, rule: &str) -> Project {
    Project::new(&server.format_registry().replace("{ surface = \"api\" }", rule))
}

fn add_request_scenario(project: &Project, id: &str, call: &str) {
    project.add_scenario(id, "runtime", &prepend_api_client(&format!("check.status({call}, 200);")));
}

#[test]
fn surface_rule_allows_only_that_surface() {
    let api = Server::start_echo();
    let admin = Server::start_echo();
    let project = Project::new(&api.format_registry());
    project.append_to_registry(&format!("[surfaces.admin]\nurl = \"{}\"", admin.url));
    add_request_scenario(&project, "allowed", "api.get('/a')");
    add_request_scenario(&project, "denied", "http.surface('admin').get('/b')");
    let suggested_line = r#"add http = [{ surface = \"admin\", methods = [\"GET\"], paths = [\"/b\"] }]"#;
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("allowed")
        .assert_case_failed("denied", suggested_line)
        .assert_case_failed("denied", "scenarios/denied.ts:3");
    assert_eq!(api.list_request_lines(), ["GET /a"]);
    assert_eq!(admin.get_connection_count(), 0);
}

#[test]
fn url_rule_allows_only_paths_under_its_url() {
    let api = Server::start_echo();
    let other = Server::start_echo();
    let project = create_project(&api, &format!("{{ url = \"{}/v1/\" }}", other.url));
    add_request_scenario(&project, "allowed", &format!("http.client().get('{}/v1/a')", other.url));
    add_request_scenario(&project, "sibling", &format!("http.client().get('{}/v10')", other.url));
    add_request_scenario(&project, "surface", "api.get('/v1/a')");
    project
        .run_suite(&[])
        .assert_case_passed("allowed")
        .assert_case_failed("sibling", "denied")
        .assert_case_failed("surface", "denied");
    assert_eq!(other.list_request_lines(), ["GET /v1/a"]);
    assert_eq!(api.get_connection_count(), 0);
}

#[test]
fn methods_are_listed_in_any_letter_case() {
    let server = Server::start_echo();
    let project = create_project(&server, "{ surface = \"api\", methods = [\"get\"] }");
    add_request_scenario(&project, "allowed", "api.request('Get', '/a')");
    add_request_scenario(&project, "denied", "api.delete('/a')");
    project.run_suite(&[]).assert_case_passed("allowed").assert_case_failed("denied", "denied: DELETE");
    assert_eq!(server.list_request_lines(), ["GET /a"]);
}

#[test]
fn paths_match_whole_segments() {
    let server = Server::start_echo();
    let project =
        create_project(&server, "{ surface = \"api\", paths = [\"/tenants/**\", \"/users/*/name\", \"/*.txt\"] }");
    let allowed = ["/a.txt", "/tenants", "/tenants/", "/tenants/a/b?x=/admin", "/users/7/name"];
    let denied = ["/tenantsx", "/users/7/8/name", "/users//name", "/users/7/name/", "/a/b.txt", "/"];
    for (index, path) in allowed.iter().chain(&denied).enumerate() {
        add_request_scenario(&project, &format!("p{index}"), &format!("api.get('{path}')"));
    }
    let output = project.run_suite(&["--jobs", "1"]).assert_exit_code(1);
    (allowed.len()..allowed.len() + denied.len())
        .fold(output, |output, index| output.assert_case_failed(&format!("p{index}"), "denied"));
    assert_eq!(server.list_request_lines(), allowed.map(|path| format!("GET {path}")));
}

#[test]
fn a_base_path_prefixes_requests_and_rules() {
    let server = Server::start_echo();
    let registry = server.format_registry().replace(&server.url, &format!("{}/shop/", server.url));
    let project = Project::new(&registry.replace("\"api\" }", "\"api\", paths = [\"/orders\"] }"));
    add_request_scenario(&project, "allowed", "api.get('/orders')");
    add_request_scenario(&project, "above", "api.get('/../orders')");
    project.run_suite(&[]).assert_case_passed("allowed").assert_case_failed("above", "denied");
    assert_eq!(server.list_request_lines(), ["GET /shop/orders"]);
}

#[test]
fn denial_fails_the_case_even_if_caught_polled_or_retried() {
    let server = Server::start_echo();
    let project = create_project(&server, "");
    let caught_call = "try { api.get('/') } catch {}";
    project.add_scenario("caught", "runtime", &prepend_api_client(&format!("{caught_call} check.ok(true);")));
    project.add_scenario(
        "skipped",
        "runtime",
        &prepend_api_client(&format!("{caught_call} context.skip('never mind');")),
    );
    let poll =
        format!("let n = 0; check.eventually(() => {{ if (n++ == 0) {{ {caught_call} return false }} return true }});");
    project.add_scenario("polled", "runtime", &prepend_api_client(&poll));
    let output = project
        .run_suite(&["--retries", "2"])
        .assert_exit_code(1)
        .assert_case_failed("caught", "denied")
        .assert_case_failed("skipped", "denied");
    assert_eq!(output.assert_case_failed("polled", "denied").read_events("case-started").len(), 3);
    assert_eq!(server.get_connection_count(), 0);
}

#[test]
fn every_decision_names_its_rule() {
    let server = Server::start_echo();
    let project =
        create_project(&server, "{ surface = \"api\", paths = [\"/a\"] }, { surface = \"api\", paths = [\"/b\"] }");
    project.add_scenario("it", "runtime", &prepend_api_client("api.get('/b'); api.get('/c');"));
    let decisions = project.run_suite(&[]).read_events("decision");
    let outcomes: Vec<_> =
        decisions.iter().map(|decision| (decision["allowed"] == true, decision["rule"].as_str().unwrap())).collect();
    assert_eq!(outcomes, [(true, "lanes.runtime.http[1]"), (false, "lanes.runtime.http")]);
}

#[test]
fn a_proxy_is_used_when_the_surface_names_it() {
    let server = Server::start_echo();
    let proxy = Server::start_echo();
    let project =
        Project::new(&server.format_registry().replace("[gate]", &format!("proxy = \"{}\"\n[gate]", proxy.url)));
    add_request_scenario(&project, "it", "api.get('/a')");
    project.run_suite(&[]).assert_exit_code(0);
    assert_eq!(proxy.list_request_lines(), [format!("GET {}/a", server.url)]);
    assert!(server.list_request_lines().is_empty());
}
