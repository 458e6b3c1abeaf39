//! Allowing, attributing and storing records.

use std::thread;
use std::time::{Duration, Instant};

use tapgate_events::RecordClass;

use super::*;

#[test]
fn all_records_are_counted_and_the_first_are_reported() {
    let fixture = Fixture::new("allow = [{ pattern = 'known', reason = 'it is known' }]");
    let report = fixture.write_log("FATAL known\n".repeat(300)).write_log("FATAL new\n".repeat(200)).build_report();
    assert_eq!((report.fatal_lines, report.allowances[0].hits), (200, 300));
    assert_eq!(fixture.take_lines().iter().filter(|line| line.allowed.is_none()).count(), 100);
}

#[test]
fn truncation_never_splits_a_value_even_if_it_is_masked_later() {
    let fixture = Fixture::new("");
    let value = "QQQQQQQQQQ-ZZZZZZZZZZ";
    for shift in 0..8 {
        let values = format!("{value} ").repeat(400);
        fixture.write_log(format!("{values}{:shift$}FATAL {values}", ""));
    }
    fixture.run.redactor.add_mask(value);
    let lines = fixture.take_lines();
    assert_eq!(lines.len(), 8);
    assert!(lines.iter().all(|line| line.text.contains("FATAL") && !line.text.contains(['Q', 'Z'])));
}

#[test]
fn during_allows_a_line_only_while_its_scenario_can_be_the_cause() {
    let fixture =
        Fixture::new("settle = '1h'\nallow = [{ pattern = 'broker', during = ['provoke'], reason = 'provoked' }]");
    let is_allowed = || fixture.write_log("FATAL broker").take_lines()[0].allowed.is_some();
    assert!(!is_allowed());
    fixture.gate.start_case(0, "provoke");
    assert!(is_allowed());
    assert!(fixture.write_log("FATAL disk").take_lines()[0].allowed.is_none());
    fixture.gate.finish_case(0);
    assert!(is_allowed());
    fixture.gate.start_case(1, "other");
    assert!(!is_allowed());
    fixture.gate.start_case(2, "provoke");
    fixture.gate.finish_case(2);
    assert!(!is_allowed());
}

#[test]
fn during_uses_the_write_time_of_a_line_not_its_read_time() {
    let fixture = Fixture::new(
        "files = ['app.log']\nallow = [{ pattern = 'FATAL x', during = ['provoke'], reason = 'provoked' }]",
    );
    let (path, source) = fixture.follow_file("");
    fixture.gate.add_source(source);
    fixture.gate.start_case(0, "other");
    append_text(&path, "FATAL x before\n");
    fixture.gate.start_case(1, "provoke");
    append_text(&path, "FATAL x during\n");
    fixture.gate.finish_case(1);
    append_text(&path, "FATAL x after\n");
    fixture.gate.finish_sources();
    assert_eq!(
        fixture.take_lines().iter().map(|line| line.allowed.is_some()).collect::<Vec<_>>(),
        [false, true, false]
    );
}

#[test]
fn a_line_names_its_request_or_else_the_running_cases() {
    let fixture = Fixture::new("");
    let id = format_request_id(RUN_ID, 9, 4);
    fixture.gate.start_case(5, "a");
    fixture.gate.start_case(2, "b");
    let marker = fixture.gate.create_marker("api", "/healthz");
    let lines = fixture.write_log(format!("FATAL trace=00-{id}-01\nFATAL {marker}")).take_lines();
    assert_eq!((&lines[0].request, &lines[0].cases), (&Some(id), &vec![9]));
    assert_eq!((&lines[1].request, &lines[1].cases), (&None, &vec![2, 5]));
}

const TRACEBACK: &str =
    "Traceback (most recent call last):\n  File \"/app/main.py\", line 2, in load\nKeyError: 'sku'\n";

