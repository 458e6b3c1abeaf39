//! The scenarios in `passing/` and `failing/`. In the latter, `// fails: TEXT` marks each line
//! that must be reported, and no other may be.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{add_source_file, create_ungranted_project};
use crate::support::{Project, get_repository_root};

/// Returns a suite of the files in `directory_name`, and the name and source of each scenario.
fn load_suite(directory_name: &str) -> (Project, Vec<(String, String)>) {
    let project = create_ungranted_project();
    let mut scenarios = Vec::new();
    let directory = get_repository_root().join("host/tests/all/typescript").join(directory_name);
    for entry in walkdir::WalkDir::new(&directory).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let name = entry.path().strip_prefix(&directory).unwrap().to_str().unwrap();
        let source = fs::read_to_string(entry.path()).unwrap();
        if entry.depth() == 1 {
            add_source_file(&project, name, &source);
            project.append_to_registry(&format!("params = {{ now = {} }}", jiff::Timestamp::now().as_millisecond()));
            scenarios.push((name.to_owned(), source));
        } else {
            project.write_file(&format!("scenarios/{name}"), source);
        }
    }
    (project, scenarios)
}

#[test]
fn the_language_and_its_globals_work() {
    let output = load_suite("passing").0.run_suite(&[]).assert_exit_code(0);
    let log_events = output.read_events("log");
    assert!(log_events.iter().any(|event| event["message"] == "tea costs {price: [1, undefined]}"), "{log_events:?}");
}

#[test]
fn random_numbers_differ_between_cases_and_runs() {
    let (project, _) = load_suite("passing");
    project.append_to_registry("[scenarios.twin]\nsource = \"scenarios/globals.js\"\nlane = \"runtime\"");
    let mut seen = HashSet::new();
    for _ in 0..2 {
        let output = project.run_suite(&["globals", "twin"]);
        for case in ["globals", "twin"] {
            seen.extend(output.read_report_file(format!("cases/{case}/out/random")).split(' ').map(str::to_owned));
        }
    }
    assert_eq!(seen.len(), 12, "{seen:?}");
}

#[test]
fn each_failure_is_reported_at_its_own_line() {
    let (project, scenarios) = load_suite("failing");
    let output = project.run_suite(&[]).assert_exit_code(1);
    let mut failures = output.read_events("failure");
    let mut missing = Vec::new();
    for (name, source) in &scenarios {
        assert!(
            output.get_tap_point(Path::new(name).file_stem().unwrap().to_str().unwrap()).starts_with("not ok"),
            "{name}"
        );
        for (index, line) in source.lines().enumerate() {
            let Some((_, expected)) = line.split_once("// fails: ") else { continue };
            let failure_index = failures.iter().position(|failure| {
                let has_position =
                    failure["at"]["file"] == format!("scenarios/{name}") && failure["at"]["line"] == index + 1;
                has_position && format!("{} {}", failure["name"], failure["message"]).contains(expected)
            });
            match failure_index {
                Some(failure_index) => drop(failures.remove(failure_index)),
                None => missing.push(format!("{name}:{}: {expected}", index + 1)),
            }
        }
    }
    let unexpected: Vec<_> = failures.iter().map(ToString::to_string).collect();
    assert!(
        missing.is_empty() && unexpected.is_empty(),
        "missing: {missing:#?}\nunexpected:\n{}",
        unexpected.join("\n")
    );
}

#[test]
fn a_returned_false_fails_and_is_not_counted_twice() {
    let project = create_ungranted_project();
    project.add_scenario("compared", "runtime", "check.ok(true); return 1 > 2;");
    project.add_scenario("checked", "runtime", "return check.ok(false, 'its own name');");
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("compared", "returned false")
        .assert_case_failed("checked", "its own name");
    assert_eq!(output.read_events("failure").len(), 2);
}

#[test]
fn a_file_with_a_byte_order_mark_and_crlf_keeps_its_positions() {
    let project = create_ungranted_project();
    let source = "\u{feff}import { check } from 'tapgate';\r\nconst text = `a\r\nb`;\r\nexport default () => {\r\n  \
                  check.equal(text, 'a\\nb'); ['é😀', check.ok(false)];\r\n};\r\n";
    project.write_file("scenarios/über all/café.ts", source);
    project.append_to_registry("[scenarios.saved]\nsource = \"scenarios/über all/café.ts\"\nlane = \"runtime\"");
    let failures = project.run_suite(&[]).assert_exit_code(1).read_events("failure");
    assert_eq!(failures.len(), 1, "{failures:?}");
    assert_eq!(failures[0]["at"], serde_json::json!({ "file": "scenarios/über all/café.ts", "line": 5, "column": 38 }));
}

#[test]
fn a_failure_in_a_helper_also_names_its_caller() {
    let project = create_ungranted_project();
    project
        .write_file("scenarios/lib.ts", "import { must } from 'tapgate';\nexport const made = () => must.ok(false);");
    add_source_file(&project, "uses.ts", "import { made } from './lib';\nexport default () => {\n  made();\n};");
    let output = project.run_suite(&[]).assert_case_failed("uses", "scenarios/lib.ts:2:27");
    assert_eq!(
        output.read_report_file("cases/uses/scenario.tap").matches("reached from scenarios/uses.ts:3:3").count(),
        1
    );
}

#[test]
fn a_scenario_that_exceeds_a_limit_does_not_affect_others() {
    let project = Project::new("[lanes.runtime]\nmemory = \"32MiB\"\n");
    project.add_scenario(
        "recursion",
        "runtime",
        "check.ok(true); const deeper = (): number => deeper() + 1; deeper();",
    );
    project.add_scenario(
        "memory",
        "runtime",
        "check.ok(true); try { for (const all = [];;) all.push(new Uint8Array(1e6)); } catch {}",
    );
    project
        .add_scenario("microtasks", "runtime", "check.ok(true); for (;;) await null;")
        .append_to_registry("timeout = \"1s\"");
    project
        .add_scenario("timer", "runtime", "check.ok(true); setTimeout(() => {}, 1e9);")
        .append_to_registry("timeout = \"1s\"");
    project.add_scenario("fine", "runtime", "check.ok(true);");
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("fine")
        .assert_case_failed("recursion", "call stack")
        .assert_case_failed("memory", "`memory`");
    output.assert_case_failed("microtasks", "timed out").assert_case_failed("timer", "timed out");
}
