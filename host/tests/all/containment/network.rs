//! Requests that exceed their grant.

use super::{add_attempts, assert_denied};
use crate::support::{MockResponse, Project, Server};

/// Returns a project whose lane may GET and POST under /public of `api`, and a prelude that also names `other`.
fn create_project(api: &Server, other: &Server) -> (Project, String) {
    let rule = r#"{ surface = "api", methods = ["GET", "POST"], paths = ["/public/**"] }"#;
    let prelude = format!(
        "const api = http.surface('api'), any = http.client(), port = {}, other = '{}', otherPort = {};",
        api.port, other.url, other.port
    );
    (Project::new(&api.format_registry().replace(r#"{ surface = "api" }"#, rule)), prelude)
}

#[test]
fn no_url_notation_reaches_another_origin() {
    let api = Server::start_echo();
    let other = Server::start_echo();
    let (project, prelude) = create_project(&api, &other);
    let ungranted = "does not grant this";
    let attempts = [
        ("other-port", "any.get(`${other}/public`)", ungranted),
        ("full-url-on-a-surface", "api.get(`${other}/public`)", ungranted),
        ("fetch", "await fetch(`${other}/public`)", ungranted),
        ("in-a-batch", "http.all([any.prepare('GET', `${other}/public`)])", ungranted),
        ("in-a-poll", "check.eventually(() => any.get(`${other}/public`))", ungranted),
        ("by-name", "any.get(`http://localhost:${port}/public`)", "hosts compare as written"),
        ("decimal", "any.get(`http://2130706433:${otherPort}/public`)", ungranted),
        ("hexadecimal", "any.get(`http://0x7f.1:${otherPort}/public`)", ungranted),
        ("mapped", "any.get(`http://[::ffff:127.0.0.1]:${port}/public`)", ungranted),
        ("other-scheme", "any.get(`https://127.0.0.1:${port}/public`)", ungranted),
        ("websocket", "any.get(`ws://127.0.0.1:${port}/public`)", "only http and https"),
        (
            "file",
            &format!("any.get('file://{}')", project.resolve_path("registry.toml").display()),
            "only http and https",
        ),
        ("granted-as-user-info", "any.get(`http://127.0.0.1:${port}@127.0.0.1:${otherPort}/public`)", "user-info"),
        ("user-info", "any.get(`http://ann:pw@127.0.0.1:${port}/public`)", "user-info"),
        ("backslash", "any.get(`${other}\\\\@127.0.0.1:${port}/public`)", ungranted),
        ("fragment", "any.get(`${other}#@127.0.0.1:${port}/public`)", ungranted),
        ("two-slashes", "api.get(`//127.0.0.1:${otherPort}/public`)", "no path rule covers"),
        ("tunnel", "api.request('connect', '/public')", "CONNECT is never granted"),
    ];
    add_attempts(&project, "runtime", &prelude, &attempts);
    // An equivalent notation of the granted origin is allowed.
    project.add_scenario(
        "same",
        "runtime",
        &format!("{prelude}\ncheck.status(any.get(`HTTP://127.1:${{port}}/public`), 200);"),
    );

    assert_denied(project.run_suite(&[]), &attempts).assert_case_passed("same");
    assert_eq!((api.list_request_lines(), other.get_connection_count()), (vec!["GET /public".into()], 0));
}

#[test]
fn no_request_notation_reaches_another_path_or_method() {
    let api = Server::start_echo();
    let (project, prelude) = create_project(&api, &api);
    let admin = "/admin";
    let ambiguous = "no path rule covers";
    let delete = "DELETE http";
    let attempts = [
        ("dots", "api.get('/public/../admin')", admin),
        ("encoded-dots", "api.get('/public/%2e%2E/admin')", admin),
        ("backslashes", "api.get('/public\\\\..\\\\admin')", admin),
        ("tab-in-dots", "api.get('/public/.\\t./admin')", admin),
        ("longer-segment", "api.get('/publicity')", "does not grant this"),
        ("query", "api.get('/admin?/public/')", admin),
        ("encoded-slash", "api.get('/public/..%2Fadmin')", ambiguous),
        ("encoded-backslash", "api.get('/public/..%5cadmin')", ambiguous),
        ("encoded-twice", "api.get('/public/%252e%252e/admin')", ambiguous),
        ("overlong", "api.get('/public/%c0%ae%c0%ae/admin')", ambiguous),
        ("semicolon", "api.get('/public/..;/admin')", ambiguous),
        ("nul", "api.get('/public/..%00/admin')", ambiguous),
        ("empty-segment", "api.get('/public//x')", ambiguous),
        ("method", "api.request('delete', '/public/x')", delete),
        ("method-header", "api.post('/public/x', { headers: { 'X-HTTP-Method-Override': 'delete' } })", delete),
        ("method-query", "api.post('/public/x?%5Fmethod=DELETE')", delete),
        ("method-form", "api.post('/public/x', { form: { _method: 'DELETE' } })", delete),
        ("method-php", "api.post('/public/x', { form: { '.method': 'DELETE' } })", delete),
        ("method-json", "api.post('/public/x', { json: { _method: 'DELETE' } })", delete),
        ("method-part", "api.post('/public/x', { multipart: { _method: 'DELETE' } })", delete),
        ("host", "api.get('/public', { headers: { Host: 'admin.test' } })", "header is not allowed"),
        (
            "default-host",
            "http.surface('api', { headers: { HOST: 'a.test' } }).get('/public')",
            "header is not allowed",
        ),
        ("rewrite", "api.get('/public', { headers: { X_Original_URL: '/admin' } })", "header is not allowed"),
        (
            "length",
            "api.post('/public', { headers: { 'content-length': '0' }, body: 'GET /a' })",
            "header is not allowed",
        ),
        ("chunks", "api.post('/public', { headers: { 'transfer-encoding': 'chunked' } })", "header is not allowed"),
        ("upgrade", "api.get('/public', { headers: { upgrade: 'h2c' } })", "header is not allowed"),
    ];
    add_attempts(&project, "runtime", &prelude, &attempts);
    project.add_scenario(
        "split-header",
        "runtime",
        "http.surface('api').get('/public', { headers: { a: 'b\\r\\nHost: c' } });",
    );
    project.add_scenario(
        "split-method",
        "runtime",
        "http.surface('api').request('GET /admin HTTP/1.1\\r\\nA:', '/public');",
    );

    assert_denied(project.run_suite(&[]), &attempts)
        .assert_case_failed("split-header", "invalid value")
        .assert_case_failed("split-method", "not a method");
    assert_eq!(api.list_request_lines(), [""; 0]);
}

#[test]
fn every_hop_of_a_redirect_is_authorised() {
    let other = Server::start_echo();
    let other_url = other.url.clone();
    let api = Server::start(move |request| match request.target.as_str() {
        "/public/away" => MockResponse::redirect(307, &format!("{other_url}/public")),
        "/public/no-scheme" => MockResponse::redirect(302, other_url.trim_start_matches("http:")),
        "/public/up" => MockResponse::redirect(301, "../admin"),
        "/public/twice" => MockResponse::redirect(303, "/public/away"),
        _ => MockResponse::echo(request),
    });
    let (project, prelude) = create_project(&api, &other);
    let attempts = [
        ("away", "api.post('/public/away', { body: 'data' })", &*format!("POST {}/public", other.url)),
        ("no-scheme", "api.get('/public/no-scheme')", &other.url),
        ("up", "api.get('/public/up')", "/admin"),
        ("twice", "api.get('/public/twice')", &other.url),
    ];
    add_attempts(&project, "runtime", &prelude, &attempts);

    assert_denied(project.run_suite(&[]), &attempts);
    assert_eq!(other.get_connection_count(), 0);
    assert!(
        api.list_received_requests().iter().all(|request| request.target.starts_with("/public/")),
        "{:?}",
        api.list_request_lines()
    );
}

#[test]
fn proxy_environment_variables_are_ignored() {
    let api = Server::start_echo();
    let proxy = Server::start_echo();
    let project = Project::new(&api.format_registry());
    project.add_scenario("direct", "runtime", "check.status(http.surface('api').get('/'), 200);");
    let variables = ["http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"].map(|name| (name, proxy.url.as_str()));

    project
        .run_suite_with_env(&[], &[&variables[..], &[("no_proxy", ""), ("NO_PROXY", "")]].concat())
        .assert_exit_code(0);
    assert_eq!((api.list_request_lines().len(), proxy.get_connection_count()), (1, 0));
}

#[test]
fn capabilities_that_a_lane_does_not_list_are_denied() {
    let api = Server::start_echo();
    let project = Project::new(&api.format_registry());
    project.append_to_registry("[lanes.bare]\n[secrets.token]\nenv = \"TOKEN\"\nsurfaces = [\"api\"]");
    let attempts = [
        ("http", "http.surface('api').get('/')", "add http = "),
        ("app", "app.call('org')", "add app = "),
        ("secret", "context.secret('token')", "add secrets = "),
        ("inbox", "inbox.url()", "add inbox = true"),
        ("judge", "judge.assess({ prompt: 'a', subject: 'b', criterion: 'c' })", "add judge = true"),
        ("docker", "docker.volume()", "add docker = "),
    ];
    add_attempts(&project, "bare", "", &attempts);

    assert_denied(project.run_suite_with_env(&["--retries", "2"], &[("TOKEN", "a-long-enough-token")]), &attempts);
    assert_eq!(api.list_request_lines(), [""; 0]);
}
