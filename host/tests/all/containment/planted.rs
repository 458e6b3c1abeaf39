//! No output contains a known secret, whatever the run's outcome.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::json;

use crate::support::{CommandOutput, MockResponse, Project, Server};

/// Each of its words is searched for, so that a value which was truncated or escaped is found too.
const SECRET: &str = "Plantedalpha/+\"é <Plantedbravo>&Plantedcharlie";
const OTHER_CREDENTIALS: [&str; 6] =
    ["Plantedbearer", "Plantedcookie", "Plantedpassword", "Plantedfirstline", "Plantedsecondline", "Plantedproxy"];

const ADAPTER: &str = r#"#!/usr/bin/env python3
import json, os, sys
key = "Planted" + "firstline\n" + "Planted" + "secondline\n"
for line in sys.stdin:
    call = json.loads(line)
    reply = {"result": {"capabilities": ["key", "broken"]} if call["method"] == "describe" else None}
    print("the token is", os.environ["TOKEN"], file=sys.stderr, flush=True)
    if call["params"].get("capability") == "key":
        print(json.dumps({"jsonrpc": "2.0", "method": "mask", "params": {"values": [key]}}))
        reply = {"result": {"key": key, "token": os.environ["TOKEN"]}}
    if call["params"].get("capability") == "broken":
        reply = {"error": {"code": 1, "message": "refused " + os.environ["TOKEN"]}}
    print(json.dumps({"jsonrpc": "2.0", "id": call["id"], **reply}), flush=True)
"#;

/// Obtains every credential from the application, and writes each to every output.
const LEAKING_SCENARIO: &str = "const api = http.surface('api'), token = context.secret('token');
    const made = app.call('key'), bearer = 'Planted' + 'bearer', password = 'Planted' + 'password';
    api.get('/', { headers: { authorization: `Bearer ${bearer}` } });
    api.get('/', { auth: { user: 'ann', password } });
    const echo = api.post('/', { auth: { user: 'ann', password: token }, json: { token } });
    const all = JSON.stringify([echo.text(), echo.headers, made, bearer, password, context.param('bound'), context.fixture('copy.txt')]);
    log.warn(all); console.log(all); console.error(all); context.writeOut('all.txt', all);
    step(all, () => check.ok(true, all));";

fn list_encodings(value: &str) -> Vec<String> {
    let shifted = ["", "a", "ab"].map(|before| BASE64_STANDARD.encode(format!("{before}{value}!")));
    let others = [
        value.into(),
        json!(value).to_string(),
        json!(value).to_string().replace('é', "\\u00e9").replace('/', "\\/").replace('<', "\\u003c"),
        value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;"),
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        BASE64_URL_SAFE_NO_PAD.encode(value),
        hex::encode(value),
    ];
    [&shifted[..], &others].concat()
}

fn create_project(logs_fatally: bool) -> (Project, Server) {
    let project = Project::empty();
    let log = project.write_file("../app.log", "").resolve_path("../app.log");
    let api = Server::start(move |request| {
        let all = list_encodings(SECRET).join(" ");
        let line = format!("{} {all} {}\n", if logs_fatally { "FATAL" } else { "INFO" }, request.get_body_text());
        OpenOptions::new().append(true).open(&log).unwrap().write_all(line.as_bytes()).unwrap();
        match request.target.as_str() {
            "/stall" => MockResponse::raw(|stream| drop(std::io::copy(stream, &mut std::io::sink()))),
            "/garbage" => MockResponse::raw(move |stream| stream.write_all(all.as_bytes()).unwrap()),
            "/away" => MockResponse::redirect(302, &format!("other-scheme:{}", list_encodings(SECRET)[7])),
            // Long enough for every excerpt to be truncated.
            _ => MockResponse::new(200, format!("{:?} {}", request.headers, all.repeat(40)))
                .with_header("x-echo", &list_encodings(SECRET)[7])
                .with_header("set-cookie", "session=Plantedcookie"),
        }
    });
    let registry = format!(
        r#"app.adapter = ["./adapter"]
        surfaces.api.url = "{url}"
        surfaces.unused = {{ url = "{url}", proxy = "http://ann:${{PROXY_PASSWORD:-none}}@127.0.0.1:{port}" }}
        gate = {{ files = ["../app.log"], settle = "0s" }}
        secrets.token = {{ env = "TOKEN", surfaces = ["api"], in = ["header", "json"] }}
        variants.bound.params.bound = "${{TOKEN}}"
        lanes.runtime = {{ http = [{{ surface = "api" }}], secrets = ["token"], app = ["key", "broken"] }}"#,
        url = api.url,
        port = api.port,
    );
    project
        .write_file("registry.toml", registry)
        .write_executable("adapter", ADAPTER)
        .write_file("scenarios/data/copy.txt", SECRET);
    (project, api)
}

fn add_leaking_scenario(project: &Project, id: &str, final_statement: &str) {
    project.add_scenario(id, "runtime", &format!("{LEAKING_SCENARIO}\n{final_statement}"));
    project.append_to_registry("fixtures = \"scenarios/data\"\napplies_to = [\"bound\"]");
}

