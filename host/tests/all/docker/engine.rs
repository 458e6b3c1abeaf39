//! Engine discovery, API version negotiation, and engine failures.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};
use tapgate_config::text::compute_sha256_hex;

use super::proxy::{self, ProxyAction};
use super::{add_docker_scenario, create_suite, format_lane, list_leftover_objects, run_docker};
use crate::support::{CommandOutput, MockResponse, Project, Server, wait_until};

fn create_version_response(api: &str) -> Value {
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    json!({ "Version": "99.0", "ApiVersion": api, "Os": "linux", "Arch": arch })
}

/// Runs `tapgate doctor` without the user's Docker settings.
fn run_doctor(project: &Project, environment: &[(&str, &str)]) -> CommandOutput {
    let mut command = project.build_command(&["doctor"]);
    command.env_remove("DOCKER_HOST").env_remove("DOCKER_CONTEXT").env("DOCKER_CONFIG", project.resolve_path("config"));
    project.wait_for_output(command.envs(environment.iter().copied()).spawn().unwrap())
}

fn create_container_suite() -> Project {
    let project = create_suite();
    add_docker_scenario(&project, "it", "pod", r#"check.equal(runShell("echo up").stdout, "up\n");"#);
    project
}

#[test]
fn the_version_is_negotiated_with_an_engine_that_supports_only_one() {
    require_engine!();
    let engine_prefix = format!("/v{}/", run_docker(&["version", "--format", "{{.Server.APIVersion}}"]));
    for api_version in ["1.41", "1.44"] {
        let project = create_container_suite();
        let engine_prefix = engine_prefix.clone();
        let prefix = format!("/v{api_version}/");
        let host = proxy::start_proxy(&project, move |line| match () {
            () if line.contains("/version ") => ProxyAction::Respond(200, create_version_response(api_version)),
            () if line.contains(&prefix) || line.contains(" /_ping") => {
                ProxyAction::Forward(line.replace(&prefix, &engine_prefix))
            }
            () => ProxyAction::Respond(400, json!({ "message": "that version is not supported" })),
        });
        project.run_suite_with_env(&[], &[("DOCKER_HOST", &host)]).assert_exit_code(0);
    }
}

#[test]
fn a_missing_exit_code_is_never_zero() {
    require_engine!();
    let project = create_suite();
    let inspection_count = AtomicUsize::new(0);
    let host = proxy::start_proxy(&project, move |line| match line.starts_with("GET") && line.contains("/exec/") {
        true if inspection_count.fetch_add(1, SeqCst) < 2 => {
            ProxyAction::Respond(200, json!({ "Running": false, "ExitCode": null }))
        }
        _ => ProxyAction::Forward(line.into()),
    });
    let body = r#"const done = startIdle().exec(["sh", "-c", "seq 20000; exit 7"]);
        check.equal([done.exitCode, done.stdout.split("\n").length], [7, 20001]);"#;
    add_docker_scenario(&project, "it", "pod", body)
        .run_suite_with_env(&[], &[("DOCKER_HOST", &host)])
        .assert_exit_code(0);
}

#[test]
fn an_engine_that_stops_responding_fails_the_case_and_is_cleaned_up_later() {
    require_engine!();
    let project = create_suite();
    let has_recovered = Arc::new(AtomicBool::new(false));
    let is_unresponsive = AtomicBool::new(false);
    let recovery_flag = has_recovered.clone();
    let host = proxy::start_proxy(&project, move |line| {
        is_unresponsive.fetch_or(line.contains("/exec"), SeqCst);
        if is_unresponsive.load(SeqCst) && !recovery_flag.load(SeqCst) {
            ProxyAction::Ignore
        } else {
            ProxyAction::Forward(line.into())
        }
    });
    add_docker_scenario(
        &project,
        "it",
        "pod",
        r#"check.matches(captureError(() => startIdle().exec(["true"])), "^unreachable.*stopped responding");"#,
    );
    let output = project
        .run_suite_with_env(&[], &[("DOCKER_HOST", &host)])
        .assert_exit_code(1)
        .assert_case_failed("it", "were not removed");
    assert_eq!((output.read_events("check").len(), list_leftover_objects(&project).len()), (1, 2));
    has_recovered.store(true, SeqCst);
    wait_until("the reaper has removed them", || list_leftover_objects(&project).is_empty());
}

#[test]
fn contexts_are_used_and_docker_host_overrides_them() {
    require_engine!();
    let project = create_container_suite();
    let host = proxy::start_proxy(&project, |line| ProxyAction::Forward(line.into()));
    let metadata = json!({ "Name": "mine", "Endpoints": { "docker": { "Host": host } } });
    project.write_file(&format!("config/contexts/meta/{}/meta.json", compute_sha256_hex("mine")), metadata.to_string());
    run_doctor(&project, &[("DOCKER_CONTEXT", "mine")]).assert_exit_code(0).assert_output_contains(&host);
    project.write_file("config/config.json", "\u{feff}{\"currentContext\": \"mine\"}\r\n");
    run_doctor(&project, &[]).assert_exit_code(0).assert_output_contains(&host);
    run_doctor(&project, &[("DOCKER_CONTEXT", "other")])
        .assert_exit_code(3)
        .assert_output_contains("no Docker context `other`");
    run_doctor(&project, &[("DOCKER_HOST", "unix:///nonexistent")])
        .assert_exit_code(3)
        .assert_output_contains("install and start Docker");
    run_doctor(&project, &[("DOCKER_HOST", &host), ("DOCKER_TLS_VERIFY", "1")])
        .assert_exit_code(3)
        .assert_output_contains("TLS is enabled");
}

#[test]
fn tls_settings_are_honoured() {
    let [trusted, untrusted] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(trusted.signing_key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    let config = config
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![trusted.cert.der().clone()], key.into());
    let config = Arc::new(config.unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = format!("tcp://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut tls = rustls::StreamOwned::new(rustls::ServerConnection::new(config.clone()).unwrap(), stream);
            BufReader::new(&mut tls).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).for_each(drop);
            let _ = tls.write_all(proxy::format_response(200, &create_version_response("1.44")).as_bytes());
        }
    });

    let project = create_container_suite();
    let tls_environment = [("DOCKER_HOST", host.as_str()), ("DOCKER_TLS_VERIFY", "1")];
    run_doctor(&project, &tls_environment).assert_exit_code(3).assert_output_contains("ca.pem");
    run_doctor(project.write_file("config/ca.pem", untrusted.cert.pem()), &tls_environment)
        .assert_exit_code(3)
        .assert_output_contains("certificate");
    run_doctor(project.write_file("config/ca.pem", trusted.cert.pem()), &tls_environment)
        .assert_exit_code(0)
        .assert_output_contains("Docker 99.0");

    let metadata = json!({ "Name": "far", "Endpoints": { "docker": { "Host": host } } });
    project.write_file(&format!("config/contexts/meta/{}/meta.json", compute_sha256_hex("far")), metadata.to_string());
    project.write_file(&format!("config/contexts/tls/{}/docker/ca.pem", compute_sha256_hex("far")), trusted.cert.pem());
    run_doctor(&project, &[("DOCKER_CONTEXT", "far")]).assert_exit_code(0).assert_output_contains("Docker 99.0");
}

