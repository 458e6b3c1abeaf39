//! Creating, replacing and pruning run directories, and `--last-failed`.

use std::collections::HashSet;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use tapgate_diagnostics::CommandErrorKind;
use tapgate_events::EventKind;

use crate::console::OutputFormat;
use crate::dispatcher::Dispatcher;
use crate::error_codes;
use crate::options::ReportOptions;
use crate::storage::history::find_last_failed_cases;
use crate::storage::run_directory::RunDirectory;
use crate::storage::trash;
use crate::tests::support::*;

/// Reports `stream` under the suite's `.tapgate`, as a run that started at `second`.
fn store_run(suite: &Path, second: i64, retained_run_count: usize, stream: EventStream) -> PathBuf {
    let started_at = jiff::Timestamp::from_second(second).unwrap();
    let options = ReportOptions {
        report_directory: None,
        suite_directory: suite.into(),
        retained_run_count,
        format: None,
        run_id: RUN_ID.into(),
        started_at,
    };
    let directory = RunDirectory::from_options(&options).unwrap();
    let path = directory.path().to_owned();
    let mut dispatcher =
        Dispatcher::new(directory, create_console(OutputFormat::Tap, io::sink()), Arc::default(), None).unwrap();
    stream.0.into_iter().for_each(|event| dispatcher.dispatch_event(event));
    dispatcher.finish_reports();
    path
}

fn create_green_stream() -> EventStream {
    EventStream::from_case_names(&["a"]).with_passed_case(0).finish_with_clean_gate()
}

#[test]
fn pruning_removes_only_finished_runs_with_generated_names() {
    let suite = tempfile::tempdir().unwrap();
    let killed_run = store_run(suite.path(), 0, 2, EventStream::from_case_names(&["a"]));
    let renamed_run = killed_run.with_file_name("keep-this");
    fs::rename(store_run(suite.path(), 1, 2, create_green_stream()), &renamed_run).unwrap();
    let runs = [2, 3, 4, 5].map(|second| store_run(suite.path(), second, 2, create_green_stream()));
    assert_eq!(runs.each_ref().map(|run| run.exists()), [false, false, true, true]);
    assert!(killed_run.exists() && renamed_run.exists());
    assert_eq!(suite.path().join(".tapgate/latest").canonicalize().unwrap(), runs[3]);
    assert_eq!(read_file(suite.path(), ".tapgate/.gitignore"), "*\n");
}

#[test]
fn replacing_a_run_keeps_user_files() {
    let directory = tempfile::tempdir().unwrap();
    create_green_stream().write_reports(directory.path(), OutputFormat::Tap);
    fs::write(directory.path().join("notes.txt"), "mine").unwrap();
    drop(RunDirectory::create_or_replace(directory.path(), RUN_ID).unwrap());
    let remaining_names: HashSet<_> =
        fs::read_dir(directory.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(remaining_names, ["notes.txt".into(), ".tapgate-run".into()].into());
}

#[test]
fn an_unrelated_or_locked_directory_is_not_modified() {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("events.jsonl"), "{\"mine\":true}\n").unwrap();
    assert_eq!(RunDirectory::create_or_replace(directory.path(), RUN_ID).err().unwrap().kind, CommandErrorKind::Usage);
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);

    let active_directory = directory.path().join("live");
    let _active_dispatcher = create_dispatcher(&active_directory, OutputFormat::Tap, io::sink());
    let error = RunDirectory::create_or_replace(&active_directory, "another").err().unwrap();
    assert_eq!(error.kind, CommandErrorKind::Locked);
    assert_eq!(error.code, Some(error_codes::DIRECTORY_LOCKED));
    assert!(error.message.contains(&format!("run {RUN_ID} (pid {})", std::process::id())), "{error}");
    assert!(active_directory.join("run.tap").exists());
}

#[test]
fn writes_and_deletions_do_not_follow_symlinks() {
    let suite = tempfile::tempdir().unwrap();
    let outside = tempfile::tempdir().unwrap();
    fs::write(outside.path().join("precious"), "mine").unwrap();
    fs::create_dir_all(suite.path().join(".tapgate/report")).unwrap();
    symlink(outside.path(), suite.path().join(".tapgate/trash")).unwrap();
    symlink(outside.path().join("precious"), suite.path().join(".tapgate/report/.tapgate-run")).unwrap();

    assert!(RunDirectory::create_or_replace(&suite.path().join(".tapgate/report"), RUN_ID).is_err());
    [1, 2].into_iter().for_each(|second| drop(store_run(suite.path(), second, 1, create_green_stream())));
    trash::empty_trash(outside.path());
    assert_eq!(read_file(outside.path(), "precious"), "mine");
}

#[test]
fn last_failed_reads_the_latest_run_that_ran_cases() {
    let suite = tempfile::tempdir().unwrap();
    assert!(find_last_failed_cases(suite.path(), None).unwrap_err().message.contains("no earlier run"));
    store_run(suite.path(), 1, 20, create_green_stream());
    assert!(find_last_failed_cases(suite.path(), None).unwrap_err().message.contains("no case failed"));

    let red_stream = EventStream::from_case_names(&["a#1", "v/b#2", "c", "d"])
        .with_passed_case(0)
        .with_failed_case(1)
        .with_passed_case(2)
        .with_event(create_fatal_line("FATAL", &[2]));
    store_run(suite.path(), 2, 20, red_stream.finish_with_clean_gate());
    store_run(
        suite.path(),
        3,
        20,
        EventStream::from_case_names(&["a"])
            .with_event(create_error(CommandErrorKind::Locked, "held"))
            .with_event(EventKind::RunFinished),
    );
    assert_eq!(find_last_failed_cases(suite.path(), None).unwrap(), ["v/b".into(), "c".into(), "d".into()].into());
}
