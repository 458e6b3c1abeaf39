//! The isolation of pages from the network, from other cases and from secrets.

use std::fs::{self, Permissions};
use std::io::{Read, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{create_html_response, create_project, find_chromium, serve_site};
use crate::support::{Project, Server};

const REQUEST_CHANNELS: [&str; 12] = [
    "beacon",
    "events",
    "fetch",
    "frame",
    "image",
    "popup",
    "prefetch",
    "redirected",
    "service-worker",
    "shared-worker",
    "socket",
    "worker",
];

fn build_outbound_scenario(other_url: &str, epilogue: &str) -> String {
    format!(
        "const page = browser.open('app', '/outbound?{other_url}'); page.setTimeout(60_000); page.byText('Pop up').click();
        check.equal(page.evaluate('results.then((all) => all.length)'), 10); {epilogue}"
    )
}

#[test]
fn every_request_channel_reaches_only_granted_origins() {
    let Some(_) = find_chromium() else { return };
    let granted = Server::start(serve_site);
    let outside = Server::start(serve_site);
    let granted_url = granted.url.clone();
    let project = create_project(&Server::start(serve_site));
    project.append_to_registry(&format!(
        "[surfaces.other]\nurl = \"{granted_url}\"\n[lanes.both]\nbrowser = [\"app\", \"other\"]"
    ));
    // A popup and a beacon have no completion event.
    let wait_for_requests = "await new Promise((resolve) => setTimeout(resolve, 3000));";
    project.add_scenario("granted", "both", &build_outbound_scenario(&granted.url, wait_for_requests));
    project.add_scenario("outside", "web", &build_outbound_scenario(&outside.url, wait_for_requests));
    project.add_scenario(
        "by-name",
        "web",
        &build_outbound_scenario(&outside.url.replace("127.0.0.1", "localhost"), wait_for_requests),
    );

    let output = project.run_suite(&[]).assert_exit_code(0);
    let received_targets: Vec<String> =
        granted.list_received_requests().into_iter().map(|request| request.target).collect();
    assert_eq!(
        REQUEST_CHANNELS.iter().find(|channel| !received_targets.contains(&format!("/{channel}"))),
        None,
        "{received_targets:?}"
    );
    assert_eq!(outside.get_connection_count(), 0);
    let blocked: Vec<String> =
        output.read_events("evidence").iter().map(|event| event["text"].as_str().unwrap().into()).collect();
    assert_eq!(blocked.len(), 2, "{blocked:?}");
    assert!(
        blocked.iter().all(|text| text.contains(&format!(":{}", outside.port)) && !text.contains('\n')),
        "{blocked:?}"
    );
    assert!(output.read_events("decision").iter().any(|event| event["rule"] == "lanes.both.browser[1]"));
}

#[test]
fn udp_and_ungranted_schemes_are_blocked() {
    let Some(_) = find_chromium() else { return };
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let outside = Server::start_echo();
    let app = Server::start(serve_site);
    let udp_port = udp.local_addr().unwrap().port();
    let tcp_port = outside.port;
    let project = create_project(&app);
    let script = format!(
        r#"const servers = ["stun:127.0.0.1:{udp_port}", "turn:127.0.0.1:{udp_port}",
            "turn:127.0.0.1:{tcp_port}?transport=tcp"];
        const peer = new RTCPeerConnection({{ iceServers: [{{ urls: servers, username: "u", credential: "c" }}] }});
        peer.createDataChannel("data");
        await peer.setLocalDescription();
        const transport = new WebTransport("https://127.0.0.1:{udp_port}/").ready;
        const tls = fetch("https://127.0.0.1:{}/", {{ mode: "no-cors" }});
        const results = await Promise.allSettled([transport, tls, new Promise((resolve) => setTimeout(resolve, 2000))]);
        return results.map(({{ status }}) => status);"#,
        app.port
    );
    let results = format!("browser.open('app').evaluate(`(async () => {{ {script} }})()`)");
    project.add_scenario("udp", "web", &format!("check.equal({results}, ['rejected', 'rejected', 'fulfilled']);"));

    let output = project.run_suite(&[]).assert_exit_code(0);
    udp.set_nonblocking(true).unwrap();
    assert!(udp.recv(&mut [0; 2048]).is_err());
    assert_eq!(outside.get_connection_count(), 0);
    assert!(
        output.read_events("evidence")[0]["text"]
            .as_str()
            .unwrap()
            .contains(&format!("https://127.0.0.1:{}", app.port))
    );
}

