//! Loading a registry: errors, overlays and bindings.

mod file_formats;
mod guest_keys;

use serde_json::Value;
use tapgate_config::{Environment, Suite};

use crate::support::Project;

const REGISTRY: &str = "[lanes.l]\n[scenarios.s]\nsource = 'scenarios/s.ts'\nlane = 'l'\n";
const PASSING_SCENARIO: &str = "import { check } from 'tapgate'; export default () => check.ok(true);";

#[test]
fn registry_error_gives_its_code_position_and_remedy() {
    let cases = [
        ("[lanes.a]\ntimeuot = '1s'", "registry-unknown-key", ":2:1:", "did you mean `timeout`?"),
        (
            "[lanes.a]\nhttp = [\n  { url = 'http://a', method = ['GET'] },\n]",
            "registry-unknown-key",
            ":3:23:",
            "did you mean `methods`?",
        ),
        ("[lane.a]", "registry-unknown-key", ":1:2:", "did you mean `lanes`?"),
        ("[lanes.a]\nsource = 'x'", "registry-unknown-key", ":2:1:", "use one of: description"),
        ("[lanes.a]\nroots = ['x']", "registry-unknown-key", ":2:1:", "`roots` belongs above the first table"),
        (&format!("{REGISTRY}http = []"), "registry-unknown-key", ":5:1:", "`http` belongs in lanes.NAME;"),
        ("[lanes.a]\npaths = ['/']", "registry-unknown-key", ":2:1:", "`paths` belongs in lanes.NAME.http;"),
        ("[lanes.a]\ndocker.cpus = 1", "registry-unknown-key", ":2:8:", "`cpus` belongs in lanes.NAME.docker.limits;"),
        ("[lanes.a\n", "registry-syntax", ":1:9:", "TOML syntax"),
        ("[lanes.a]\n[lanes.a]", "registry-syntax", ":2:8:", "duplicate key"),
        ("version = 2", "registry-unsupported-version", ":1:1:", "upgrade tapgate"),
        ("[lanes.a]\ndocker = []", "registry-invalid-type", ":2:1:", "expected a table"),
        ("[lanes.a]\ntimeout = 60", "registry-invalid-type", ":2:1:", "like \"90s\""),
        ("[lanes.a]\ntimeout = '1m30'", "registry-invalid-value", ":2:1:", "lacks a unit"),
        ("[lanes.a]\ntimeout = '1:30'", "registry-invalid-value", ":2:1:", "not a duration"),
        ("[lanes.a]\ntimeout = '400d'", "registry-invalid-value", ":2:1:", "limit of a year"),
        ("[lanes.a]\nmemory = '256'", "registry-invalid-value", ":2:1:", "lacks a unit"),
        ("[lanes.a]\nmemory = '1,5 GB'", "registry-invalid-value", ":2:1:", "not a size"),
        ("\u{feff}[lanes.a]\r\n\r\ntimeuot = '1s'\r\n", "registry-unknown-key", ":3:1:", "did you mean `timeout`?"),
        ("\u{feff}[lanes.a]\r\n\r\ntimeout = 1s\r\n", "registry-syntax", ":3:11:", "TOML syntax"),
        (
            "gate.off = 'x'\n[surfaces.a]\nurl = 'http://a'\nproxy = 'socks5://b'",
            "invalid-base-url",
            ":4:1:",
            "not an HTTP URL",
        ),
        ("[app]\nadapter = './adapter'", "registry-invalid-type", ":2:1:", "put it in brackets"),
        ("[lanes.a]\nhttp = [{ surface = 'api' }]", "registry-unknown-name", ":2:11:", "there is no surface `api`"),
        ("[lanes.a]\nhttp = [{}]", "registry-missing-key", ":2:9:", "either `surface` or `url`"),
        ("[lanes.a]\nhttp = [{ url = 'example.org' }]", "invalid-base-url", ":2:11:", "write it like"),
        ("[lanes.a]\nhttp = [{ url = 'https://*.example.org' }]", "invalid-base-url", ":2:11:", "wildcard"),
        ("[lanes.a]\nhttp = [{ url = 'http://a', paths = ['x'] }]", "invalid-path-pattern", ":2:38:", "write \"/x\""),
        (
            "[lanes.a]\nhttp = [{ url = 'http://a', paths = ['/x**'] }]",
            "invalid-path-pattern",
            ":2:38:",
            "whole segment",
        ),
        (
            "[lanes.a]\nhttp = [{ url = 'http://a', methods = [] }]",
            "registry-invalid-value",
            ":2:29:",
            "allows nothing",
        ),
        ("[lanes.a]\nhttp = [{ url = '${URL}' }]", "registry-invalid-binding", ":2:11:", "do not bind"),
        ("[surfaces.api]\nurl = 'http://a'", "registry-no-log-source", ":1:2:", "needs a log"),
        ("[surfaces.api]\nurl = '${NO_SUCH_URL}'", "registry-unset-variable", ":2:1:", "NO_SUCH_URL is not set"),
        ("[gate]\npatterns = [\"a\\(\"]", "registry-syntax", ":2:", "use single quotes"),
        ("[gate]\nfiles = ['var/*.log']", "registry-invalid-value", ":2:10:", "wildcards are not expanded"),
        ("[gate]\npatterns = ['(']", "registry-invalid-gate-pattern", ":2:13:", "unclosed group"),
        ("[gate]\nallow = [{ pattern = 'x' }]", "registry-missing-key", ":2:10:", "`reason` is missing"),
        ("[gate]\npatterns = [\"\\bERROR\\b\"]", "registry-invalid-gate-pattern", ":2:13:", "use single quotes"),
        ("[gate]\npatterns = ['stalled\\n']", "registry-invalid-gate-pattern", ":2:13:", "ends in a CR or a newline"),
        (
            "[[gate.allow]]\npattern = 'FATAL | app:30 down'\nreason = 'r'",
            "registry-invalid-gate-pattern",
            ":2:1:",
            r"write 'FATAL \| app:30 down'",
        ),
        (
            "[[gate.allow]]\npattern = '[broker]'\nreason = 'r'",
            "registry-invalid-gate-pattern",
            ":2:1:",
            r"write '\[broker\]'",
        ),
        ("[[gate.allow]]\npattern = '.*'\nreason = 'r'", "registry-invalid-gate-pattern", ":2:1:", "nearly every line"),
        (
            "[[gate.allow]]\npattern = '\\b'\nreason = 'r'",
            "registry-invalid-gate-pattern",
            ":2:1:",
            "nearly every line",
        ),
        ("[[gate.allow]]\npattern = '.+'\nreason = 'r'", "registry-invalid-gate-pattern", ":2:1:", "nearly every line"),
        (
            "[[gate.allow]]\npattern = 'FATAL [shop-worker]'\nreason = 'r'",
            "registry-invalid-gate-pattern",
            ":2:1:",
            "any one of its letters",
        ),
        ("[gate]\noff = 'False'", "registry-invalid-value", ":2:1:", "leave the key out"),
        ("[secrets.k]\nenv = 'K'\nin = ['headers']", "registry-invalid-value", ":3:7:", "did you mean `header`?"),
        ("[scenarios.'a/b']\nsource = 'x'", "registry-invalid-name", ":1:12:", "cannot be a name"),
        (&format!("{REGISTRY}timeout = '2m'"), "registry-exceeds-lane", ":5:1:", "at most its lane's"),
        (&format!("{REGISTRY}needs = ['org']"), "registry-exceeds-lane", ":5:10:", "add \"org\" to `app`"),
        (&format!("{REGISTRY}applies_to = []"), "registry-invalid-value", ":5:1:", "has no case"),
        (&format!("{REGISTRY}excluded = ' '"), "registry-invalid-value", ":5:1:", "say why"),
        (&format!("{REGISTRY}fixtures = '..'"), "source-path-outside-roots", ":5:1:", "leads out of `roots`"),
        (&REGISTRY.replace("s.ts", "gone.ts"), "source-path-unreadable", ":3:1:", "cannot read scenarios/gone.ts"),
    ];
    for (registry, code, position, remedy) in cases {
        let project = Project::new(registry);
        project
            .write_file("scenarios/s.ts", PASSING_SCENARIO)
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains(&format!("error[{code}]: registry.toml{position}"))
            .assert_output_contains(remedy);
    }
}

