use std::sync::Barrier;
use std::time::Duration;

use super::{add_command_row, create_command_project};
use crate::support::{MockResponse, Server, find_free_port};

const TOKEN: &str = "s3cr3t-t0ken-value";

#[test]
fn granted_requests_overlap() {
    let barrier = Barrier::new(2);
    let server = Server::start(move |request| {
        barrier.wait();
        MockResponse::new(200, request.target.as_str())
    });
    let project = create_command_project(&server.format_registry());
    add_command_row(&project, "pair", &format!("URLS = '{0}/first {0}/second'", server.url));
    let output = project.run_suite(&[]).assert_exit_code(0);
    let stdout = output.read_report_file("cases/pair/stdout");
    assert!(stdout.contains("# status 200\n# received /first\n# status 200\n# received /second\n"), "{stdout}");
    assert_eq!(output.read_events("request").len(), 2);
    assert!(server.list_received_requests().iter().all(|request| request.get_header("x-request-id").is_some()));
}

#[test]
fn denial_fails_the_command_directly_and_through_a_redirect() {
    let other_server = Server::start_echo();
    let location = format!("{}/private", other_server.url);
    let server = Server::start({
        let location = location.clone();
        move |_| MockResponse::redirect(302, &location)
    });
    let project = create_command_project(&server.format_registry());
    add_command_row(&project, "direct", &format!("URLS = '{location}'"));
    add_command_row(&project, "redirected", &format!("URLS = '{}/away'", server.url));
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("direct", &format!("denied: GET {location}"))
        .assert_case_failed("redirected", &format!("denied: GET {location}"));
    assert!(output.read_report_file("cases/direct/stdout").contains("HttpRequestDenied"));
    assert_eq!(other_server.get_connection_count(), 0);
}

#[test]
fn secret_is_substituted_only_where_it_is_allowed() {
    let server = Server::start_echo();
    let project = create_command_project(&format!(
        "{}secrets = ['wide', 'narrow']\n\
         [secrets.wide]\nenv = 'TOKEN'\nsurfaces = ['api']\nin = ['header', 'json']\n\
         [secrets.narrow]\nenv = 'OTHER_TOKEN'\nsurfaces = ['api']",
        server.format_registry()
    ));
    for id in ["wide", "narrow"] {
        add_command_row(&project, id, &format!("URLS = '{}/{id}', TOKEN = {{ secret = '{id}' }}", server.url));
    }
    let output = project
        .run_suite_with_env(&[], &[("TOKEN", TOKEN), ("OTHER_TOKEN", "another-s3cr3t-value")])
        .assert_exit_code(1)
        .assert_case_passed("wide")
        .assert_case_failed("narrow", "denied");
    let [request] = &server.list_received_requests()[..] else { panic!("{:?}", server.list_request_lines()) };
    assert_eq!(request.get_header("authorization"), Some(&*format!("Bearer {TOKEN}")));
    assert_eq!(request.get_body_text(), format!("{{\"token\":\"{TOKEN}\"}}"));
    let stdout = output.read_report_file("cases/wide/stdout");
    assert!(stdout.contains("# received") && !stdout.contains(TOKEN), "{stdout}");
}

#[test]
fn server_error_fails_the_command_unless_its_status_is_read() {
    let server = Server::start(|_| MockResponse::new(500, "crashed"));
    let project = create_command_project(&server.format_registry());
    add_command_row(&project, "read", &format!("URLS = '{}/orders'", server.url));
    add_command_row(&project, "unread", &format!("URLS = '{}/orders', IGNORE_STATUS = '1'", server.url));
    add_command_row(&project, "dropped", &format!("URLS = '{}/orders', IGNORE_RESPONSE = '1'", server.url));
    let output = project.run_suite(&[]).assert_exit_code(1).assert_case_passed("read");
    output.assert_case_failed("unread", "returned 500").assert_case_failed("dropped", "returned 500");
}

#[test]
fn transport_failures_have_their_standard_codes() {
    let server = Server::start(|request| {
        std::thread::sleep(Duration::from_secs(if request.target == "/slow" { 5 } else { 0 }));
        MockResponse::new(200, "")
    });
    let closed_url = format!("http://127.0.0.1:{}/", find_free_port());
    let registry = server.format_registry().replace("http = [", &format!("http = [{{ url = '{closed_url}' }}, "));
    let project = create_command_project(&registry);
    add_command_row(&project, "slow", &format!("URLS = '{}/slow', TIMEOUT_NS = '50000000'", server.url));
    add_command_row(&project, "closed", &format!("URLS = '{closed_url}'"));
    let output = project.run_suite(&[]).assert_exit_code(0);
    assert!(output.read_report_file("cases/slow/stdout").contains("HttpResponseTimeout"));
    assert!(output.read_report_file("cases/closed/stdout").contains("ConnectionRefused"));
}