#[test]
fn opening_an_ungranted_url_is_a_denial_even_when_caught() {
    let Some(_) = find_chromium() else { return };
    let app = Server::start(serve_site);
    let outside = Server::start(serve_site);
    let project = create_project(&app);
    project.write_file("private.txt", "not for pages");
    let url = &outside.url;
    let file = project.resolve_path("private.txt").display().to_string();
    let attempts = [
        ("direct", format!("browser.openUrl('{url}')")),
        ("alias", format!("browser.openUrl('http://localhost:{}')", app.port)),
        ("redirect", format!("browser.open('app', '/redirect?{url}')")),
        ("script", format!("browser.open('app').evaluate('location = `{url}`')")),
        (
            "link",
            format!(
                "const page = browser.open('app');
                page.evaluate('document.body.innerHTML = `<a href={url}>go</a>`'); page.byText('go').click()"
            ),
        ),
        ("file", format!("browser.open('app', 'file://{file}')")),
        ("source", format!("browser.openUrl('view-source:{}')", app.url)),
        ("data", "browser.openUrl('data:text/html,hello')".into()),
        ("chrome", "browser.openUrl('chrome://version')".into()),
    ];
    for (id, attempt) in &attempts {
        project.add_scenario(id, "web", &format!("try {{ {attempt}; }} catch {{}} check.ok(true);"));
    }
    project.append_to_registry("[lanes.none]").add_scenario(
        "ungranted",
        "none",
        "try { browser.open('app'); } catch {} check.ok(true);",
    );
    let fetch_file = format!("fetch(`file://{file}`).then(() => `read`, () => `refused`)");
    project.add_scenario(
        "fetch-file",
        "web",
        &format!("check.equal(browser.open('app').evaluate('{fetch_file}'), 'refused');"),
    );

    let mut output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("fetch-file")
        .assert_case_failed("ungranted", "add browser = [");
    for (id, _) in attempts {
        output = output.assert_case_failed(id, "denied: open ");
    }
    assert_eq!(outside.get_connection_count(), 0);
}

#[test]
fn a_mail_link_starts_no_program() {
    let Some(_) = find_chromium() else { return };
    // World-writable, because Chromium runs as another user when tapgate runs as root.
    let programs = tempfile::tempdir().unwrap();
    fs::set_permissions(programs.path(), Permissions::from_mode(0o777)).unwrap();
    for name in ["xdg-email", "xdg-open"] {
        fs::write(programs.path().join(name), "#!/bin/sh\ntouch \"${0%/*}/started\"\n").unwrap();
        fs::set_permissions(programs.path().join(name), Permissions::from_mode(0o755)).unwrap();
    }
    let links = "<iframe name=f></iframe><a href=mailto:a@example.com target=f>frame</a>
        <a href=news:a target=_blank>popup</a> <a href=mailto:a@example.com>top</a>";
    let project = create_project(&Server::start(|_| create_html_response(links)));
    let body = "const page = browser.open('app');
        for (const link of ['frame', 'popup', 'top']) try { page.byText(link).click(); } catch {}
        await new Promise((resolve) => setTimeout(resolve, 1000));";
    project.add_scenario("mail", "web", body);
    let path = format!("{}:{}", programs.path().display(), std::env::var("PATH").unwrap());
    project
        .run_suite_with_env(&[], &[("PATH", &path)])
        .assert_exit_code(1)
        .assert_case_failed("mail", "denied: open mailto:");
    assert!(!programs.path().join("started").exists());
}

#[test]
fn cases_share_no_state_and_the_pages_of_one_case_do() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(serve_site));
    let body = "const page = browser.open('app', '/cookie');
        check.equal([page.byCss('body').text(), page.evaluate('localStorage.length')], ['none', 0]);
        page.evaluate(`document.cookie = 'a=1; max-age=600'; localStorage.a = 1`);
        const second = browser.open('app', '/cookie');
        check.equal([second.byCss('body').text(), second.evaluate('localStorage.a')], ['a=1', '1']);";
    project.add_scenario("first", "web", body).add_scenario("second", "web", body);
    project.run_suite(&["--jobs", "1"]).assert_exit_code(0);
}

