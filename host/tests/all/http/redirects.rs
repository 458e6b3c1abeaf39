use super::{prepend_api_client, run_api_scenario};
use crate::support::{MockResponse, Project, Server};

/// `/<status>?<location>` redirects. Other requests are echoed.
fn start_redirect_server() -> Server {
    Server::start(|request| match request.target[1..].split_once('?') {
        Some((status, location)) => MockResponse::redirect(status.parse().unwrap(), location),
        None if request.target == "/loop" => MockResponse::redirect(302, "/loop"),
        None if request.target == "/login" => {
            MockResponse::redirect(303, "/home").with_header("set-cookie", "session=s3ss10n-value")
        }
        None => MockResponse::echo(request),
    })
}

#[test]
fn each_status_keeps_or_changes_the_method() {
    let body = "for (const [status, method, body] of [[301, 'GET', ''], [302, 'GET', ''], [303, 'GET', ''], [307, 'POST', 'x'], [308, 'POST', 'x']])
          check.subset(api.post(`/${status}?/end`, { body: 'x' }).json(), { method, body, target: '/end' });
        check.equal(api.get('/302?/end').url, `${api.baseUrl}/end`);
        check.status(api.get('/302?/end', { redirect: false }), 302);";
    run_api_scenario(&start_redirect_server(), body).assert_exit_code(0);
}

#[test]
fn redirect_to_an_ungranted_origin_is_denied() {
    let server = start_redirect_server();
    let other = Server::start_echo();
    run_api_scenario(&server, &format!("check.status(api.get('/302?{}/x'), 200);", other.url))
        .assert_case_failed("it", "denied: GET");
    assert_eq!(other.get_connection_count(), 0);
}

#[test]
fn credentials_stay_within_their_origin() {
    let server = start_redirect_server();
    let other = Server::start_echo();
    let project = Project::new(&server.format_registry().replace("}]", &format!("}}, {{ url = \"{}\" }}]", other.url)));
    let body = format!(
        "const headers = {{ cookie: 'a=1', authorization: 'Bearer abc', 'x-api-key': 'k' }};
         check.subset(api.get('/302?/same', {{ headers }}).json().headers, headers);
         check.status(api.get('/302?{}/other', {{ headers }}), 200);",
        other.url
    );
    project.add_scenario("it", "runtime", &prepend_api_client(&body)).run_suite(&[]).assert_exit_code(0);
    let received = &other.list_received_requests()[0];
    assert_eq!(["cookie", "authorization", "x-api-key"].map(|name| received.get_header(name)), [None; 3]);
}

#[test]
fn each_client_has_its_own_cookies() {
    let body = "check.equal(api.post('/login').json().headers.cookie, 'session=s3ss10n-value');
        check.equal(api.get('/x', { headers: { cookie: 'own=1' } }).json().headers.cookie, 'own=1; session=s3ss10n-value');
        check.ok(!('cookie' in http.surface('api').get('/x').json().headers));";
    run_api_scenario(&start_redirect_server(), body).assert_exit_code(0);
}

#[test]
fn redirect_loop_fails_the_case() {
    let server = start_redirect_server();
    run_api_scenario(&server, "api.get('/loop');").assert_case_failed("it", "more than 10 redirects");
    assert_eq!(server.list_request_lines().len(), 11);
}
