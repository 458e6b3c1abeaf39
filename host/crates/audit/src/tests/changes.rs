//! The effect of changing each key, in both directions.

use super::fixtures::{compare_suites, parse_suite};
use crate::diff::change::Effect::{self, Narrowed, Noted, Widened};

const BASE: &str = r#"
app = { start = ["./serve"] }
surfaces.api.url = "http://127.0.0.1:8080"
surfaces.admin.url = "${ADMIN:-http://127.0.0.1:8081}"
secrets.token = { env = "TOKEN", surfaces = ["admin"] }
mounts.data.source = "data"
variants.listed.image = "agent:1"
variants.unlisted.image = "redis:7"
judge.model = "small"
lanes.plain.http = [{ surface = "api" }]
lanes.secret = { http = [{ surface = "api" }], secrets = ["token"] }
lanes.box.docker = { images = ["redis:7*"], variants = ["listed"] }
scenarios.one = { source = "scenarios/one.ts", lane = "plain" }
scenarios.two = { source = "scenarios/two.ts", lane = "plain" }
"#;

/// Returns the most significant effect of replacing the overlay `from` with `to`.
fn get_effect(from: &str, to: &str) -> Option<Effect> {
    let diff = compare_suites(&parse_suite(&[BASE, from]), &parse_suite(&[BASE, to]));
    assert_eq!(diff.widened, diff.changes.first().is_some_and(|change| change.effect == Widened));
    diff.changes.first().map(|change| change.effect)
}

/// Each line is `key: first | second`. An empty value leaves the key unchanged, and `; ` starts another assignment.
/// `forward` is the expected effect of changing `first` to `second`, and `backward` that of the reverse.
#[track_caller]
fn assert_effects(lines: &str, forward: Option<Effect>, backward: Option<Effect>) {
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (key, values) = line.split_once(':').unwrap();
        let format_overlay = |value: &str| match value.trim() {
            "" => String::new(),
            value => format!("{key} = {}", value.replace("; ", "\n")),
        };
        let (first, second) = values.split_once('|').unwrap();
        let first = format_overlay(first);
        let second = format_overlay(second);
        assert_eq!((get_effect(&first, &second), get_effect(&second, &first)), (forward, backward), "{line}");
    }
}

