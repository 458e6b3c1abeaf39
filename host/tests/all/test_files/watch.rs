//! `tapgate run --watch` with a glob.

use super::*;
use crate::support::WatchProcess;

#[test]
fn a_changed_file_and_a_new_file_run_alone() {
    let (project, _server) = create_project();
    add_glob_row(&project, "all", "scenarios/**/*.test.js");
    project.write_test_file("scenarios/a.test.js", &format_passing_tests(&["one", "two"]));
    project.write_test_file("scenarios/b.test.js", &format_passing_tests(&["three"]));
    let source = project.read_file("scenarios/b.test.js");
    let mut watch = WatchProcess::new(&project);
    assert_eq!(watch.read_next_run().len(), 3);

    watch.save_file("scenarios/b.test.js", &source.replace("three", "renamed"));
    assert_eq!(watch.read_next_run(), ["ok 1 - all > scenarios/b.test.js > renamed"]);

    std::fs::create_dir(project.resolve_path("scenarios/new")).unwrap();
    watch.save_file("scenarios/new/c.test.js", &source);
    assert_eq!(watch.read_next_run(), ["ok 1 - all > scenarios/new/c.test.js > three"]);
    assert_eq!(watch.send_interrupt(), Some(130));
}

#[test]
fn the_filters_still_apply_to_a_later_run() {
    let (project, _server) = create_project();
    add_glob_row(&project, "all", "scenarios/*.test.js");
    for name in ["a", "b", "c"] {
        project.write_test_file(&format!("scenarios/{name}.test.js"), &format_passing_tests(&["one", "two"]));
    }
    let mut watch = WatchProcess::with_args(&project, &["scenarios/a.test.js", "scenarios/b.test.js", "--grep", "two"]);
    assert_eq!(watch.read_next_run().len(), 2);
    watch.save_file("scenarios/b.test.js", &(project.read_file("scenarios/b.test.js") + "\n"));
    assert_eq!(watch.read_next_run(), ["ok 1 - all > scenarios/b.test.js > two"]);
}
