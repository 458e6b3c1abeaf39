//! A missing value that was interpolated into a request.

use crate::support::{MockResponse, Project, Server};

#[test]
fn a_request_with_a_missing_value_fails_the_case_and_is_not_sent() {
    let server = Server::start(|_| MockResponse::new(404, ""));
    let project = Project::new(&server.format_registry());
    let scenarios = [
        ("path", "api.get(`/orders/${order.id}`)", "/orders/undefined contains `undefined`"),
        ("object", "api.get(`/orders/${order}`)", "write it as `%6Fbject`"),
        ("query", "api.get('/orders', { query: { page: `${order.page + 1}` } })", "parameter `page` contains `NaN`"),
        ("header", "api.get('/', { headers: { authorization: `Bearer ${order.token}` } })", "header `authorization`"),
        ("client", "http.surface('api', { headers: { 'x-tenant': `${null}` } }).get('/')", "header `x-tenant`"),
        ("auth", "api.get('/', { auth: { user: 'ann', password: `${order.password}` } })", "password of `auth`"),
        ("batch", "http.all([api.prepare('GET', `/orders/${order.id}`)])", "contains `undefined`"),
        ("fetch", "await fetch(`${api.baseUrl}/orders/${order.id}`)", "contains `undefined`"),
        ("browser", "browser.open('api', `/orders/${order.id}`)", "contains `undefined`"),
    ];
    for (id, call, _) in scenarios {
        let body =
            format!("const api = http.surface('api'), order = {{}}; try {{ {call}; }} catch {{}} check.ok(true);");
        project.add_scenario(id, "runtime", &body);
    }
    let source = "from tapgate import *\ndef run():\n    order_id = {}.get('id')\n    \
                  check.status(http.surface('api').get(f'/orders/{order_id}'), 404)\n";
    project.write_file("scenarios/python.py", source);
    project.append_to_registry("[scenarios.python]\nsource = \"scenarios/python.py\"\nlane = \"runtime\"");
    project.add_scenario("uncaught", "runtime", "check.status(http.surface('api').get(`/orders/${undefined}`), 404);");

    let mut output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("python", "contains `None`")
        .assert_case_failed("python", "python.py:4");
    output = output.assert_case_failed("uncaught", "uncaught.ts:3");
    for (id, _, cause) in scenarios {
        output = output.assert_case_failed(id, cause);
    }
    assert_eq!(output.read_events("failure").len(), scenarios.len() + 2, "one failure for each case");
    assert_eq!(server.list_request_lines(), [""; 0]);
}

#[test]
fn an_escaped_keyword_is_sent_as_the_keyword() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    let body = "const api = http.surface('api', { headers: { 'x-tenant': 'undefined' } });
        const headers = { authorization: 'Bearer %75ndefined', 'x-tenant': '7', origin: 'null' };
        const echo = api.get('/orders/%75ndefined', { query: { parent: '%6Eull' }, headers }).json();
        check.equal(echo.target, '/orders/undefined?parent=null');
        check.subset(echo.headers, { authorization: 'Bearer undefined', 'x-tenant': '7', origin: 'null' });";
    project.add_scenario("escaped", "runtime", body).run_suite(&[]).assert_exit_code(0);
}

#[test]
fn a_poll_retries_an_attempt_with_a_missing_value() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    let body = "const ids = [undefined, 7];
        check.eventually(() => check.status(http.surface('api').get(`/orders/${ids.shift()}`), 200));";
    project.add_scenario("polled", "runtime", body).run_suite(&[]).assert_exit_code(0);
    assert_eq!(server.list_request_lines(), ["GET /orders/7"]);
}
