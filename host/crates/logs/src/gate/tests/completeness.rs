//! The conditions that make the gate incomplete.

use super::*;

#[test]
fn a_feed_that_is_not_finished_is_incomplete() {
    let ends: [fn(Feed) -> Option<Feed>; 3] = [
        Some,
        |_| None,
        |feed| {
            feed.finish_incomplete("the daemon went away");
            None
        },
    ];
    for end in ends {
        let fixture = Fixture::new("");
        let _held = end(fixture.gate.create_feed("db"));
        assert_eq!(fixture.build_report().verdict, GateVerdict::Incomplete);
    }
    assert_eq!(Fixture::new("containers = ['db']").build_report().verdict, GateVerdict::Incomplete);
    assert_eq!(Fixture::new("containers = ['db']").write_log("").build_report().verdict, GateVerdict::Clean);
}

#[test]
fn sidecar_does_not_count_as_the_application_log() {
    for table in ["files = ['app.log']", "containers = ['api']\nquiet = true"] {
        let fixture = Fixture::new(table);
        fixture.run.request_count.store(1, Ordering::Relaxed);
        let mut feed = fixture.gate.create_sidecar_feed("redis");
        feed.push_bytes(b"ready\n");
        feed.finish();
        assert_eq!(fixture.build_report().verdict, GateVerdict::Incomplete, "{table}");
    }
}

#[test]
fn neither_a_banner_nor_health_requests_count_as_growth() {
    let get_verdict = |later: &dyn Fn(&str) -> String| {
        let fixture = Fixture::new("containers = ['api']");
        fixture.write_log("listening\n");
        fixture.run.request_count.store(1, Ordering::Relaxed);
        fixture.write_log(later(&fixture.gate.create_marker("api", "/healthz"))).build_report().verdict
    };
    assert_eq!(get_verdict(&|marker| format!("served {marker}\n")), GateVerdict::Incomplete);
    assert_eq!(get_verdict(&|_| "GET /healthz 200\n".into()), GateVerdict::Incomplete);
    assert_eq!(get_verdict(&|_| "GET /healthz 200\n".repeat(2)), GateVerdict::Clean);
    assert_eq!(get_verdict(&|_| format!("GET /healthz {}\n", format_request_id(RUN_ID, 0, 0))), GateVerdict::Clean);
    assert_eq!(get_verdict(&|_| "GET /healthz/deep 200\n".into()), GateVerdict::Clean);
}
