//! Each test gets the verdict that native pytest gives it.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use super::{create_project, create_project_with_environment, find_environment};
use crate::support::{Project, get_repository_root};

/// By pytest's node id.
type Verdicts = BTreeMap<String, String>;

fn run_native_pytest(project: &Project, arguments: &[&str]) -> Option<Verdicts> {
    project.write_file("../plugins/verdicts.py", include_str!("verdicts.py"));
    let mut pytest = Command::new(find_environment()?.join("bin/pytest"));
    pytest.args(["-p", "verdicts", "tests"]).args(arguments).current_dir(project.get_suite_directory());
    let output = pytest.env("PYTHONPATH", project.resolve_path("../plugins")).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", String::from_utf8_lossy(&output.stdout));
    Some(serde_json::from_str(&project.read_file("verdicts.json")).unwrap())
}

fn assert_same_verdicts(project: &Project, expected: &Verdicts) {
    let output = project.run_suite(&[]).assert_exit_code(1);
    let parse_point = |line: &str| {
        let (status, description) = line.split_once(" - t > ")?;
        let (name, directive) = description.split_once(" # ").unwrap_or((description, ""));
        let verdict = match (status.starts_with("ok"), directive.starts_with("SKIP")) {
            (false, _) => "failed",
            (true, true) => "skipped",
            (true, false) => "passed",
        };
        Some((name.replace(" > ", "::"), verdict.to_owned()))
    };
    let actual: Verdicts = output.stdout.lines().filter_map(parse_point).collect();
    assert_eq!(&actual, expected, "{}", output.get_combined_output());
}

#[test]
fn features_of_pytest_give_the_native_verdicts() {
    let project = create_project(&["tests", "src", "lib"]);
    let suite_directory = get_repository_root().join("host/tests/all/pytest/suite");
    let entries = walkdir::WalkDir::new(&suite_directory).into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        let path = entry.path().strip_prefix(&suite_directory).unwrap();
        project.write_file(path.to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    let Some(expected) = run_native_pytest(&project, &["--disable-plugin-autoload"]) else { return };
    assert!(expected.len() > 40, "{expected:?}");
    assert_same_verdicts(&project, &expected);
    assert_same_verdicts(project.append_to_registry("serial = true"), &expected);
}

#[test]
fn installed_packages_and_plugins_give_the_native_verdicts() {
    let Some(project) = create_project_with_environment() else { return };
    project.write_file("tests/test_packages.py", include_str!("packages/test_packages.py"));
    let expected = run_native_pytest(&project, &[]).unwrap();
    assert_eq!(expected.values().filter(|verdict| *verdict != "passed").count(), 1, "{expected:?}");
    assert_same_verdicts(&project, &expected);
}