#[test]
fn an_allow_entry_can_name_the_exception_and_allows_only_that_record() {
    let fixture = Fixture::new(r#"allow = [{ pattern = "^KeyError: 'sku'$", reason = 'known' }]"#);
    let json = serde_json::json!({ "level": "error", "exception": format!("{TRACEBACK}\n") });
    let other_traceback = TRACEBACK.replace("sku", "price");
    let report = fixture.write_log(format!("ERROR failed\n{TRACEBACK}{other_traceback}{json}\n")).build_report();
    assert_eq!((report.fatal_lines, report.allowances[0].hits), (1, 2));
}

#[test]
fn an_error_is_listed_and_fails_the_run_only_at_level_error() {
    let report = Fixture::new("").write_log("ERROR declined\n".repeat(70)).build_report();
    assert_eq!((report.verdict, report.error_count, report.errors.len()), (GateVerdict::Clean, 70, 50));
    assert_eq!(report.errors[0].text, "ERROR declined");
    let table = "level = 'error'\nallow = [{ pattern = 'declined', reason = 'known' }]";
    let report = Fixture::new(table).write_log("ERROR declined\nERROR lost\nWARN slow\n").build_report();
    assert_eq!((report.verdict, report.fatal_lines, report.error_count), (GateVerdict::Fatal, 1, 0));
}

#[test]
fn a_required_entry_needs_a_hit_when_its_scenario_runs() {
    let get_verdict = |during: &str, scenario: &str, log: &str| {
        let fixture =
            Fixture::new(&format!("allow = [{{ pattern = 'broker', reason = 'r', required = true {during} }}]"));
        fixture.gate.start_case(0, scenario);
        fixture.write_log(log).build_report().verdict
    };
    assert_eq!(get_verdict("", "other", "FATAL broker\n"), GateVerdict::Clean);
    assert_eq!(get_verdict("", "other", "INFO broker\n"), GateVerdict::Incomplete);
    assert_eq!(get_verdict(", during = ['provoke']", "provoke", "fine\n"), GateVerdict::Incomplete);
    assert_eq!(get_verdict(", during = ['provoke']", "other", "fine\n"), GateVerdict::Clean);
}

#[test]
fn a_stack_trace_after_a_pause_does_not_belong_to_a_warning() {
    for header in ["WARNING slow query\n", "WARNING slow query, no error here\n"] {
        let fixture = Fixture::new("");
        let mut feed = fixture.gate.create_feed("log");
        feed.push_bytes(header.as_bytes());
        thread::sleep(Duration::from_millis(150));
        feed.push_bytes(TRACEBACK.as_bytes());
        feed.finish();
        assert_eq!(fixture.build_report().fatal_lines, 1, "{header}");
    }
}

#[test]
fn the_stored_log_is_bounded_and_lacks_a_value_that_was_masked_later() {
    let fixture = Fixture::new("");
    let filler = "GET /orders 200\n".repeat(400_000);
    fixture.write_log(format!("first \x1b[1mhunter\x1b[0m-two\n{filler}last hunter-two\n"));
    fixture.run.redactor.add_mask("hunter-two");
    let stored_log = fixture.read_stored_log(&fixture.build_report());
    assert!(stored_log.starts_with("first [masked]\n") && stored_log.ends_with("200\nlast [masked]\n"));
    assert!(stored_log.contains(" bytes are omitted]\nGET") && stored_log.len() < 4 << 20);
}

#[test]
fn a_case_gets_its_own_records_and_unattributed_fatal_ones() {
    let select_texts = |log: &str| {
        let fixture = Fixture::new("");
        fixture.write_log("FATAL before the case\n");
        let start_time = Instant::now();
        fixture.write_log(log);
        let records = fixture.gate.state.select_case_records(1, start_time);
        records.into_iter().map(|record| (record.class, record.text)).collect::<Vec<_>>()
    };
    let own_line = format!("INFO GET /orders {}", format_request_id(RUN_ID, 1, 0));
    let other_line = format!("FATAL elsewhere {}", format_request_id(RUN_ID, 2, 1));
    let filler = "INFO tick\n".repeat(50);
    assert_eq!(
        select_texts(&format!("{own_line}\n{TRACEBACK}{other_line}\n{filler}")),
        [(RecordClass::Benign, own_line), (RecordClass::Fatal, TRACEBACK.trim_end().into())]
    );
    assert_eq!(select_texts(&format!("{other_line}\n{filler}")), vec![(RecordClass::Benign, "INFO tick".into()); 4]);
}
