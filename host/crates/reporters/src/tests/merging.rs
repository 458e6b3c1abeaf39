//! `tapgate report` on stored runs and shards.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tapgate_events::*;

use crate::console::OutputFormat;
use crate::merge::merge_runs;
use crate::tests::support::*;

/// Returns shard `index` of 2, which contains one case.
fn create_shard(index: usize) -> EventStream {
    EventStream::from_case_names(&[["a", "b"][index - 1]]).with_plan(|plan| {
        plan.total = 2;
        plan.cases[0].place = index - 1;
        plan.shard = Some(Shard { index, count: 2, sources_hash: "code".into() });
    })
}

fn store_runs(root: &Path, streams: &[EventStream]) -> Vec<PathBuf> {
    let directories: Vec<_> = (0..streams.len()).map(|index| root.join(index.to_string())).collect();
    streams
        .iter()
        .zip(&directories)
        .for_each(|(stream, directory)| drop(stream.write_reports(directory, OutputFormat::Tap)));
    directories
}

fn merge_to_tap(directories: &[PathBuf], destination: Option<&Path>) -> (u8, String) {
    let stdout = CapturedOutput::default();
    (
        merge_runs(directories, destination, create_console(OutputFormat::Tap, stdout.clone())).unwrap().code(),
        stdout.get_text(),
    )
}

#[test]
fn a_merge_is_green_only_if_every_shard_is_present_and_complete() {
    let create_passed_shard = |index| create_shard(index).with_passed_case(0).finish_with_clean_gate();
    let create_skipped_shard =
        |index| create_shard(index).with_case_events(0, [finish_case(CaseOutcome::Skipped)]).finish_with_clean_gate();
    let mut unfinished = create_passed_shard(2);
    unfinished.0.pop();
    for (shards, expected_code, expected_text) in [
        (vec![create_passed_shard(2), create_passed_shard(1)], 0, "ok 1 - a\nok 2 - b\nok 3 - fatal gate"),
        (vec![create_passed_shard(1), create_skipped_shard(2)], 0, "1 case passed"),
        (vec![create_skipped_shard(1), create_skipped_shard(2)], 3, "no case passed"),
        (vec![create_passed_shard(1)], 3, "error[shard-missing]: shard 2/2 is missing"),
        (vec![create_passed_shard(1), create_passed_shard(2), create_passed_shard(2)], 2, "repeats the cases of"),
        (
            vec![create_passed_shard(1), create_passed_shard(2).with_plan(|plan| plan.plan_hash = "other".into())],
            2,
            "has a different plan",
        ),
        (
            vec![
                create_passed_shard(1),
                create_passed_shard(2).with_plan(|plan| plan.shard.as_mut().unwrap().sources_hash.clear()),
            ],
            2,
            "different sources",
        ),
        (
            vec![create_passed_shard(1), create_passed_shard(2).with_plan(|plan| plan.cases[0].place = 0)],
            3,
            "2 cases (1 distinct), but their plan has 2",
        ),
        (vec![create_passed_shard(1), unfinished], 3, "the run is incomplete"),
        (
            vec![create_passed_shard(1), create_shard(2).with_passed_case(0).with_event(EventKind::RunFinished)],
            3,
            "not ok 3 - fatal gate",
        ),
        (vec![create_passed_shard(1), create_shard(2).with_failed_case(0).finish_with_clean_gate()], 1, "not ok 2 - b"),
        (
            vec![
                create_passed_shard(1),
                create_shard(2)
                    .with_passed_case(0)
                    .with_event(create_fatal_line("FATAL", &[0]))
                    .finish_with_clean_gate(),
            ],
            1,
            "in flight: b",
        ),
        (
            vec![create_shard(1).with_passed_case(0).finish_with_gate(GateVerdict::Incomplete), create_passed_shard(2)],
            1,
            "incomplete",
        ),
        (
            vec![
                create_passed_shard(1),
                create_shard(2).with_passed_case(0).with_passed_case(7).finish_with_clean_gate(),
            ],
            3,
            "out of order",
        ),
    ] {
        let root = tempfile::tempdir().unwrap();
        let destination = root.path().join("out");
        let (exit_code, tap) = merge_to_tap(&store_runs(root.path(), &shards), Some(&destination));
        assert!(
            exit_code == expected_code && tap.contains(expected_text),
            "{exit_code} is not {expected_code}, or no {expected_text:?} in\n{tap}"
        );
        assert_eq!(
            merge_to_tap(&[destination], Some(&root.path().join("again"))).0 == 0,
            expected_code == 0,
            "a merge is itself a run"
        );
    }
}

