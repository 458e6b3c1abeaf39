//! Following a file through rotation, truncation and deletion.

use super::*;
use crate::lines::{BLOCK_BYTES, MAX_LINE_BYTES};
use crate::records::tests::load_samples;

#[test]
fn line_spanning_the_window_start_is_classified_whole_and_an_older_one_is_ignored() {
    for (before, after, fatal) in [("FATAL old\nFA", "TAL new", 1), ("FATAL old\n", "fine\n", 0), ("FATAL old", "", 0)]
    {
        let fixture = Fixture::new("");
        let (path, log) = fixture.follow_file(before);
        append_text(&path, after);
        finish_file(log);
        assert_eq!(fixture.build_report().fatal_lines, fatal, "{before:?}");
    }
}

#[test]
fn a_renamed_file_is_still_read_beside_its_successor() {
    let fixture = Fixture::new("");
    let (path, mut log) = fixture.follow_file("FATAL old\n");
    let rotated = path.with_extension("1");
    append_text(&path, "FATAL 1\n");
    fs::rename(&path, &rotated).unwrap();
    log.drain();
    append_text(&path, "FATAL 2\n");
    log.drain();
    append_text(&rotated, "FATAL 3");
    finish_file(log);
    let report = fixture.build_report();
    assert_eq!((report.fatal_lines, report.reasons.len(), report.sources[0].bytes), (3, 0, 23));
}

#[test]
fn truncation_is_detected_even_if_the_file_regrows() {
    for (before, after) in [("old\n", ""), ("old\n", "new\n"), ("old\n", "longer than before\n"), ("", "")] {
        let fixture = Fixture::new("");
        let (path, mut log) = fixture.follow_file(before);
        append_text(&path, "FATAL lost\n");
        fs::write(&path, after).unwrap();
        // File times are coarser than this test is quick.
        File::open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        log.drain();
        finish_file(log);
        assert!(fixture.build_report().reasons[0].contains("truncated"), "{before:?} {after:?}");
    }
}

#[test]
fn file_ending_at_a_buffer_boundary_requires_its_own_closing_marker() {
    for (shows_closing, verdict) in [(true, GateVerdict::Clean), (false, GateVerdict::Incomplete)] {
        let fixture = Fixture::new("");
        let (path, log) = fixture.follow_file("");
        let opening = fixture.gate.create_marker("api", "/healthz");
        fixture.gate.state.completeness.lock().begin_closing();
        let closing = fixture.gate.create_marker("api", "/healthz");
        let lines = format!("{opening}\n{}\n", if shows_closing { &closing } else { "" });
        append_text(&path, &format!("{lines:.<4096}"));
        finish_file(log);
        assert_eq!(fixture.build_report().verdict, verdict);
    }
}

#[test]
fn a_deleted_file_is_incomplete() {
    let fixture = Fixture::new("");
    let (path, log) = fixture.follow_file("");
    fs::remove_file(path).unwrap();
    finish_file(log);
    assert_eq!(fixture.build_report().reasons, ["app.log was deleted during the run"]);
}

#[test]
fn a_backlog_that_is_read_in_parallel_gives_the_same_records() {
    let samples = load_samples();
    let filler_line = "12:00:01 INFO served a request in 3 ms\n";
    let mut log = filler_line.repeat((2 << 20) / filler_line.len());
    // Each sample straddles a block boundary at another offset, between blocks that can be skipped.
    for (index, sample) in samples.iter().step_by(5).enumerate() {
        let start = (log.len() / BLOCK_BYTES + 3) * BLOCK_BYTES - (index * 37) % sample.text.len();
        log += &filler_line.repeat((start - log.len()) / filler_line.len());
        log += &sample.text;
    }
    let parallel = Fixture::new("");
    let sequential = Fixture::new("");
    let marker = [&parallel, &sequential].map(|fixture| fixture.gate.create_marker("api", "/healthz"))[0].clone();
    log += &format!("{marker}\n{}FATAL\n", " ".repeat(2 * MAX_LINE_BYTES));
    log += &filler_line.repeat((7 << 20) / filler_line.len());

    let (path, source) = parallel.follow_file("");
    fs::write(path, &log).unwrap();
    finish_file(source);
    let report = parallel.build_report();
    let expected = sequential.write_log(&log).build_report();
    let list_texts = |fixture: &Fixture| fixture.take_lines().into_iter().map(|line| line.text).collect::<Vec<_>>();
    assert!(expected.fatal_lines > 20);
    assert_eq!((report.fatal_lines, report.error_count), (expected.fatal_lines, expected.error_count));
    assert_eq!(report.sources[0].bytes, log.len() as u64);
    assert_eq!(list_texts(&parallel), list_texts(&sequential));
    assert!(parallel.gate.has_shown_marker("app.log"));
}

#[test]
fn a_file_that_is_rotated_twice_between_two_polls_is_read() {
    let fixture = Fixture::new("");
    let (path, source) = fixture.follow_file("");
    append_text(&path.with_file_name("other.log"), "FATAL unrelated\n");
    for extension in ["log.2", "log.1"] {
        append_text(&path, "FATAL rotated\n");
        fs::rename(&path, path.with_extension(extension)).unwrap();
    }
    append_text(&path, "fine\n");
    finish_file(source);
    assert_eq!(fixture.build_report().fatal_lines, 2);
}