#[test]
fn more_access_widens_and_less_narrows() {
    let lines = r#"
        roots: ["scenarios/a"] | ["scenarios"]
        roots: | ["."]
        roots: ["."] | ["scenarios/../.."]
        roots: | ["scenarios", "node_modules", "${EXTRA:-scenarios}"]
        lanes.plain.timeout: | "61s"
        lanes.plain.memory: "1MiB" |
        lanes.plain.max_body: | "1GiB"
        lanes.plain.max_output: | "1GiB"
        lanes.plain.app: | ["org"]
        lanes.plain.secrets: | ["token"]
        lanes.plain.browser: | ["api"]
        lanes.plain.inbox: | true
        lanes.plain.judge: | true
        lanes.plain.docker: | {}
        lanes.plain.http: [] |
        lanes.plain.http: [{ surface = "api", methods = ["GET"] }] | [{ surface = "api", methods = ["GET", "PUT"] }]
        lanes.plain.http: [{ surface = "api", paths = ["/a/*"] }] | [{ surface = "api", paths = ["/a/**"] }]
        lanes.plain.http: [{ surface = "api", paths = ["/a/v*"] }] | [{ surface = "api", paths = ["/*/*"] }]
        lanes.plain.http: [{ surface = "api", paths = ["/**"] }] |
        lanes.plain.http: [{ url = "http://127.0.0.1:8080/v1" }] |
        lanes.plain.http: [{ url = "https://a.example" }]; surfaces.out.url = "https://a.example" | [{ surface = "out" }]; surfaces.out.url = "https://a.example"
        lanes.box.docker.images: | ["redis:*"]
        lanes.box.docker.network: | "private"
        lanes.box.docker.network: "private" | "egress"
        lanes.box.docker.pull: | true
        lanes.box.docker.mounts: | ["data"]
        lanes.box.docker.variants: | ["listed", "unlisted"]
        lanes.box.docker.limits.count: | 17
        lanes.box.docker.limits.memory: | "2GiB"
        lanes.box.docker.limits.cpus: | 2.5
        lanes.box.docker.limits.processes: 9 |
        lanes.box.docker.limits.disk: | "8GiB"
        lanes.box.docker.limits.output: | "2GiB"
        lanes.new: | { app = ["org"] }
        lanes.new: | { timeout = "1h" }
        secrets.token.surfaces: | ["admin", "api"]
        secrets.token.urls: ["https://a.example/v1"] | ["https://a.example"]
        secrets.token.urls: | ["http://127.0.0.1:8081"]
        secrets.token.urls: | ["${ELSEWHERE}"]
        secrets.token.in: | ["header", "sign"]
        secrets.token.reveal_to: ["redis:7"] | ["redis:*"]
        secrets.new: | { file = "key" }
        mounts.data.mode: | "copy"
        mounts.new.source: | "/srv"
        variants.listed.env: | { A = "b" }
        variants.listed.secrets: | { KEY = "token" }
        variants.listed.mounts: | { "/data" = "data" }
        variants.unlisted.params: | { key = "${CLOUD_KEY}" }
        variants.unlisted.description: | "${CLOUD_KEY}"
        surfaces.new.url: | "http://127.0.0.1:9"
        surfaces.api.health_command: | ["true"]
        surfaces.api.client_cert: | "client.pem"
        app.adapter: | ["./adapter"]
        app.stop: | ["./stop"]
        surfaces.api.health: "/healthz" |
        app.stack: "shop" |
        app.start_timeout: | "1h"
        app.health_timeout: | "1h"
        app.adapter_timeout: | "1h"
        gate.files: ["a.log", "b.log"] | ["a.log"]
        gate.containers: ["web"] |
        gate.compose: { project = "p" } | { project = "p", services = ["web"] }
        gate.compose: { project = "p", services = ["web"] } |
        gate.patterns: ["stalled"] |
        gate.allow: | [{ pattern = "down", reason = "r" }]
        gate.allow: [{ pattern = "down", reason = "r", during = ["one"] }] | [{ pattern = "down", reason = "r" }]
        gate.allow: [{ pattern = "down", reason = "r", during = ["one"] }] | [{ pattern = "down", reason = "r", during = ["one", "two"] }]
        gate.allow: [{ pattern = "down", reason = "r", required = true }] | [{ pattern = "down", reason = "r" }]
        gate.level: "error" |
        gate.settle: | "0s"
        gate.quiet: | true
        gate.off: | "no log"
        judge.key: | "token"
        judge.max_calls: | 31
        judge.max_tokens: | 9999
        judge.timeout: | "1h"
        browser.executable: | "./chrome"
        inbox.listen: | "0.0.0.0:0"
        inbox.host: | "runner"
        scenarios.one.build: | ["cc"]
        scenarios.one.timeout: "5s" |
        scenarios.one.lane: | "secret"
        scenarios.one.lane: "less"; lanes.less = { timeout = "1s" } | "plain"; lanes.less = { timeout = "1s" }
    "#;
    assert_effects(lines, Some(Widened), Some(Narrowed));
}