#[test]
fn invalid_registry_replaces_the_report_of_a_passing_run() {
    let project = Project::new(REGISTRY);
    project.write_file("scenarios/s.ts", PASSING_SCENARIO).run_suite(&[]).assert_exit_code(0);
    let output = project.append_to_registry("nonsense").run_suite(&[]).assert_exit_code(2);
    assert!(
        output.read_report_file("run.tap").contains("Bail out!") && !output.report_directory.join("cases/s").exists()
    );
}

#[test]
fn an_overlay_merges_tables_replaces_the_rest_and_is_never_implicit() {
    let project = Project::new(
        "[lanes.l]\ntimeout = '1m30s'\nhttp = [{ url = 'http://a' }, { url = 'http://b' }]\n[variants.v]\nimage = '${IMAGE:-x}:${TAG}$${KEPT}'",
    );
    project
        .add_scenario("s", "l", "check.ok(true);")
        .write_file("registry.local.toml", "[lanes.l]\nhttp = [{ url = 'http://c' }]\nmemory = '100 mb'");
    let read_effective = |args| -> Value {
        serde_json::from_str(
            &project.run_suite_with_env(args, &[("TAG", "1")]).assert_exit_code(0).read_report_file("effective.json"),
        )
        .unwrap()
    };
    assert_eq!(read_effective(&[])["lanes"]["l"]["http"][1]["url"], "http://b");
    let merged = read_effective(&["--overlay", "registry.local.toml"]);
    let rules = merged["lanes"]["l"]["http"].as_array().unwrap();
    assert_eq!((rules.len(), &rules[0]["url"]), (1, &"http://c".into()));
    assert_eq!([&merged["lanes"]["l"]["timeout"], &merged["lanes"]["l"]["memory"]], ["1m 30s", "100MB"]);
    assert_eq!(merged["variants"]["v"]["image"], "x:1${KEPT}");

    project.write_file("bad.toml", "\n[lanes.l]\napps = []");
    project
        .run_suite_with_env(&["--overlay", "bad.toml"], &[("TAG", "1")])
        .assert_exit_code(2)
        .assert_output_contains("error[registry-unknown-key]: bad.toml:3:1");
    project
        .run_suite(&["--overlay", "gone.toml"])
        .assert_exit_code(2)
        .assert_output_contains("error[registry-unreadable]: cannot read gone.toml");
}

