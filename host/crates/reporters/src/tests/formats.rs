//! The output formats.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use quick_xml::events::Event as Xml;
use tapgate_diagnostics::CommandErrorKind;
use tapgate_events::*;

use crate::console::OutputFormat;
use crate::dispatcher::Dispatcher;
use crate::model::excerpt::SourceExcerpts;
use crate::storage::event_reader::read_events;
use crate::storage::run_directory::RunDirectory;
use crate::tests::support::*;

/// Strings that are syntax in at least one output format.
#[rustfmt::skip]
const SYNTAX_FRAGMENTS: &[&str] = &[
    " # SKIP ", " # TODO ", "#", "\\", "\n", "\r\n", "\r", "\n\n", "  ", "\t", "ok 1", "not ok 1", "1..0", "Bail out!",
    "---", "...", "- ", ": ", "|", "'", "\"", "\u{7}", "\u{1b}[m", "\0", "\u{85}", "\u{a0}", "\u{2028}", "\u{202e}",
    "\u{ffff}", "]]>", "<!--", "<script>", "</script>", "&amp;", "::error ", "##[error]", "%0A", "é", "plain",
];

fn generate_text() -> impl Strategy<Value = String> {
    prop::collection::vec(select(SYNTAX_FRAGMENTS), 0..7).prop_map(|fragments| fragments.concat())
}

fn generate_failure() -> impl Strategy<Value = EventKind> {
    let generate_optional_text = || prop::option::of(generate_text());
    let exchange = (generate_text(), generate_text(), generate_text()).prop_map(|(request, response, curl)| Exchange {
        request,
        response,
        curl,
    });
    (
        generate_text(),
        generate_optional_text(),
        generate_optional_text(),
        generate_optional_text(),
        generate_optional_text(),
        generate_optional_text(),
        prop::option::of(exchange),
    )
        .prop_map(|(name, message, expected, actual, diff, file, exchange)| {
            let at = file.map(|file| Position { file, line: 1, column: 0 });
            EventKind::Failure(Box::new(Failure {
                cause: FailureCause::Check,
                name,
                message,
                expected,
                actual,
                diff,
                at,
                exchange,
            }))
        })
}

fn generate_case() -> impl Strategy<Value = Vec<EventKind>> {
    (0..10, generate_text(), generate_text(), generate_failure(), generate_failure()).prop_map(
        |(shape, first_text, second_text, first, second)| {
            let finish_with_reason = |outcome| EventKind::CaseFinished {
                reported: Vec::new(),
                outcome,
                reason: Some(first_text.clone()),
                retrying: false,
                records: Vec::new(),
            };
            let mut kinds =
                vec![start_attempt(1), EventKind::StepStarted { name: second_text.clone() }, pass_check(&first_text)];
            kinds.push(EventKind::Log { level: LogLevel::Info, message: second_text.clone() });
            kinds.push(EventKind::Evidence { title: first_text.clone(), text: second_text });
            kinds.extend(match shape {
                0 => vec![first, second, finish_case(CaseOutcome::Failed)],
                1 => vec![finish_with_reason(CaseOutcome::Unverified)],
                2 => vec![finish_with_reason(CaseOutcome::Cancelled)],
                3 | 4 => vec![finish_with_reason(CaseOutcome::Skipped)],
                5..8 => vec![
                    first,
                    second,
                    retry_case(),
                    start_attempt(2),
                    pass_check(&first_text),
                    finish_case(CaseOutcome::Passed),
                ],
                _ => vec![finish_case(CaseOutcome::Passed)],
            });
            kinds
        },
    )
}

fn generate_stream() -> impl Strategy<Value = EventStream> {
    (generate_case(), generate_case(), 0..14, generate_text()).prop_map(|(first, second, ending, text)| {
        let gap = MatrixGap { scenario: "a".into(), variant: "w".into(), reason: text.clone() };
        let stream = EventStream::from_case_names(&["v/a", "b#2"])
            .with_strict_flags(ending == 0, ending == 1)
            .with_plan(|plan| {
                plan.gaps.push(gap);
                plan.cases[0].description = Some(text.clone());
            });
        let stream = stream.with_case_events(1, second).with_case_events(0, first);
        match ending {
            2 => stream.with_event(create_fatal_line(&text, &[0])).finish_with_gate(GateVerdict::Fatal),
            3 => stream.with_event(create_error(CommandErrorKind::Unverified, &text)).finish_with_clean_gate(),
            4 => stream.with_event(EventKind::Interrupted { signal: 2 }).finish_with_clean_gate(),
            5 => stream,
            6 => stream.finish_with_gate(GateVerdict::Off),
            _ => stream.finish_with_clean_gate(),
        }
    })
}