#[test]
fn another_destination_or_command_widens_both_ways() {
    let lines = r#"
        surfaces.api.url: | "http://localhost:8080"
        surfaces.api.url: | "http://127.0.0.1:8080/v1"
        surfaces.admin.url: | "${OTHER:-http://127.0.0.1:8081}"
        surfaces.admin.url: | "${ADMIN:-http://127.0.0.1:8082}"
        surfaces.admin.url: | "${ADMIN}"
        surfaces.admin.url: | "http://127.0.0.1:8081"
        surfaces.new.url_command: ["port", "a"]; app.stack = "s" | ["port", "b"]; app.stack = "s"
        surfaces.api.proxy: | "http://proxy.example"
        surfaces.api.proxy: "http://a:1@proxy.example" | "http://a:2@proxy.example"
        surfaces.api.ca: | "ca.pem"
        surfaces.api.client_key: "a"; surfaces.api.client_cert = "c" | "b"; surfaces.api.client_cert = "c"
        lanes.plain.http: [{ surface = "admin" }] | [{ url = "http://127.0.0.1:8081" }]
        lanes.plain.browser: ["admin"] | ["api"]
        secrets.token.env: | "CLOUD_KEY"
        secrets.token.surfaces: | ["${WHICH:-admin}"]
        mounts.data.source: | "${DATA:-data}"
        variants.listed.image: | "agent:2"
        variants.listed.secrets: { KEY = "${A}" } | { KEY = "${B}" }
        variants.unlisted.params: { a = { b = ["${A}"] } } | { a = { b = ["${B}"] } }
        app.start: | ["./serve", "--debug"]
        app.start: ["a b"] | ["a", "b"]
        app.start: ["${A:-x}", "x"] | ["x", "${A:-x}"]
        app.start: ["$${A}"] | ["${A}"]
        app.cwd: | "elsewhere"
        gate.files: ["a.log"] | ["b.log"]
        gate.files: | ["${LOG}"]
        gate.patterns: | ["${CLOUD_KEY}"]
        gate.containers: | ["${CLOUD_KEY}"]
        gate.allow: [{ pattern = "down", reason = "r" }] | [{ pattern = "down", reason = "r", during = ["${CLOUD_KEY}"] }]
        app.stack: | "${CLOUD_KEY}"
        surfaces.api.health: "/healthz" | "/unlogged"
        gate.command: | ["tail", "log"]
        gate.settle: | "${SETTLE:-250ms}"
        gate.settle: "${A}" | "${B}"
        inbox.listen: "${A}" | "${B}"
        judge.endpoint: | "https://models.example"
        judge.backend: | "openai"
        judge.proxy: | "http://proxy.example"
        judge.proxy: "http://a:1@proxy.example" | "http://a:2@proxy.example"
        judge.ca: | "ca.pem"
        lanes.plain.http: [{ url = "https://a.example" }] | [{ url = "https://a.example", proxy = "http://proxy.example" }]
        lanes.plain.http: [{ url = "https://a.example", proxy = "http://a.example" }] | [{ url = "https://a.example", proxy = "http://b.example" }]
        lanes.plain.http: [{ url = "https://a.example" }] | [{ url = "https://a.example", ca = "ca.pem" }]
    "#;
    assert_effects(lines, Some(Widened), Some(Widened));
}

#[test]
fn equivalent_value_is_not_a_change() {
    let lines = r#"
        roots: | ["./node_modules/", "scenarios", "scenarios/sub"]
        surfaces.api.url: | "HTTP://127.0.0.1:8080/"
        lanes.plain.timeout: | "1m"
        lanes.plain.description: | "What a tenant can do"
        lanes.plain.app: ["a", "b"] | ["b", "a", "b"]
        lanes.plain.http: | [{ url = "http://127.0.0.1:8080" }]
        lanes.plain.http: | [{ surface = "api", methods = ["GET"] }, { surface = "api" }]
        lanes.plain.http: [{ surface = "api", methods = ["GET", "put"] }] | [{ surface = "api", methods = ["PUT"] }, { surface = "api", methods = ["get"] }]
        lanes.plain.http: [{ surface = "api", paths = ["/v1/**"] }] | [{ url = "http://127.0.0.1:8080/v1" }]
        lanes.box.docker.images: | ["docker.io/library/redis:7*", "redis:7.2"]
        secrets.token.urls: ["http://127.0.0.1:8080"] | []; secrets.token.surfaces = ["api", "admin"]
        gate.files: ["a.log", "${B}"] | ["${B}", "./a.log"]
        lanes.plain.http: [{ url = "https://a.example", ca = "ca.pem" }, { surface = "api" }] | [{ surface = "api" }, { url = "https://a.example", ca = "./ca.pem" }]
        gate.off: "no log" | "no log yet"
        gate.allow: [{ pattern = "down", reason = "r" }] | [{ pattern = "down", reason = "why" }]
        scenarios.one.timeout: | "60s"
    "#;
    assert_effects(lines, None, None);
}

#[test]
fn change_without_a_grant_is_noted() {
    let lines = r#"
        scenarios.new: | { source = "scenarios/new.ts", lane = "plain" }
        scenarios.new: | { source = "scenarios/new.ts", lane = "box" }
        scenarios.one.excluded: | "flaky"
        scenarios.one.gaps: | { listed = "unsupported" }
        scenarios.one.source: | "scenarios/two.ts"
        scenarios.one.fixtures: | "scenarios/data"
        scenarios.one.params: | { size = 2 }
        lanes.plain.skip_if_missing: | true
        variants.unlisted.image: | "redis:8"
        scenarios.one.surfaces: | []
        judge.model: | "large"
        judge.temperature: | 0.5
    "#;
    assert_effects(lines, Some(Noted), Some(Noted));
}