#[test]
fn truncated_events_are_never_green() {
    let root = tempfile::tempdir().unwrap();
    let directories =
        store_runs(root.path(), &[EventStream::from_case_names(&["a"]).with_passed_case(0).finish_with_clean_gate()]);
    let events = read_file(&directories[0], "events.jsonl");
    for length in (0..events.len() - 1).rev().step_by(11) {
        fs::write(directories[0].join("events.jsonl"), &events[..length]).unwrap();
        assert_ne!(merge_to_tap(&directories, Some(&root.path().join("out"))).0, 0, "{length}");
    }
}

#[test]
fn a_corrupt_or_newer_run_is_rejected() {
    let root = tempfile::tempdir().unwrap();
    let directories =
        store_runs(root.path(), &[EventStream::from_case_names(&["a"]).with_passed_case(0).finish_with_clean_gate()]);
    let events = read_file(&directories[0], "events.jsonl");
    for (from, to, expected_code, expected_text, error_code) in [
        (
            "\"type\":\"case-started\"",
            "\"type\":\"novel\"",
            3,
            "events.jsonl:3 is not a valid event",
            "stored-run-corrupt",
        ),
        ("\"format\":1", "\"format\":2", 2, "format 2", "stored-run-unsupported-format"),
        ("\"name\":\"a\"", "\"name\":\"../a\"", 2, "is not a valid case name", "stored-run-corrupt"),
    ] {
        fs::write(directories[0].join("events.jsonl"), events.replace(from, to)).unwrap();
        let (exit_code, tap) = merge_to_tap(&directories, Some(&root.path().join("out")));
        assert!(exit_code == expected_code && tap.contains(expected_text), "{exit_code}\n{tap}");
        assert!(tap.contains(&format!("# error[{error_code}]: ")), "{tap}");
    }
}

#[test]
fn rewriting_a_stored_run_does_not_follow_symlinks() {
    for link in ["cases", "cases/a"] {
        let root = tempfile::tempdir().unwrap();
        let outside = tempfile::tempdir().unwrap();
        let directories = store_runs(root.path(), &[EventStream::from_case_names(&["a"]).with_passed_case(0)]);
        fs::remove_dir_all(directories[0].join(link)).unwrap();
        std::os::unix::fs::symlink(outside.path(), directories[0].join(link)).unwrap();
        assert!(
            merge_runs(&directories, Some(&directories[0]), create_console(OutputFormat::Tap, io::sink())).is_err(),
            "{link}"
        );
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    }
}

#[test]
fn a_merge_copies_attachments_and_never_replaces_a_shard() {
    let root = tempfile::tempdir().unwrap();
    let attachment = EventKind::Attachment { title: "stdout".into(), path: "cases/b/stdout".into() };
    let second_shard = create_shard(2)
        .with_case_events(0, [start_attempt(1), pass_check("fine"), attachment, finish_case(CaseOutcome::Passed)])
        .finish_with_clean_gate();
    let directories =
        store_runs(root.path(), &[create_shard(1).with_passed_case(0).finish_with_clean_gate(), second_shard]);
    let destination = root.path().join("out");
    fs::write(directories[1].join("cases/b/stdout"), "printed by b").unwrap();
    assert_eq!(merge_to_tap(&directories, Some(&destination)).0, 0);
    assert_eq!(read_file(&destination, "cases/b/stdout"), "printed by b");
    assert!(read_file(&destination, "report.html").contains("printed by b"));

    assert!(merge_runs(&directories, Some(&directories[1]), create_console(OutputFormat::Tap, io::sink())).is_err());
    assert_eq!(read_file(&directories[1], "cases/b/stdout"), "printed by b");
}
