//! Byte-order marks, line endings, encodings, unusual paths, and the notations of durations and sizes.

use std::io::Write;
use std::time::Duration;

use tapgate_config::{Interval, Size};

use super::{PASSING_SCENARIO, REGISTRY};
use crate::support::{CommandOutput, MockResponse, Project, Server};

/// Adds a byte-order mark and converts LF to CRLF, as an editor on Windows does.
fn encode_for_windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

#[test]
fn files_with_a_bom_crlf_and_unicode_paths_are_accepted() {
    let server = Server::start_echo();
    let project = Project::empty();
    let row = "secrets = ['key']\n[scenarios.'café']\nsource = 'scenarios/mon café'\nlane = 'runtime'\n";
    project.write_file("ma suite/registry.toml", encode_for_windows(&(server.format_registry() + row)));
    project.write_file("über lay.toml", encode_for_windows("[secrets.key]\nfile = 'clé.txt'\nsurfaces = ['api']\n"));
    project
        .write_file("ma suite/clé.txt", encode_for_windows("hunter2hunter2\n"))
        .write_file("ma suite/scenarios/mon café/é x.json", encode_for_windows("[1,\n2]"));
    let script = "import { check, context, http } from 'tapgate';\nexport default () => {\n\
        http.surface('api').get('/', { headers: { key: context.secret('key') } });\n\
        check.jsonEqual(context.fixture('é x.json'), '[1,2]');\ncheck.ok(false);\n};\n";
    project.write_file("ma suite/scenarios/mon café/scenario.ts", encode_for_windows(script));
    let output = project.run_suite(&["--registry", "ma suite/registry.toml", "--overlay", "über lay.toml"]);
    assert_eq!(output.assert_case_failed("café", "scenarios/mon café/scenario.ts:5").read_events("failure").len(), 1);
    assert_eq!(server.list_received_requests()[0].get_header("key"), Some("hunter2hunter2"));
}

#[test]
fn a_script_in_the_registry_has_no_carriage_returns() {
    let app =
        "[app]\nstart = ['true']\nstop = ['sh', '-c', \"\"\"\ntouch stopped\nexit 0\n\"\"\"]\n[gate]\noff = 'no log'\n";
    let project = Project::new(&encode_for_windows(&format!("{app}{REGISTRY}")));
    project.write_file("scenarios/s.ts", PASSING_SCENARIO).run_suite(&[]).assert_exit_code(0);
    assert!(project.resolve_path("stopped").exists());
}

#[test]
fn secret_file_is_normalized() {
    let server = Server::start_echo();
    let files = ["first line\nsecond line", &encode_for_windows("first line\nsecond line \n\n")];
    let project = Project::new(&server.format_registry());
    project.append_to_registry("secrets = ['key']\n[secrets.key]\nfile = 'key'\nsurfaces = ['api']\nin = ['json']");
    project.add_scenario(
        "s",
        "runtime",
        "check.status(http.surface('api').post('/', { json: context.secret('key') }), 200);",
    );
    for file in files {
        project.write_file("key", file).run_suite(&[]).assert_exit_code(0);
        assert_eq!(server.list_received_requests().last().unwrap().get_body_text(), r#""first line\nsecond line""#);
    }
}

#[test]
fn invalid_utf8_is_rejected_with_its_line_number() {
    let utf16: Vec<u8> = "\u{feff}correct-horse".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let project = Project::new("secrets.key.file = 'key'");
    project
        .write_file("key", utf16)
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("the secret `key`: key: line 1 is not UTF-8");
    project
        .write_file("registry.toml", b"\n# caf\xe9")
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("error[registry-unreadable]: cannot read registry.toml: line 2 is not UTF-8");
}

#[test]
fn a_log_and_reports_may_have_any_path() {
    let project = Project::empty();
    let log = project.write_file("l'été #1/mon journal é.log", "").resolve_path("l'été #1/mon journal é.log");
    let server = Server::start(move |_| {
        std::fs::File::options().append(true).open(&log).unwrap().write_all(b"FATAL spilt\r\n").unwrap();
        MockResponse::new(200, "")
    });
    project.write_file(
        "registry.toml",
        server.format_registry().replace("off = \"no log\"", "files = [\"l'été #1/mon journal é.log\"]"),
    );
    project.add_scenario(
        "s",
        "runtime",
        "check.status(http.surface('api').get('/'), 200); context.writeOut('é 1.txt', 'x');",
    );
    let process_output = project.build_command(&["run", "--report-dir", "mes rapports é"]).output().unwrap();
    let output = CommandOutput::new(process_output, project.resolve_path("mes rapports é"))
        .assert_exit_code(1)
        .assert_case_passed("s")
        .assert_output_contains("line: \"FATAL spilt\"");
    assert_eq!(output.read_events("gate-line")[0]["source"], "l'été #1/mon journal é.log");
    assert_eq!(output.read_report_file("cases/s/out/é 1.txt"), "x");
    project.run_tapgate(&["report", "mes rapports é"]).assert_exit_code(1);
}

#[test]
fn durations_and_sizes_accept_common_notations() {
    for text in ["90s", "90S", "90 s", " 90 seconds ", "1m30s", "1m 30s", "1M30S", "1.5m", "1.5 Minutes", "90000ms"] {
        assert_eq!(text.parse(), Ok(Interval(Duration::from_secs(90))), "{text}");
    }
    for text in ["256MiB", "256 MiB", "256mib", "256Mi", "0.25GiB", "262144 KiB", "268435456B"] {
        assert_eq!(text.parse(), Ok(Size(256 << 20)), "{text}");
    }
    for text in ["256MB", "256 mb", "256M", "256000kB"] {
        assert_eq!(text.parse(), Ok(Size(256_000_000)), "{text}");
    }
}

#[test]
fn fixture_is_normalized_and_invalid_utf8_is_rejected() {
    let project = Project::new("[lanes.l]");
    project
        .add_scenario("s", "l", r"check.equal(context.fixture('f'), 'a\nb\n');")
        .append_to_registry("fixtures = 'scenarios'");
    project.write_file("scenarios/f", encode_for_windows("a\nb\n")).run_suite(&[]).assert_exit_code(0);
    project.write_file("scenarios/f", b"caf\xe9").run_suite(&[]).assert_case_failed("s", "line 1 is not UTF-8");
    project
        .write_file("scenarios/s.ts", b"\n// caf\xe9")
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("scenarios/s.ts: line 2 is not UTF-8");
}
