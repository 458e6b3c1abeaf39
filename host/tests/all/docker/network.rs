//! Network reachability of a case's containers. Every target is a server or a container that the test starts.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::json;

use super::proxy::{self, ProxyAction};
use super::{
    add_docker_scenario, assert_scenario_passes, create_suite, format_lane, list_leftover_objects, run_docker,
};
use crate::support::{MockResponse, Project, Server};

fn create_suite_with_all_modes() -> Project {
    let project = create_suite();
    project
        .append_to_registry(&format_lane("private", ", network = \"private\""))
        .append_to_registry(&format_lane("egress", ", network = \"egress\""));
    project
}

/// Listens on every address of this machine. Returns the port and the request lines that it receives.
fn start_host_server() -> (u16, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("0.0.0.0:0").unwrap();
    let request_lines = Arc::<Mutex<Vec<String>>>::default();
    let port = listener.local_addr().unwrap().port();
    let recorded_lines = request_lines.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            recorded_lines.lock().unwrap().push(head.first().cloned().unwrap_or_default());
            let _ = stream.write_all(b"HTTP/1.0 200 OK\r\n\r\nhost\n");
        }
    });
    (port, request_lines)
}

#[test]
fn only_egress_reaches_a_server_on_the_host() {
    require_engine!();
    let project = create_suite_with_all_modes();
    let (port, request_lines) = start_host_server();
    let subnet = run_docker(&["network", "inspect", "bridge", "--format", "{{(index .IPAM.Config 0).Subnet}}"]);
    let host = format!("{}.1", subnet.rsplit_once('.').unwrap().0);
    TcpListener::bind((host.as_str(), 0)).expect("the default bridge's first address is this machine's");
    for (mode, expected_output) in [("pod", ""), ("private", ""), ("egress", "host\\nhost\\n")] {
        // The host's address on the default bridge, and the one it would have on the case's own.
        let gateway = r"$(ip -o -4 addr show eth0 | sed -E 's/.*inet ([0-9.]*)[.][0-9]+\\/.*/\\1.1/')";
        let body = format!(
            r#"const server = startWeb({{ name: "web" }});
            check.status(server.http(8080).get("/"), 200, "the scenario reaches its container");
            const fetched = runShell(`wget -qO- web:8080; for at in {host} {gateway}; do timeout 3 wget -qO- $at:{port}/{mode}; done`);
            check.equal(fetched.stdout, "hello\n{expected_output}", fetched.stderr);"#
        );
        add_docker_scenario(&project, mode, mode, &body);
    }
    project.run_suite(&[]).assert_exit_code(0);
    assert_eq!(*request_lines.lock().unwrap(), ["GET /egress HTTP/1.1"; 2]);
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn no_case_reaches_another_cases_container() {
    require_engine!();
    // Each case publishes its server's address, connects to all addresses, and waits until every case has.
    let messages = Mutex::new(Vec::new());
    let message_server = Server::start(move |request| {
        let mut messages = messages.lock().unwrap();
        messages.extend((request.method == "POST").then(|| request.get_body_text()));
        MockResponse::json(200, json!(*messages))
    });
    let project = Project::new(&message_server.format_registry());
    for mode in ["pod", "private"] {
        project
            .append_to_registry(&format_lane(mode, &format!(", network = \"{mode}\"")))
            .append_to_registry("http = [{ surface = \"api\" }]");
    }
    for (index, mode) in ["pod", "pod", "private", "private"].into_iter().enumerate() {
        let body = format!(
            r#"const messages = http.surface("api"), port = 8080 + {index};
            const waitForMessages = (count) => must.eventually(() => check.ok(messages.get("/").json().length >= count), {{ timeout: 200_000 }});
            const server = startWeb({{ name: "web{index}", env: {{ PORT: port, GREETING: "case {index}" }} }});
            const address = server.exec(["hostname", "-i"]).stdout.trim();
            messages.post("/", {{ body: `web{index}:${{port}} ${{address}}:${{port}}` }});
            waitForMessages(4);
            const targets = messages.get("/").json().join(" ");
            const fetched = server.exec(["sh", "-c", `for at in ${{targets}}; do timeout 5 wget -qO- $at & done; wait`]);
            messages.post("/", {{ body: "" }});
            waitForMessages(8);
            check.equal(fetched.stdout, "case {index}\n".repeat(2), "its own server by name and by address, and no other");"#
        );
        add_docker_scenario(&project, &format!("case-{index}"), mode, &body);
    }
    project.run_suite(&["--jobs", "4"]).assert_exit_code(0);
}

#[test]
fn a_private_network_has_replicas_partitions_and_stable_addresses() {
    require_engine!();
    assert_scenario_passes(
        &create_suite_with_all_modes(),
        "private",
        r#"const [a, b] = ["a", "b"].map((name) => startWeb({ name, env: { GREETING: name }, ports: [8080] }));
        const address = (node) => node.exec(["sh", "-c", "ip -o -4 addr | grep -v ' lo ' | awk '{ print $4 }'"]).stdout;
        const fetch = (host) => b.exec(["timeout", "3", "wget", "-qO-", `${host}:8080`]).stdout;
        const before = address(a), ip = before.split("/")[0];
        check.equal([fetch("a"), fetch("b")], ["a\n", "b\n"]);

        a.disconnect();
        check.equal([fetch("a"), fetch(ip)], ["", ""], "it is disconnected");
        check.equal(a.http(8080).get("/").text(), "a\n", "the scenario still reaches it");
        a.reconnect();
        check.equal([fetch("a"), address(a)], ["a\n", before]);

        a.disconnect();
        a.stop();
        startIdle();
        a.restart();
        check.equal([address(a), a.http(8080).get("/").text()], [before, "a\n"], "no new container took its address");
        check.eventually(() => check.equal(fetch(ip), "a\n"), { timeout: 60_000 });"#,
    );
}

fn assert_many_cases_pass(project: &Project, count: usize, lane: &str, body: &str) {
    let names: Vec<String> = (0..count).map(|index| format!("v{index}")).collect();
    add_docker_scenario(project, "it", lane, body).append_to_registry(&format!("applies_to = {names:?}"));
    project.append_to_registry(&names.iter().map(|name| format!("[variants.{name}]\n")).collect::<String>());
    let output = project.run_suite(&["--jobs", "20"]).assert_exit_code(0);
    assert_eq!(output.read_events("case-finished").iter().filter(|event| event["outcome"] == "passed").count(), count);
    assert_eq!(list_leftover_objects(project), [""; 0]);
}

#[test]
fn twenty_containers_that_start_together_each_get_their_own_requests() {
    require_engine!();
    let body = r#"check.equal(startWeb({ env: { GREETING: context.variant } }).http(8080).get("/").text().trim(), context.variant);"#;
    assert_many_cases_pass(&create_suite(), 20, "pod", body);
}

#[test]
fn a_hundred_cases_do_not_exhaust_the_address_pools() {
    require_engine!();
    assert_many_cases_pass(
        &create_suite_with_all_modes(),
        100,
        "private",
        r#"check.equal(runShell("ip link show eth0").exitCode, 0);"#,
    );
}

#[test]
fn the_relay_rejects_a_self_connection() {
    require_engine!();
    let project = create_suite();
    let image = Arc::new(OnceLock::new());
    let image_slot = image.clone();
    let host = proxy::start_proxy(&project, move |line| {
        if let Some(name) = line.replace("%3A", ":").split('/').find(|part| part.starts_with("tapgate-relay:")) {
            image_slot.get_or_init(|| name.to_owned());
        }
        ProxyAction::Forward(line.into())
    });
    add_docker_scenario(&project, "it", "pod", r#"check.equal(runShell("true").exitCode, 0);"#);
    project.run_suite_with_env(&[], &[("DOCKER_HOST", &host)]).assert_exit_code(0);

    // The only available source port is the destination port.
    let mut relay = Command::new("docker");
    relay.args(["run", "--rm", "-i", "--network=none", "--sysctl=net.ipv4.ip_local_port_range=40000 40000"]);
    let mut relay = relay.arg(image.get().unwrap()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let open_frame = [&[1, 0, 0, 0, 16, 0, 0, 0, 2, 0][..], &40000u16.to_be_bytes(), &[127, 0, 0, 1], &[0; 8]].concat();
    relay.stdin.as_mut().unwrap().write_all(&open_frame).unwrap();
    let mut reply = [0; 8];
    relay.stdout.as_mut().unwrap().read_exact(&mut reply).unwrap();
    relay.wait().unwrap();
    assert_eq!(reply, [1, 0, 0, 0, 0, 0, 3, 0], "the connection is closed, not ready");
}
