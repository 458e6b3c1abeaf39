//! Every client obeys the lane, the secrets' rules and the surface's TLS settings.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{
    CLIENTS, assert_failed_for_each_client, assert_passed_for_each_client, create_project, respond_to_request,
};
use crate::http::start_self_signed_frontend;
use crate::support::{Project, ReceivedRequest, Server};

/// It needs escaping in JSON and in a form.
const TOKEN: &str = "t0ken \"with\" a&b=c";
const SIGNING_KEY: &str = "signing-key-of-the-python-client-tests";

#[test]
fn ungranted_destination_is_denied_and_not_contacted() {
    let api = Server::start(respond_to_request);
    let other = Server::start_echo();
    let variables = format!("OTHER_URL = '{}'", other.url);
    let Some(project) = create_project(&api.format_registry(), "test_grants.py", &variables) else { return };
    let mut output = project.run_suite(&[]).assert_exit_code(1);
    for (test_name, cause) in [
        ("test_ungranted_origin", format!("denied: GET {}/direct", other.url)),
        ("test_redirect_to_ungranted_origin", format!("denied: GET {}/redirected", other.url)),
        ("test_other_host_header", "with the header `host`".into()),
    ] {
        output = assert_failed_for_each_client(output, test_name, &cause);
    }
    output
        .assert_case_failed("suite > test_raw_socket[blocking]", "denied: open a socket")
        .assert_case_failed("suite > test_raw_socket[asyncio]", "denied: open a socket");
    assert_eq!(other.get_connection_count(), 0);
    assert_eq!(api.list_request_lines(), vec![format!("GET /redirect?{}/redirected", other.url); CLIENTS.len()]);
}

#[test]
fn secrets_reach_only_their_surface() {
    let api = Server::start(respond_to_request);
    let other = Server::start_echo();
    let registry = format!(
        "surfaces.api.url = '{}'\ngate.off = 'no log'\n\
         secrets.token = {{ env = 'TOKEN', surfaces = ['api'], in = ['header', 'json', 'form'] }}\n\
         secrets.key = {{ env = 'SIGNING_KEY', in = ['sign'] }}\n\
         lanes.runtime = {{ http = [{{ surface = 'api' }}, {{ url = '{}' }}], secrets = ['token', 'key'] }}",
        api.url, other.url
    );
    let variables = format!("OTHER_URL = '{}'\nTOKEN.secret = 'token'\nSIGNING_KEY.secret = 'key'", other.url);
    let Some(project) = create_project(&registry, "test_secrets.py", &variables) else { return };
    let output = project.run_suite_with_env(&[], &[("TOKEN", TOKEN), ("SIGNING_KEY", SIGNING_KEY)]);
    let mut output = assert_passed_for_each_client(output.assert_exit_code(1), "test_secret_is_sent_and_redacted");
    for name in ["constructor", "update", "hmac_message", "hmac_update", "hmac_digest"] {
        output = output.assert_case_failed(&format!("suite > test_secret_is_hashed[{name}]"), "`token` in a digest");
    }
    for key_id in ["a", "ab", "abc"] {
        let name = format!("suite > test_secret_is_sent_in_base64[{key_id}]");
        output = output.assert_case_failed(&name, "placeholder in base64");
    }
    assert_failed_for_each_client(output, "test_secret_does_not_follow_a_redirect", "secret `token`")
        .assert_case_passed("suite > test_secret_in_multipart_body_and_after_latin_1_user")
        .assert_case_passed("suite > test_host_signs_with_the_secret")
        .assert_case_passed("suite > test_pyjwt_signs_with_the_secret")
        .assert_case_passed("suite > test_other_data_is_hashed")
        .assert_case_failed("suite > test_secret_is_a_claim_in_a_body", "placeholder in base64")
        .assert_case_failed("suite > test_signing_needs_its_permission", "denied")
        .assert_output_excludes("t0ken");
    assert_eq!(other.get_connection_count(), 0);

    let requests = api.list_received_requests();
    let count_requests = |target: &str, header_name: Option<&str>, expected: &str| {
        let has_expected_text = |request: &&ReceivedRequest| match header_name {
            Some(name) => request.get_header(name) == Some(expected),
            None => request.get_body_text().contains(expected),
        };
        requests.iter().filter(|request| request.target == target).filter(has_expected_text).count()
    };
    let format_basic = |user: &[u8]| format!("Basic {}", BASE64_STANDARD.encode([user, TOKEN.as_bytes()].concat()));
    assert_eq!(count_requests("/header", Some("x-token"), TOKEN), CLIENTS.len());
    assert_eq!(count_requests("/basic", Some("authorization"), &format_basic(b"user:")), CLIENTS.len());
    assert_eq!(count_requests("/json", None, r#""t0ken \"with\" a&b=c""#), CLIENTS.len());
    assert_eq!(count_requests("/form", None, "token=t0ken+%22with%22+a%26b%3Dc"), CLIENTS.len());
    assert_eq!(count_requests("/multipart", None, TOKEN), 1);
    assert_eq!(count_requests("/latin", Some("authorization"), &format_basic(b"\xe9:")), 1);
}

#[test]
fn host_does_tls_and_rejects_the_settings_of_the_client() {
    let api = Server::start_echo();
    let certificates = Project::empty();
    let other_url = format!("https://localhost:{}", start_self_signed_frontend(&certificates, &api));
    let registry = format!(
        "surfaces.api = {{ url = 'https://localhost:{}', ca = 'ca.pem' }}\ngate.off = 'no log'\n\
         lanes.runtime.http = [{{ surface = 'api' }}, {{ url = '{other_url}' }}]",
        start_self_signed_frontend(&certificates, &api)
    );
    let Some(project) = create_project(&registry, "test_tls.py", &format!("OTHER_URL = '{other_url}'")) else { return };
    project.write_file("ca.pem", certificates.read_file("ca.pem"));
    assert_passed_for_each_client(project.run_suite(&[]).assert_exit_code(1), "test_trusted_server_responds")
        .assert_case_passed("suite > test_untrusted_certificate_raises_the_exception_of_the_library")
        .assert_case_passed("suite > test_unverified_request_to_a_trusted_server")
        .assert_case_failed("suite > test_unverified_request_to_an_untrusted_server", "`verify=False` is not supported")
        .assert_case_failed("suite > test_client_certificate", "set the surface's `client_cert`")
        .assert_case_failed("suite > test_protocol_version", "choosing the TLS version is not supported");
    assert_eq!(api.list_request_lines(), ["GET /secure"; CLIENTS.len() + 1]);
}
