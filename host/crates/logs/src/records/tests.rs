//! Grouping and classification, on samples and however the bytes arrive.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use tapgate_events::RecordClass;
use tapgate_events::RecordClass::{Benign, Error, Fatal};
use tapgate_redaction::Redactor;

use super::rules::{RULES, RuleKind};
use super::*;
use crate::excerpt::format_excerpt;
use crate::lines::{LineSplitter, MAX_LINE_BYTES, Segment, iterate_line_ranges};

#[derive(Deserialize)]
pub struct Sample {
    id: String,
    label: RecordClass,
    pub text: String,
}

pub fn load_samples() -> Vec<Sample> {
    include_str!("../../samples/corpus.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

struct CollectingSink<'a> {
    classifier: &'a Classifier,
    phase: Phase,
    records: Vec<(Classification, String)>,
}

impl RecordSink for CollectingSink<'_> {
    type Context = ();

    fn capture_context(&self, _line_offset: usize) {}

    fn accept_record(&mut self, record: Record, (): ()) -> bool {
        let classification = self.classifier.classify_record(&record, self.phase);
        let class = classification.class;
        if class != Benign {
            let excerpt = format_excerpt(&record, &classification.matched_text, &Redactor::default());
            self.records.push((classification, excerpt));
        }
        class == Fatal
    }
}

#[derive(Clone, Copy)]
struct Options<'a> {
    patterns: &'a [&'a str],
    phase: Phase,
    chunk_size: usize,
    is_every_line_parsed: bool,
}

const DEFAULTS: Options =
    Options { patterns: &[], phase: Phase::Running, chunk_size: usize::MAX, is_every_line_parsed: false };

/// Returns the fatal records and the errors, each with its excerpt.
fn read_records(log: impl AsRef<[u8]>, options: Options) -> Vec<(Classification, String)> {
    let classifier = Classifier::new(&options.patterns.iter().map(ToString::to_string).collect::<Vec<_>>());
    let mut reader =
        RecordReader::new(CollectingSink { classifier: &classifier, phase: options.phase, records: Vec::new() });
    let mut read_segment = |segment: Segment<'_>| {
        let mut candidates = classifier.find_candidates(segment.as_bytes());
        if options.is_every_line_parsed {
            candidates.line_starts = iterate_line_ranges(segment.as_bytes()).map(|range| range.start).collect();
        }
        reader.read_segment(segment, &candidates);
    };
    let mut splitter = LineSplitter::default();
    log.as_ref().chunks(options.chunk_size).for_each(|chunk| splitter.push_bytes(chunk, &mut read_segment));
    splitter.flush_partial_line(&mut read_segment);
    reader.flush_record();
    reader.sink.records
}

fn list_classes(log: impl AsRef<[u8]>, options: Options) -> Vec<RecordClass> {
    read_records(log, options).into_iter().map(|(classification, _)| classification.class).collect()
}

fn get_highest_class(log: impl AsRef<[u8]>, options: Options) -> RecordClass {
    list_classes(log, options).into_iter().max().unwrap_or(Benign)
}