#[test]
fn default_registry_is_in_the_nearest_ancestor_directory() {
    let project = Project::new(REGISTRY);
    let child = project
        .write_file("scenarios/s.ts", PASSING_SCENARIO)
        .build_command(&["run"])
        .current_dir(project.resolve_path("scenarios"))
        .spawn();
    project.wait_for_output(child.unwrap()).assert_exit_code(0);
    assert!(project.resolve_path(".tapgate/runs").is_dir());
    Project::empty()
        .run_tapgate(&["run"])
        .assert_exit_code(2)
        .assert_output_contains("error[registry-not-found]")
        .assert_output_contains("tapgate init");
}

#[test]
fn effective_registry_omits_a_bound_credential() {
    let project = Project::new("[lanes.l]\n[variants.v]\nenv = { A = '${DB_PASSWORD}', B = '${DB_URL}' }");
    let environment = [("DB_PASSWORD", "hunter"), ("DB_URL", "postgres://ann:second-hunter@db/shop")];
    let effective = project
        .add_scenario("s", "l", "check.ok(true);")
        .run_suite_with_env(&[], &environment)
        .assert_exit_code(0)
        .read_report_file("effective.json");
    assert!(effective.contains("${DB_URL}") && !effective.contains("hunter"), "{effective}");
}

#[test]
fn effective_registry_expands_only_surface_urls_and_images() {
    let project = Project::new(
        "app.start = ['serve', '--dsn=${CARGO_PKG_NAME}']\nsurfaces.api.url = 'http://${CARGO_PKG_NAME}'\n\
         variants.v = { image = '${CARGO_PKG_NAME}:1', env.A = '${CARGO_PKG_NAME:-a}', params.b = ['${CARGO_PKG_NAME}'] }",
    );
    let effective =
        Suite::load(&project.get_suite_directory(), &[], Environment::Process, tapgate_policy::validate_grants)
            .unwrap()
            .to_effective_json();
    let name = env!("CARGO_PKG_NAME");
    let variant = &effective["variants"]["v"];
    assert_eq!(effective["surfaces"]["api"]["url"], format!("http://{name}"));
    assert_eq!(variant["image"], format!("{name}:1"));
    assert_eq!(effective.to_string().matches("${CARGO_PKG_NAME").count(), 3, "{effective}");
}
