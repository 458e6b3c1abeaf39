//! What only Vitest's `expect` and `vi` offer, and the mistakes that must never be green.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::{create_suite, list_case_results};
use crate::support::{MockResponse, Project, Server};

#[test]
fn each_test_has_the_verdict_that_its_file_names() {
    let output = create_suite("vitest").run_suite(&[]).assert_exit_code(1);
    let passing = list_case_results(&output, "suite > tests/vitest/passing.test.ts > ");
    assert_eq!(passing.len(), include_str!("vitest/passing.test.ts").matches("\ntest(").count(), "{}", output.stdout);
    for (name, has_passed) in passing {
        assert!(has_passed, "{}", output.get_tap_point(name));
    }
    let prefix = "suite > tests/vitest/failing.test.ts > ";
    let failing = list_case_results(&output, prefix);
    assert_eq!(failing.len(), include_str!("vitest/failing.test.ts").matches("\ntest(").count(), "{}", output.stdout);
    for (name, has_passed) in failing {
        let point = output.get_tap_point(name);
        let details = point.split_once('\n').unwrap_or_default().1;
        assert!(!has_passed && details.contains(&name[prefix.len()..]), "{point}");
        assert!(details.contains("tests/vitest/failing.test.ts"), "no position in:\n{point}");
    }
}

#[test]
fn polling_discards_the_unread_5xx_of_a_retried_attempt_only() {
    let request_count = AtomicUsize::new(0);
    let server = Server::start(move |request| match request.target.as_str() {
        "/recovering" if request_count.fetch_add(1, Ordering::SeqCst) % 3 == 2 => MockResponse::new(200, "ready"),
        _ => MockResponse::new(503, "starting"),
    });
    let project = Project::new(&server.format_registry());
    let source = r#"
        import { expect, test, vi } from "vitest";
        const getText = async (path) => (await fetch(process.env.BASE_URL + path)).text();
        const options = { interval: 1, timeout: 30_000 };
        test("poll", () => expect.poll(() => getText("/recovering"), options).toBe("ready"), 60_000);
        test("waitFor", () => vi.waitFor(async () => expect(await getText("/recovering")).toBe("ready"), options), 60_000);
        test("last attempt", () => expect.poll(() => getText("/down"), options).toBe("starting"), 60_000);
        test("concurrent request", async () => {
            await Promise.all([expect.poll(() => getText("/recovering"), options).toBe("ready"), getText("/down")]);
        }, 60_000);
    "#;
    project.write_file("scenarios/polling.test.js", source).append_to_registry(
        "[scenarios.polling]\nsource = 'scenarios/polling.test.js'\nlane = 'runtime'\nenv = { BASE_URL = { surface = 'api' } }",
    );
    project
        .run_suite(&[])
        .assert_case_passed("polling > poll")
        .assert_case_passed("polling > waitFor")
        .assert_case_failed("polling > last attempt", "/down returned 503")
        .assert_case_failed("polling > concurrent request", "/down returned 503");
}