#[test]
fn every_rule_matches_its_sample() {
    let mut failures = Vec::new();
    for rule in &RULES.rules {
        let phase = if matches!(rule.kind, RuleKind::Interruption | RuleKind::StopEffect) {
            Phase::Stopping
        } else {
            Phase::Running
        };
        let records = read_records(&rule.sample, Options { phase, ..DEFAULTS });
        let classes: Vec<_> = records.iter().map(|(classification, _)| classification.class).collect();
        let expected_classes = Vec::from_iter(Some(rule.class.unwrap_or(Fatal)).filter(|class| *class != Benign));
        let decoded = crate::text::decode_json_escapes(&rule.sample);
        let is_matched = decoded.lines().chain([&*decoded]).any(|text| rule.is_match(text.as_bytes()));
        let decides_class = matches!(rule.kind, RuleKind::Crash | RuleKind::Trace | RuleKind::Token);
        let is_reason = !decides_class || records.iter().any(|(classification, _)| classification.reason == rule.name);
        if !is_matched || !is_reason || classes != expected_classes {
            failures.push(format!("{}: matched {is_matched}, {records:?}", rule.name));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_sample_gets_its_label() {
    let describe_mismatch = |sample: &Sample| {
        let options = Options { phase: Phase::Unknown, ..DEFAULTS };
        let actual = get_highest_class(&sample.text, options);
        let reason = read_records(&sample.text, options).into_iter().map(|(it, _)| it).max_by_key(|it| it.class);
        (actual != sample.label).then(|| format!("{}: expected {:?}, got {reason:?}", sample.id, sample.label))
    };
    let mismatches: Vec<_> = load_samples().iter().filter_map(describe_mismatch).collect();
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn a_sample_keeps_its_class_in_any_envelope_and_encoding() {
    type LineTransform<'a> = &'a dyn Fn(&str) -> String;
    let wrap_in_docker_json =
        |line: &str| serde_json::json!({ "log": format!("{line}\n"), "stream": "stderr" }).to_string();
    let transforms: [(&str, LineTransform); 6] = [
        ("CRLF", &|line| format!("{line}\r")),
        ("colour", &|line| format!("\x1b[31m{line}\x1b[0m")),
        ("UTF-16", &|line| line.chars().flat_map(|character| [character, '\0']).collect()),
        ("Compose", &|line| format!("api-1  | {line}")),
        ("timestamps", &|line| format!("2027-01-06T06:10:00.123456789Z {line}")),
        ("json-file", &wrap_in_docker_json),
    ];
    let mut mismatches = Vec::new();
    for sample in load_samples() {
        let expected = get_highest_class(&sample.text, DEFAULTS);
        let has_envelope = sample.text.lines().any(|line| !LogLine::parse_line(line.as_bytes()).stream.is_empty());
        for (name, transform) in transforms {
            if (name == "UTF-16" && sample.text.contains('\x1b')) || (name == "json-file" && has_envelope) {
                continue;
            }
            let log: String = sample.text.lines().map(|line| transform(line) + "\n").collect();
            let actual = get_highest_class(&log, DEFAULTS);
            mismatches.extend((actual != expected).then(|| format!("{} as {name}: {actual:?}", sample.id)));
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

#[test]
fn skipping_lines_without_a_keyword_changes_no_class() {
    let differs = |sample: &Sample| {
        list_classes(&sample.text, DEFAULTS)
            != list_classes(&sample.text, Options { is_every_line_parsed: true, ..DEFAULTS })
    };
    assert_eq!(load_samples().into_iter().filter(differs).map(|sample| sample.id).collect::<Vec<_>>(), [""; 0]);
}

#[rustfmt::skip]
const FATAL_LINES: &[&[u8]] = &[
    b"FATAL",
    b"FATAL\xa0down",
    b"12:00:01 WARN CRITICAL: the outbox is stuck",
    b"12:00:01 INFO FATAL: the outbox is stuck",
    b"[12:00] \x1b[41mFATAL\x1b[49m (7): down",
    b"\x1b[1mFA\x1b[31mTAL\x1b(B\x1b[m",
    b"\x1b[FATAL",
    b"\xff\xfe\0FATAL\0\xc3",
    b"NON-FATAL at first, then FATAL",
    b"GET /orders failed: FATAL: too many clients",
    br#"{"log":"\u001b[31mFATAL\u001b[0m down"}"#,
    br#"{"level":"warn","msg":"caught:\nCRITICAL down"}"#,
    br#"{"level":"fatal","msg":"down"}"#,
    br#"api-1 | {"Severity" : "Critical", "msg": "broken js"#,
    br#"{"log":"{\"level\":\"emerg\"}"}"#,
    br#"{"log.level":"alert"}"#,
    br#"{"@l":"Fatal"}"#,
    br#"{"level":40,"critical":true}"#,
    b"    critical: true",
    b"{'critical': True}",
    br#"{"level":60,"msg":"down"}"#,
    br#"{"level": 60}"#,
    br#"{"log":"{\"level\":60}"}"#,
    b"ts=1 level=crit msg=down",
    b"lvl=\"FaTaL\"",
    b"\x1b[2mlevel\x1b[0m=\x1b[31mfatal\x1b[0m",
    b"2027/01/02 [emerg] 7#7: bind() failed",
    b"[Sat] [core:crit] [pid 7] down",
    b"[ Alert ] down",
    b"[12:00:01 FTL] Host terminated unexpectedly",
    b"12:00PM \x1b[31mFTL\x1b[0m down",
    b"FATA[0003] down",
    b"api-1  | \x1b[41mcrit\x1b[49m: Shop.Outbox[0]",
    b"[2027-01-02 12:00:01] production.EMERGENCY: down",
    b"2027-01-02 12:00:01 UTC [7] PANIC:  could not write to file",
    b"[02-Jan-2027] PHP Fatal error:  Uncaught TypeError",
    b"Fatal error: Uncaught Error: Call to undefined function",
    b"2027-01-02 12:00:01,250 CRITI [shop:30][MainThread] down",
    b"12:00PM PNC down",
    b"PANI[0000] down",
    b"2027-01-02T12:00:01.250Z\tfatal\tshop/main.go:7\tdown",
    b"2027-01-02T12:00:01.250Z\tDPANIC\tdown",
    b"12:00:01 crit: Shop.Outbox[0]",
    b"[2027-01-02 12:00:01.250] crit: Shop.Outbox[0]",
    b"WARN exited: worker (terminated by SIGABRT (core dumped); not expected)",
    b"# A fatal error has been detected by the Java Runtime Environment:",
    b"Unhandled Exception: System.NullReferenceException",
    b"Fatal Python error: Aborted",
    b"Unhandled exception. System.InvalidOperationException: down",
    b"start.sh: line 3:    17 Segmentation fault      ./worker",
    b"[7] [WARNING] Worker (pid:9) was sent SIGSEGV!",
    b"\xff\xfeC\0R\0I\0T\0I\0C\0A\0L\0 \0d\0o\0w\0n\0",
    b"thread 'main' (7) panicked at src/main.rs:2:5:",
    b"panic: runtime error: index out of range",
    b"api-1  | fatal error: concurrent map writes",
    b"2027/01/02 http: panic serving 127.0.0.1:1: boom",
    b"Exception in thread Thread-1 (work):",
    br#"Exception in thread "main" java.lang.IllegalStateException"#,
    b"ERROR:asyncio:Task exception was never retrieved",
    b"#<Thread:0x1 app.rb:2 run> terminated with exception (report_on_exception is true):",
    br#"{"level":60,"logLevel":"info","msg":"down"}"#,
    b"log_level=info level=fatal msg=down",
    br#"{"level":"info","msg":"up"}{"level":"fatal","msg":"down"}"#,
    br#"level=ERROR msg="recovered from panic""#,
    b"INFO loading 50%\r[emerg] down",
    b"CRITICAL could not connect: FATAL:  the database system is starting up",
];

#[rustfmt::skip]
const NON_FATAL_LINES: &[&[u8]] = &[
    b"a non-fatal error",
    b"a NON-FATAL error in a NON-CRITICAL path",
    b"GET /fatalities 200",
    b"GET /FATALITIES 200",
    b"GET /alerts?severity=critical&level=alert 200",
    b"on the critical path; nothing fatal, no panic",
    br#"{"level":50,"critical":false,"bytes":60}"#,
    br#"{"level":600}"#,
    br#"{"risk_level":"critical","noncritical":true}"#,
    b"level=alerting",
    b"2027-01-02 12:00:01,250 CRIT Supervisor is running as root",
    b"12:00:01 INFO transfer to PNC Bank accepted",
    b"[INFO] Worker (pid:9) was sent SIGTERM! Installed a handler for SIGSEGV",
    b"CRITIC and PANINI are words",
    b"caught an exception in thread pool-1, retrying",
    b"rendered swiftly from order.ftl as ORDER.FTL with crit: 3",
    b"\x1b[32mINFO\x1b[0m [error] \xff",
    b"",
];

#[test]
fn a_line_has_the_same_class_with_any_line_ending() {
    let mut mismatches = Vec::new();
    for (lines, expected_count) in [(FATAL_LINES, 1), (NON_FATAL_LINES, 0)] {
        for (line, ending) in lines.iter().flat_map(|line| ["\n", "\r\n", ""].map(|ending| (line, ending))) {
            let classes = list_classes([b"before\n", *line, ending.as_bytes()].concat(), DEFAULTS);
            if classes.iter().filter(|class| **class == Fatal).count() != expected_count {
                mismatches.push(format!("{} {ending:?}", line.escape_ascii()));
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
}

const TRACEBACK: &str =
    "Traceback (most recent call last):\n  File \"/app/main.py\", line 2, in load\n    sku()\nKeyError: 'sku'\n";

#[test]
fn a_stack_trace_belongs_only_to_a_line_that_can_have_logged_it() {
    for (header, expected) in [
        ("WARNING cache miss; retrying", &[][..]),
        ("INFO lookup failed, using the default", &[]),
        ("WARNING stock is low", &[]),
        ("ERROR lookup failed", &[Fatal]),
        ("INFO listening", &[Fatal]),
        ("INFO:     127.0.0.1:1 - \"GET /orders HTTP/1.1\" 500 Internal Server Error", &[Fatal]),
        ("WARNING: This is a development server.", &[Fatal]),
        (r#"{"level":"warn","msg":"retrying"}"#, &[Fatal]),
        (&format!("WARNING retrying\n{}", TRACEBACK.trim_end()), &[Fatal]),
        (TRACEBACK.trim_end(), &[Fatal, Fatal]),
    ] {
        assert_eq!(list_classes(format!("{header}\n{TRACEBACK}"), DEFAULTS), expected, "{header}");
    }
}

#[test]
fn an_uncaught_exception_is_a_record_of_its_own() {
    let python = TRACEBACK.replace("in load", "in <module>");
    for crash in
        [&python, "main.rb:1:in '<main>': no sku (KeyError)\n", "java.lang.OutOfMemoryError: Java heap space\n"]
    {
        for header in
            ["INFO handled job 4", "INFO:uvicorn.error:started", "WARN stock is low", "main.rb:1: warning: unused"]
        {
            let [(_, excerpt)] = read_records(format!("{header}\n{crash}"), DEFAULTS).try_into().unwrap();
            assert_eq!(excerpt, crash.trim_end(), "{header}");
        }
        assert_eq!(list_classes(format!("ERROR payment declined\n{crash}"), DEFAULTS), [Error, Fatal], "{crash}");
    }
}

#[test]
fn an_interruption_is_benign_only_outside_the_running_phase() {
    let interrupted = TRACEBACK.replace("KeyError: 'sku'", "KeyboardInterrupt");
    let disconnected = TRACEBACK.replace("KeyError: 'sku'", "ConnectionResetError: Connection reset by peer");
    let failed_cleanup =
        format!("{interrupted}\nDuring handling of the above exception, another exception occurred:\n\n{TRACEBACK}");
    for (log, expected) in [
        (interrupted.as_str(), [Fatal, Benign, Benign]),
        ("[ERROR] Worker (pid:9) was sent SIGTERM!", [Fatal, Benign, Benign]),
        (&disconnected, [Fatal, Error, Fatal]),
        (&failed_cleanup, [Fatal; 3]),
        (&format!("CRITICAL 3 orders were not saved\n{interrupted}"), [Fatal; 3]),
        ("the application was killed by signal 5 while it was being stopped", [Fatal; 3]),
        (&failed_cleanup.replace("KeyboardInterrupt", "ConnectionResetError: Connection reset"), [Fatal; 3]),
        ("thread 'main' panicked at main.rs:1:1:\nconnection closed with 3 unsaved orders", [Fatal; 3]),
        ("FATAL could not flush the outbox on SIGTERM: connection refused", [Fatal; 3]),
        ("FATAL worker terminated by SIGTERM with 3 unsaved orders", [Fatal; 3]),
        ("[ERROR] Worker (pid:9) was sent SIGSEGV!", [Fatal; 3]),
    ] {
        let phases = [Phase::Running, Phase::Stopping, Phase::Unknown];
        assert_eq!(phases.map(|phase| get_highest_class(log, Options { phase, ..DEFAULTS })), expected, "{log}");
    }
}

#[test]
fn a_user_pattern_sees_the_whole_decoded_record() {
    let cases: &[(&str, &[u8], usize)] = &[
        ("outbox stalled", b"a\n\x1b[1moutbox\x1b[0m stalled\n", 1),
        (r"\x1b\[31m", b"a\n\x1b[31mred\x1b[0m\n", 1),
        ("retry (attempt 2)", b"INFO retry (attempt 2)\n", 1),
        ("(?i)oops|(?x) a b # c", b"OOPS\nAB\n", 2),
        ("^oops$", b"a\r\noops\r\nb oops\n", 1),
        (r"\Aoops\z", b"a\noops\nb\n", 1),
        ("(?-m)^oops", b"a\noops\n", 1),
        (r"disk\s+full", b"disk\nfull\n", 0),
        (r"disk\s+full", b"INFO disk\n  full\n", 1),
        (r"(?s)retrying.*OSError", b"WARN retrying\n  once\n  more\nOSError: 2\n", 1),
        ("lost .* order", b"a\nlost \xff order\n", 1),
        (r"(?-u)\xff", b"a\n\xff\n", 1),
        ("Échec", br#"{"level":"info","msg":"\u00c9chec"}"#, 1),
        ("lost 💥", br#"{"msg":"lost \ud83d\udca5"}"#, 1),
        ("^oops", b"\xef\xbb\xbfoops\n", 1),
        ("^oops", b"\xff\xfeo\0o\0p\0s\0\n\0", 1),
    ];
    for (pattern, log, expected_count) in cases {
        for chunk_size in [1, usize::MAX] {
            let classes = list_classes(log, Options { patterns: &[pattern], chunk_size, ..DEFAULTS });
            assert_eq!(classes, vec![Fatal; *expected_count], "{pattern} in chunks of {chunk_size}");
        }
    }
}

#[test]
fn an_excerpt_keeps_the_exception_of_a_long_record() {
    let python_frames = "  File \"/app/main.py\", line 2, in load\n    load()\n".repeat(500);
    let java_frames = "\tat shop.Orders.find(Orders.java:21)\n".repeat(500);
    let python =
        format!("ERROR request failed\nTraceback (most recent call last):\n{python_frames}shop.Oversold: sku 7\n");
    let json = serde_json::json!({ "level": "error", "body": "x ".repeat(9_000), "exception": python }).to_string();
    let java = format!(
        "ERROR failed\njava.lang.RuntimeException: outer\n{java_frames}Caused by: shop.Oversold: sku 7\n{java_frames}"
    );
    let stack = format!("RangeError: shop.Oversold: sku 7\n{}", "    at find (/app/orders.js:1:2)\n".repeat(500));
    let node = serde_json::json!({ "level": 50, "body": "x ".repeat(9_000), "stack": stack }).to_string();
    let wrapped = format!("{TRACEBACK}\nshop.Oversold: sku 7\n").replace("KeyError: 'sku'\n", "RuntimeError: ");
    let flat =
        serde_json::json!({ "level": "fatal", "body": "x ".repeat(9_000), "msg": "shop.Oversold: sku 7" }).to_string();
    for log in [python, json, java, node, wrapped, flat] {
        let [(_, excerpt)] = read_records(&log, DEFAULTS).try_into().unwrap();
        assert!(excerpt.contains("shop.Oversold: sku 7") && excerpt.len() < 4_000, "{excerpt}");
    }
}

#[test]
fn an_oversized_line_is_searched_to_its_end_and_counted_once() {
    for offset in [0, MAX_LINE_BYTES - 1_000, MAX_LINE_BYTES - 3, 2 * MAX_LINE_BYTES - 7] {
        let mut line = vec![b' '; 2 * MAX_LINE_BYTES];
        line[offset..offset + 5].copy_from_slice(b"FATAL");
        let [(_, excerpt), _] = read_records([&line[..], b"\nCRITICAL"].concat(), DEFAULTS).try_into().unwrap();
        assert!(excerpt.contains("FATAL") && excerpt.len() < 4_000, "{offset}: {excerpt}");
    }
}

#[test]
fn an_error_is_not_fatal_without_a_stack_trace() {
    assert_eq!(list_classes("ERROR payment declined\nINFO done\nTypeError: sku is null\n", DEFAULTS), [Error, Error]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn chunking_changes_no_record(
        indices in prop::collection::vec(any::<prop::sample::Index>(), 1..12),
        chunk_size in prop_oneof![1..9_usize, 1..3_000_usize],
    ) {
        let samples = load_samples();
        let log: String = indices.iter().map(|index| index.get(&samples).text.as_str()).collect();
        prop_assert_eq!(read_records(&log, DEFAULTS), read_records(&log, Options { chunk_size, ..DEFAULTS }));
    }
}

/// Each occupied slot slows the scan of every clean log.
#[test]
fn the_built_in_keywords_occupy_under_one_percent_of_the_slots() {
    let slots = &RULES.keywords.gram_slots;
    let occupied_count = slots.iter().filter(|is_occupied| **is_occupied).count();
    assert!(occupied_count < slots.len() / 100, "{occupied_count} slots; give the new keyword 6 known bytes");
}