#[test]
fn doctor_fails_only_for_what_the_registry_needs() {
    let empty_environment = [("DOCKER_HOST", "unix:///nonexistent"), ("PATH", "/nonexistent")];
    run_doctor(&Project::empty(), &empty_environment)
        .assert_exit_code(0)
        .assert_output_contains("install and start Docker")
        .assert_output_contains("rustup target add")
        .assert_output_contains("Chromium");

    let project = Project::new("[secrets.token]\nenv = \"DOCTOR_TOKEN\"\n[lanes.plain]\nsecrets = [\"token\"]");
    project.add_scenario("it", "plain", "");
    run_doctor(&project, &empty_environment)
        .assert_exit_code(3)
        .assert_output_contains("DOCTOR_TOKEN is not set")
        .assert_output_contains("1 missing");
    run_doctor(&project, &[empty_environment[0], ("DOCTOR_TOKEN", "sesame-seeds")])
        .assert_exit_code(0)
        .assert_output_excludes("sesame-seeds");
    project.write_file("a-file", "");
    run_doctor(&project, &[empty_environment[0], ("DOCTOR_TOKEN", "sesame-seeds"), ("TAPGATE_STATE_DIR", "a-file")])
        .assert_exit_code(3)
        .assert_output_contains("TAPGATE_STATE_DIR");
}

#[test]
fn an_engine_error_is_not_a_missing_image() {
    require_engine!();
    let project = Project::new(
        "[variants.v]\nimage = 'absent'\n[lanes.l]\ndocker = { images = ['absent'], variants = ['v'] }\nskip_if_missing = true",
    );
    project.add_scenario("fine", "l", "check.ok(true);");
    project.add_scenario("named", "l", "try { docker.run({ image: 'absent' }) } catch {} check.ok(true);");
    project.add_scenario("varied", "l", "check.ok(true);").append_to_registry("applies_to = ['v']");
    project
        .run_suite(&[])
        .assert_exit_code(0)
        .assert_output_contains("named # SKIP")
        .assert_output_contains("v/varied # SKIP");

    let host = proxy::start_proxy(&project, |line| match line.contains("/images/") {
        true => ProxyAction::Respond(500, json!({ "message": "the store is corrupt" })),
        false => ProxyAction::Forward(line.into()),
    });
    let output = project.run_suite_with_env(&[], &[("DOCKER_HOST", &host)]).assert_exit_code(1);
    output.assert_case_failed("named", "the store is corrupt").assert_case_failed("v/varied", "the store is corrupt");
}

#[test]
fn an_engine_that_exists_and_fails_is_not_skipped() {
    let project = create_suite();
    add_docker_scenario(
        project.append_to_registry("skip_if_missing = true"),
        "it",
        "pod",
        r#"captureError(() => runShell("true")); check.ok(true);"#,
    );
    let failing_server = Server::start(|_| MockResponse::new(500, "the daemon panicked"));
    let stale_socket = project.resolve_path("../stale.sock");
    drop(UnixListener::bind(&stale_socket).unwrap());
    for (host, cause) in
        [(failing_server.url.clone(), "the daemon panicked"), (format!("unix://{}", stale_socket.display()), "refused")]
    {
        project.run_suite_with_env(&[], &[("DOCKER_HOST", &host)]).assert_exit_code(1).assert_case_failed("it", cause);
    }
}

#[test]
fn an_engine_without_subnets_fails_the_case() {
    require_engine!();
    let project = create_suite();
    project
        .append_to_registry(&format_lane("private", ", network = \"private\""))
        .append_to_registry("skip_if_missing = true");
    // Using up the real pools would break whatever else runs on the engine.
    let message = "could not find an available, non-overlapping IPv4 address pool among the defaults";
    let host = proxy::start_proxy(&project, move |line| match line.contains("/networks/create") {
        true => ProxyAction::Respond(404, json!({ "message": message })),
        false => ProxyAction::Forward(line.into()),
    });
    add_docker_scenario(&project, "it", "private", r#"runShell("true");"#);
    project
        .run_suite_with_env(&[], &[("DOCKER_HOST", &host)])
        .assert_exit_code(1)
        .assert_case_failed("it", "docker network prune");
}