#[track_caller]
fn assert_no_credential(location: &str, text: &str) {
    let encoded =
        |value: &str| list_encodings(value).into_iter().filter(|item| !item.contains("Planted")).collect::<Vec<_>>();
    let encoded_fragments =
        OTHER_CREDENTIALS.into_iter().chain([SECRET]).flat_map(encoded).map(|item| item[4..16].to_owned());
    for needle in encoded_fragments
        .chain(["alpha", "bravo", "charlie"].map(|word| format!("Planted{word}")))
        .chain(OTHER_CREDENTIALS.map(Into::into))
    {
        if let Some(offset) = text.find(&needle) {
            let around = text.floor_char_boundary(offset.saturating_sub(200))..text.floor_char_boundary(offset + 100);
            panic!("{location} holds {needle}:\n{}", &text[around]);
        }
    }
}

/// Returns the number of files that were searched.
fn assert_no_credential_in_tree(path: &Path) -> usize {
    assert_no_credential("a file's name", &path.to_string_lossy());
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| assert_no_credential_in_tree(&entry.unwrap().path())).sum();
    }
    assert_no_credential(&path.to_string_lossy(), &String::from_utf8_lossy(&fs::read(path).unwrap()));
    1
}

/// Runs once for each format, and searches all output.
fn run_and_assert_no_leak(project: &Project, exit: i32, formats: &[&str]) -> CommandOutput {
    let summary = project.resolve_path("../summary.md").display().to_string();
    let environment = [
        ("TOKEN", SECRET),
        ("PROXY_PASSWORD", "Plantedproxy"),
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_STEP_SUMMARY", &summary),
    ];
    let runs = formats.iter().map(|format| {
        let output = project.run_suite_with_env(&["--format", format], &environment).assert_exit_code(exit);
        assert_no_credential(format, &output.get_combined_output());
        assert!(
            assert_no_credential_in_tree(&output.report_directory) >= 7
                && assert_no_credential_in_tree(summary.as_ref()) == 1
        );
        assert!(
            output.read_report_file("events.jsonl").contains("[secret:token]")
                && output.read_report_file("events.jsonl").contains("[masked]")
        );
        output
    });
    let last = runs.collect::<Vec<_>>().pop().unwrap();
    for command in
        [&["audit"][..], &["audit", "--format", "json"], &["audit", "--run", "../report"], &["report", "../report"]]
    {
        assert_no_credential(
            command[0],
            &project
                .wait_for_output(project.build_command(command).envs(environment).spawn().unwrap())
                .get_combined_output(),
        );
    }
    last
}

#[test]
fn passing_run_leaks_no_credential() {
    let (project, api) = create_project(false);
    add_leaking_scenario(&project, "passes", "");
    add_leaking_scenario(&project, "skips", "context.skip(all);");
    run_and_assert_no_leak(&project, 0, &["tap"]).assert_case_passed("bound/passes");
    let sent = json!({ "token": SECRET }).to_string();
    assert!(api.list_received_requests().iter().any(|request| request.get_body_text() == sent));
}

#[test]
fn failing_run_leaks_no_credential() {
    let (project, _api) = create_project(true);
    let cases = [
        ("status", "check.status(echo, 201);", "201"),
        ("values", "check.equal({ all, bearer }, { all: '', bearer: 1 }); check.matches(all, '^$');", "$.bearer"),
        ("lines", "check.equal(made.key + password, 'other\\nlines');", "-other"),
        ("schema", "check.schema({ [bearer]: password }, { additionalProperties: { type: 'null' } });", "not valid"),
        ("throws", "throw new Error(made.key + all);", "[masked]"),
        ("not-json", "echo.json();", "JSON"),
        ("adapter", "app.call('broken');", "refused [secret:token]"),
        ("garbage", "api.get('/garbage');", "/garbage"),
        ("denied", "api.get('/away');", "denied"),
        ("file-name", "context.writeOut(bearer, ''); check.fileExists(password);", "exists"),
    ];
    cases.iter().for_each(|(id, final_statement, _)| add_leaking_scenario(&project, id, final_statement));
    let output = run_and_assert_no_leak(&project, 1, &["json", "terminal", "tap"]);
    assert!(
        output.read_events("gate-line").iter().any(|line| line["text"].as_str().unwrap().contains("[secret:token]"))
    );
    cases.iter().fold(output, |output, (id, _, cause)| output.assert_case_failed(&format!("bound/{id}"), cause));
}

#[test]
fn timed_out_run_leaks_no_credential() {
    let (project, _api) = create_project(false);
    let cases = [
        ("loops", "for (;;);"),
        ("stalls", "api.get('/stall', { headers: { authorization: `Bearer ${token}` } });"),
        ("polls", "check.eventually(() => check.equal(all, ''), { timeout: 600000, interval: 1000 });"),
    ];
    for (id, final_statement) in cases {
        add_leaking_scenario(&project, id, final_statement);
        project.append_to_registry("timeout = \"8s\"");
    }
    cases.iter().fold(run_and_assert_no_leak(&project, 1, &["tap"]), |output, (id, _)| {
        output.assert_case_failed(&format!("bound/{id}"), "timed out")
    });
}