/// Returns whether each file passes in the TAP parser of `prove`. Panics on a parse error.
fn parse_tap_results(files: &[PathBuf]) -> Option<Vec<bool>> {
    const SCRIPT: &str = r#"for my $file (@ARGV) {
        my ($parser, $bailed) = (TAP::Parser->new({source => $file}), 0);
        while (my $line = $parser->next) { $bailed ||= $line->is_bailout; die "$file: ", $line->raw if $line->is_unknown }
        die "$file: ", $parser->parse_errors if $parser->parse_errors;
        print $bailed || $parser->has_problems ? "0" : "1";
    }"#;
    if !Command::new("prove").arg("--version").output().is_ok_and(|output| output.status.success()) {
        assert!(std::env::var_os("CI").is_none(), "prove is missing");
        eprintln!("skipped: prove is missing");
        return None;
    }
    let output = Command::new("perl").args(["-MTAP::Parser", "-e", SCRIPT]).args(files).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(output.stdout.iter().map(|&digit| digit == b'1').collect())
}

fn is_junit_green(xml: &str) -> bool {
    assert!(!xml.contains(|c: char| (c < ' ' && c != '\n' && c != '\t') || c == '\u{ffff}') && !xml.contains("]]>"));
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut failure_count = 0;
    loop {
        match reader.read_event().unwrap() {
            Xml::Start(tag) | Xml::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()));
                failure_count += usize::from(tag.starts_with("failure ") || tag.starts_with("error "));
            }
            Xml::Eof => break,
            _ => {}
        }
    }
    assert_eq!(failure_count == 0, xml.contains(r#"failures="0" errors="0""#));
    failure_count == 0
}

fn assert_no_control_sequences(log: &str) {
    assert!(!log.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{log:?}");
    assert!(!log.contains("##[") && !log.lines().any(|line| line.trim_start().starts_with("::")), "{log}");
}

#[test]
fn every_format_preserves_the_verdict_for_arbitrary_text() {
    let root = tempfile::tempdir().unwrap();
    let mut runner = create_seeded_runner(1);
    let mut files = Vec::new();
    let mut verdicts = Vec::new();
    for number in 0..240 {
        let stream = generate_stream().new_tree(&mut runner).unwrap().current();
        let directory = root.path().join(number.to_string());
        let format = [OutputFormat::Tap, OutputFormat::Terminal, OutputFormat::Json][number % 3];
        let (exit, stdout) = stream.write_reports(&directory, format);
        assert_eq!(exit, stream.compute_exit());
        assert_no_control_sequences(&stdout);
        assert_eq!(is_junit_green(&read_file(&directory, "junit.xml")), exit == Exit::Green, "{stream:?}");
        assert_eq!(read_file(&directory, "report.html").matches("</script>").count(), 3);
        match format {
            OutputFormat::Tap => assert_eq!(stdout, read_file(&directory, "run.tap")),
            OutputFormat::Json => assert_eq!(
                stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Event>>(),
                stream.0
            ),
            OutputFormat::Terminal => assert!(stdout.contains(&format!("\n{}: ", exit.as_str().to_uppercase()))),
        }
        files.extend(["run.tap", "cases/v/a/scenario.tap", "cases/b#2/scenario.tap"].map(|file| directory.join(file)));
        verdicts.extend(
            [exit == Exit::Green]
                .into_iter()
                .chain([0, 1].map(|id| stream.compute_state().get_case_status(id).status.is_ok())),
        );
    }
    assert!(verdicts.iter().step_by(3).filter(|is_green| **is_green).count() > 30);
    parse_tap_results(&files).into_iter().for_each(|passes| assert_eq!(passes, verdicts));
}

#[test]
fn test_points_are_streamed_in_plan_order() {
    let directory = tempfile::tempdir().unwrap();
    let stdout = CapturedOutput::default();
    let mut dispatcher = create_dispatcher(directory.path(), OutputFormat::Tap, stdout.clone());
    let mut dispatch_stream = |stream: EventStream| {
        stream.0.into_iter().for_each(|event| dispatcher.dispatch_event(event));
        dispatcher.flush_outputs();
        stdout.get_text()
    };
    assert_eq!(
        dispatch_stream(EventStream::from_case_names(&["a", "b", "c"]).with_passed_case(1)),
        "TAP version 13\n1..4\n"
    );
    assert_eq!(
        dispatch_stream(EventStream(Vec::new()).with_passed_case(0)),
        "TAP version 13\n1..4\nok 1 - a\nok 2 - b\n"
    );
}

#[test]
fn a_failure_after_a_reported_pass_fails_every_report() {
    let directory = tempfile::tempdir().unwrap();
    let stream = EventStream::from_case_names(&["a"])
        .with_passed_case(0)
        .with_case_events(0, [create_failure(FailureCause::Teardown)])
        .finish_with_clean_gate();
    let (exit, tap) = stream.write_reports(directory.path(), OutputFormat::Tap);
    assert_eq!(exit, Exit::Red);
    assert!(tap.ends_with("Bail out! red: 1 of 1 case failed\n"), "{tap}");
    assert!(read_file(directory.path(), "cases/a/scenario.tap").contains("Bail out!"));
    assert!(!is_junit_green(&read_file(directory.path(), "junit.xml")));
}

/// The page's script reads the `reason` of each failed case, and would throw if it were missing.
#[test]
fn an_unnamed_failure_has_a_reason_in_the_page() {
    let directory = tempfile::tempdir().unwrap();
    let unnamed_failure = EventKind::Failure(Box::new(Failure::new(FailureCause::Check, "")));
    EventStream::from_case_names(&["a"])
        .with_case_events(0, [start_attempt(1), unnamed_failure, finish_case(CaseOutcome::Failed)])
        .finish_with_clean_gate()
        .write_reports(directory.path(), OutputFormat::Tap);
    assert!(read_file(directory.path(), "report.html").contains(r#""status":"failed","reason":"""#));
}

#[test]
fn a_long_case_keeps_every_check_on_disk_and_its_failure_in_the_page() {
    let directory = tempfile::tempdir().unwrap();
    let create_checks = || (0..5_000).map(|number| pass_check(&format!("check number {number}")));
    let create_attempt = |number| {
        [start_attempt(number)].into_iter().chain(create_checks()).chain([create_failure(FailureCause::Check)])
    };
    let stream = EventStream::from_case_names(&["a"])
        .with_case_events(0, create_attempt(1))
        .with_case_events(0, [retry_case()])
        .with_case_events(0, create_attempt(2));
    stream
        .with_case_events(0, [finish_case(CaseOutcome::Failed)])
        .finish_with_clean_gate()
        .write_reports(directory.path(), OutputFormat::Tap);
    for file in ["cases/a/attempt-1.tap", "cases/a/scenario.tap"] {
        let tap = read_file(directory.path(), file);
        assert!(tap.starts_with("TAP version 13\n") && tap.ends_with("1..5001\n"));
        assert_eq!(tap.lines().filter(|line| line.starts_with("ok ")).count(), 5_000);
    }
    let page = read_file(directory.path(), "report.html");
    assert!(page.contains("check number 4999") && !page.contains("check number 3000"));
    assert!(page.contains("3988 events only in events.jsonl"));
}

#[test]
fn a_broken_standard_output_leaves_no_green_report() {
    struct LimitedPipe(usize);
    impl Write for LimitedPipe {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::BrokenPipe)?;
            Ok(bytes.len())
        }
        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let directory = tempfile::tempdir().unwrap();
    let stream = EventStream::from_case_names(&["a"]).with_passed_case(0).finish_with_clean_gate();
    let output_length = stream.write_reports(directory.path(), OutputFormat::Tap).1.len();
    for capacity in [0, output_length - 1] {
        let mut dispatcher = create_dispatcher(directory.path(), OutputFormat::Tap, LimitedPipe(capacity));
        stream.0.iter().for_each(|event| dispatcher.dispatch_event(event.clone()));
        assert_eq!(dispatcher.finish_reports(), Exit::Unverified);
        assert!(read_file(directory.path(), "run.tap").contains("Bail out! unverified: cannot write standard output"));
        assert!(!is_junit_green(&read_file(directory.path(), "junit.xml")));
        assert!(read_file(directory.path(), "report.html").contains("<title>unverified"));
        let stored = EventStream(read_events(directory.path()).unwrap().map(Result::unwrap).collect());
        assert_eq!(stored.compute_exit(), Exit::Unverified);
    }
}

#[test]
fn the_summary_has_the_matrix_with_its_gaps() {
    let directory = tempfile::tempdir().unwrap();
    let gap = MatrixGap { scenario: "memory".into(), variant: "slim".into(), reason: "it has no store".into() };
    let stream = EventStream::from_case_names(&["full/rules", "slim/rules", "full/memory"])
        .with_plan(|plan| plan.gaps.push(gap));
    let (_, stdout) = stream
        .with_passed_case(0)
        .with_failed_case(1)
        .with_passed_case(2)
        .finish_with_clean_gate()
        .write_reports(directory.path(), OutputFormat::Terminal);
    let matrix =
        "        full    slim  \nrules   passed  failed\nmemory  passed  gap   \ngap in slim/memory: it has no store\n";
    assert!(stdout.contains(matrix), "{stdout}");
}

#[test]
fn excerpts_come_only_from_the_source_of_the_scenario() {
    let suite = tempfile::tempdir().unwrap();
    std::fs::create_dir(suite.path().join("own")).unwrap();
    for file in ["own/scenario.ts", "own/key.pem", "other.ts"] {
        std::fs::write(suite.path().join(file), "\u{feff}first\r\n  second\r\n").unwrap();
    }
    std::os::unix::fs::symlink("../other.ts", suite.path().join("own/link.ts")).unwrap();
    let excerpts = SourceExcerpts::new(suite.path().into(), Arc::default());
    let read_line = |source: &str, file: &str| {
        let case = PlannedCase { source: Some(source.into()), ..PlannedCase::default() };
        excerpts.read_line(&case, &Position { file: file.into(), line: 2, column: 0 })
    };
    assert_eq!(read_line("own", "own/scenario.ts").as_deref(), Some("second"));
    assert_eq!(read_line("other.ts", "other.ts").as_deref(), Some("second"));
    for file in ["other.ts", "own/../other.ts", "own/link.ts", "own/key.pem"] {
        assert_eq!(read_line("own", file), None, "{file}");
    }
}

#[test]
fn every_report_shows_the_code_of_an_error() {
    const LABELLED_MESSAGE: &str = "error[example-code]: the stack is down";
    let directory = tempfile::tempdir().unwrap();
    let stdout = CapturedOutput::default();
    let stderr = CapturedOutput::default();
    let mut console = create_console(OutputFormat::Terminal, stdout.clone());
    console.stderr = Box::new(stderr.clone());
    console.settings.read_env = |name| (name == "GITHUB_ACTIONS").then(|| "true".into());
    let run_directory = RunDirectory::create_or_replace(directory.path(), RUN_ID).unwrap();
    let mut dispatcher = Dispatcher::new(run_directory, console, Arc::default(), None).unwrap();
    let error = create_error(CommandErrorKind::Unverified, "the stack is down");
    let stream = EventStream::from_case_names(&["a"]).with_event(error).finish_with_clean_gate();
    stream.0.into_iter().for_each(|event| dispatcher.dispatch_event(event));
    assert_eq!(dispatcher.finish_reports(), Exit::Unverified);

    for file in ["run.tap", "junit.xml", "report.html"] {
        assert!(read_file(directory.path(), file).contains(LABELLED_MESSAGE), "{file}");
    }
    assert!(read_file(directory.path(), "events.jsonl").contains(r#""code":"example-code""#));
    assert!(stdout.get_text().contains("\nerror code: example-code\n"), "{}", stdout.get_text());
    let expected_stderr = format!("{LABELLED_MESSAGE}\n::error title=tapgate%3A unverified::{LABELLED_MESSAGE}\n");
    assert_eq!(stderr.get_text(), expected_stderr);
}