#[test]
fn new_row_on_a_sensitive_lane_widens() {
    let sensitive_grants = [
        r#"lanes.box.secrets = ["token"]"#,
        r#"lanes.box.docker.network = "egress""#,
        r#"lanes.box.docker.mounts = ["data"]"#,
        r#"variants.listed.secrets = { KEY = "token" }"#,
        r#"variants.listed.mounts = { "/data" = "data" }"#,
        "lanes.box.browser = [\"api\"]\nsurfaces.api.client_cert = \"client.pem\"",
    ];
    for grant in sensitive_grants {
        let with_row = format!("{grant}\nscenarios.new = {{ source = \"scenarios/new.ts\", lane = \"box\" }}");
        assert_eq!(
            (get_effect(grant, &with_row), get_effect(&with_row, grant)),
            (Some(Widened), Some(Noted)),
            "{grant}"
        );
    }
    assert_eq!(
        get_effect("", r#"scenarios.new = { source = "a.wasm", lane = "plain", build = ["cc"] }"#),
        Some(Widened)
    );
}

#[test]
fn removing_an_exclusion_on_a_sensitive_lane_widens() {
    let running = r#"scenarios.one.lane = "secret""#;
    let excluded = format!("{running}\nscenarios.one.excluded = \"unreviewed\"");
    assert_eq!((get_effect(&excluded, running), get_effect(running, &excluded)), (Some(Widened), Some(Noted)));
}

#[test]
fn a_bound_variable_that_stops_being_a_secret_widens() {
    let bound = r#"app.stack = "${KEY}""#;
    assert_eq!(get_effect(&format!("{bound}\nsecrets.key.env = \"KEY\""), bound), Some(Widened));
}

#[test]
fn reachable_origin_that_loses_its_lock_or_marker_widens() {
    const URL: &str = "http://127.0.0.1:9";
    let surface = format!("surfaces.shop = {{ url = {URL:?}, health = \"/healthz\" }}\n");
    let by_name = "lanes.plain.http = [{ surface = \"shop\" }]\n";
    let by_url = format!("lanes.plain.http = [{{ url = {URL:?} }}]\n");
    let old = surface.clone() + by_name;
    assert_eq!(get_effect(&(surface.clone() + &by_url), &by_url), Some(Widened));
    assert_eq!(get_effect(&old, &(surface + &by_url)), Some(Widened));
    assert_eq!(
        get_effect(&old, &format!("{old}scenarios.one.surfaces = []\nscenarios.two.surfaces = []")),
        Some(Widened)
    );
    assert_eq!(get_effect(&old, &format!("{old}scenarios.one.surfaces = []")), Some(Noted));
    assert_eq!(get_effect(&old, "lanes.plain.http = []"), Some(Narrowed));
}

#[test]
fn renaming_a_lane_or_a_surface_does_not_widen() {
    for (old, new) in [("plain", "tenant"), ("api", "shop"), ("admin", "console")] {
        let diff = compare_suites(&parse_suite(&[BASE]), &parse_suite(&[&BASE.replace(old, new)]));
        assert!(
            !diff.widened && diff.changes.iter().any(|change| change.note.contains("no more than")),
            "{:?}",
            diff.changes
        );
    }
}

#[test]
fn changed_surface_url_is_one_change() {
    let changes =
        compare_suites(&parse_suite(&[BASE]), &parse_suite(&[BASE, r#"surfaces.api.url = "http://127.0.0.1:9""#]))
            .changes;
    assert_eq!(changes.iter().map(|change| change.key.as_str()).collect::<Vec<_>>(), ["surfaces.api.url"]);
}

#[test]
fn one_wider_rule_is_found_among_thousands() {
    let parse_lane = |numbers: &mut dyn Iterator<Item = usize>| {
        let format_rule = |number| format!(r#"{{ surface = "api", methods = ["GET"], paths = ["/*/r{number}/**"] }}"#);
        parse_suite(&[
            BASE,
            &format!("lanes.plain.http = [{}]", numbers.map(format_rule).collect::<Vec<_>>().join(",")),
        ])
    };
    let changes = compare_suites(&parse_lane(&mut (0..3000)), &parse_lane(&mut (0..=3000).rev())).changes;
    assert_eq!(changes.iter().map(|change| change.key.as_str()).collect::<Vec<_>>(), ["lanes.plain.http[0]"]);
}
