//! `tapgate run --watch`.

use super::{add_source_file, create_ungranted_project};
use crate::support::{IDLE_MARKER, Project, Server, WatchProcess};

#[test]
fn only_affected_scenarios_run_again() {
    let project = create_ungranted_project();
    let format_source = |file: &str| {
        format!(
            "import {{ check }} from 'tapgate';\nimport {{ n }} from './{file}';\nexport default () => check.equal(n, 1);"
        )
    };
    project.write_file("scenarios/lib/n.ts", "export const n = 1;");
    add_source_file(&project, "imports.ts", format_source("lib/n.ts"));
    project
        .add_scenario("reads", "runtime", "check.equal(context.fixture('word'), 'tea');")
        .append_to_registry("fixtures = \"scenarios/data\"");
    project.write_file("scenarios/data/word", "tea");

    let mut watcher = WatchProcess::new(&project);
    assert_eq!(watcher.read_next_run(), ["ok 1 - imports", "ok 2 - reads"]);
    watcher.save_file("scenarios/unrelated.ts", "");
    watcher.save_file("scenarios/lib/n.ts", "export const n = 2;");
    assert_eq!(watcher.read_next_run(), ["not ok 1 - imports"]);
    watcher.save_file("scenarios/data/word", "jam");
    assert_eq!(watcher.read_next_run(), ["not ok 1 - reads"]);

    watcher.save_file("scenarios/imports.ts", &format_source("later.ts"));
    assert!(watcher.read_until(IDLE_MARKER).contains("there is no such file"));
    watcher.save_file("scenarios/data/word", "tea");
    assert_eq!(watcher.read_next_run(), ["ok 1 - reads"]);
    watcher.save_file("scenarios/later.ts", "export const n = 1;");
    assert_eq!(watcher.read_next_run(), ["ok 1 - imports"]);

    let registry = project.read_file("registry.toml")
        + "[scenarios.added]\nsource = \"scenarios/imports.ts\"\nlane = \"runtime\"\n";
    watcher.save_file("registry.toml", &registry);
    assert_eq!(watcher.read_next_run(), ["ok 1 - added"]);
    watcher.save_file("registry.toml", &format!("{registry}lan = 1"));
    assert!(watcher.read_until(IDLE_MARKER).contains("unknown key `lan`"));
    watcher.save_file("registry.toml", &registry);
    assert_eq!(watcher.read_next_run().len(), 3);
    assert_eq!(watcher.send_interrupt(), Some(130));
}

#[test]
fn a_result_is_printed_before_the_settle_period_ends() {
    let server = Server::start_echo();
    let project = Project::new(
        &server.format_registry().replace("off = \"no log\"", "files = [\"app.log\"]").replace("0s", "10m"),
    );
    project.write_file("app.log", "").add_scenario("quick", "runtime", "check.ok(true);");
    let mut watcher = WatchProcess::new(&project);
    watcher.read_until("ok 1 - quick");
    assert!(!project.read_file("../output").contains("fatal gate"));
    assert_eq!(watcher.send_interrupt(), Some(130));
}