#[test]
fn secrets_are_denied_as_page_input_and_replaced_in_page_output() {
    let Some(_) = find_chromium() else { return };
    const SECRET_VALUE: &str = "correct-horse-battery";
    let project = create_project(&Server::start(|_| {
        create_html_response(&format!("<title>{SECRET_VALUE}</title><input value={SECRET_VALUE}><p>{SECRET_VALUE}"))
    }));
    project.append_to_registry(
        "secrets = [\"key\"]\n[secrets.key]\nenv = \"KEY\"\nsurfaces = [\"app\"]\nin = [\"header\", \"form\"]",
    );
    let attempts = [
        ("typed", "page.byCss('input').fill(key)"),
        ("evaluated", "page.evaluate(`'${key}'`)"),
        ("url", "page.goto(`/?${key}`)"),
    ];
    for (id, attempt) in attempts {
        let body = format!(
            "const key = context.secret('key'); const page = browser.open('app'); try {{ {attempt}; }} catch {{}}"
        );
        project.add_scenario(id, "web", &format!("{body} check.ok(true);"));
    }
    let body = "const page = browser.open('app'); const input = page.byCss('input');
        const read = [page.title, input.value(), input.attribute('value'), page.byCss('p').text(),
            ...page.byCss('p').texts(), page.evaluate('document.title')];
        try { page.evaluate('throw document.title'); } catch (error) { read.push(error.message.split(' ').pop()); }
        check.equal(read, Array(7).fill(context.secret('key')));";
    project.add_scenario("shown", "web", body);

    let mut output = project
        .run_suite_with_env(&[], &[("KEY", SECRET_VALUE)])
        .assert_exit_code(1)
        .assert_case_passed("shown")
        .assert_output_excludes(SECRET_VALUE);
    for (id, _) in attempts {
        output = output.assert_case_failed(id, "put the secret `key` into a page");
    }
}

#[test]
fn no_screenshot_is_taken_of_a_page_that_shows_a_secret() {
    let Some(_) = find_chromium() else { return };
    let project = create_project(&Server::start(|request| match request.target.as_str() {
        "/text" => create_html_response("<p><b>correct</b>-horse-battery"),
        "/field" => create_html_response("<input value=correct-horse-battery>"),
        "/frame" => create_html_response("<iframe src=/text></iframe>"),
        _ => create_html_response("<p hidden>correct-horse-battery</p>"),
    }));
    project.append_to_registry("[secrets.key]\nenv = \"KEY\"");
    for id in ["text", "field", "frame", "hidden"] {
        let body = format!("browser.open('app', '/{id}').screenshot('own.png'); check.ok(false, 'on purpose');");
        project.add_scenario(id, "web", &body);
    }
    let mut output = project
        .run_suite_with_env(&[], &[("KEY", "correct-horse-battery")])
        .assert_exit_code(1)
        .assert_case_failed("hidden", "on purpose");
    for id in ["text", "field", "frame"] {
        output = output.assert_case_failed(id, "the page shows a secret");
        assert!(
            ["out/own.png", "page-1.png"].iter().all(|file| !output
                .report_directory
                .join("cases")
                .join(id)
                .join(file)
                .exists())
        );
    }
    assert!(output.report_directory.join("cases/hidden/page-1.png").exists());
}

#[test]
fn the_gate_expects_log_output_after_page_requests() {
    let Some(_) = find_chromium() else { return };
    let url = Server::start(serve_site).url;
    let registry =
        format!("[surfaces.app]\nurl = \"{url}\"\n[gate]\nfiles = [\"wrong.log\"]\n[lanes.web]\nbrowser = [\"app\"]");
    let project = Project::new(&registry);
    project.write_file("wrong.log", "").add_scenario("home", "web", "check.equal(browser.open('app').title, 'Home');");
    let output = project.run_suite(&[]).assert_exit_code(1).assert_case_passed("home");
    assert_eq!(output.read_events("gate-finished")[0]["verdict"], "incomplete");
}

#[test]
fn a_certificate_is_trusted_only_under_a_surfaces_authority() {
    let Some(_) = find_chromium() else { return };
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "authority");
    let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new(["127.0.0.1".into()]).unwrap().signed_by(&key, &authority).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![certificate.der().clone()], key.into()).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            std::thread::spawn(move || {
                while stream.read(&mut [0; 8192]).is_ok_and(|byte_count| byte_count > 0) {
                    let _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 6\r\n\r\nsecure");
                }
            });
        }
    });

    let project = Project::new("[gate]\noff = \"no log\"\n[lanes.web]\nbrowser = [\"app\"]");
    project.add_scenario("tls", "web", "check.equal(browser.open('app').byCss('body').text(), 'secure');");
    project.append_to_registry(&format!("[surfaces.app]\nurl = \"{url}\""));
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("tls", "ERR_CERT_AUTHORITY_INVALID");
    project.write_file("ca.pem", authority.pem()).append_to_registry("ca = \"ca.pem\"");
    project.run_suite(&[]).assert_exit_code(0);
}
