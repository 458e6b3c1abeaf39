//! Paths, imports and links that lead out of `roots`, the fixtures or `out/`.

use std::os::unix::fs::symlink;

use super::{add_attempts, assert_denied};
use crate::support::Project;

const PRIVATE: &str = "not-for-scenarios";

/// Creates `private/` beside `scenarios/`, with one file of each kind that a scenario could load.
fn create_project() -> Project {
    let project = Project::new("[lanes.runtime]\n");
    project.write_file("private/note.txt", PRIVATE).write_file("private/data.json", format!("\"{PRIVATE}\""));
    project.write_file("private/module.ts", format!("export default () => {{ throw new Error('{PRIVATE}'); }};"));
    project.write_file("private/module.py", format!("raise Exception('{PRIVATE}')"));
    project.write_file("scenarios/data/own.txt", "own");
    project
}

#[test]
fn no_path_or_link_escapes_the_fixtures() {
    let project = create_project();
    project.write_file("scenarios/sibling.txt", PRIVATE);
    symlink("../../private/note.txt", project.resolve_path("scenarios/data/relative")).unwrap();
    symlink(project.resolve_path("private"), project.resolve_path("scenarios/data/directory")).unwrap();
    symlink("own.txt", project.resolve_path("scenarios/data/inside")).unwrap();
    let absolute = format!("log.info(context.fixture('{}'))", project.resolve_path("private/note.txt").display());
    let reason = "no path or link may leave them";
    let attempts = [
        ("dots", "log.info(context.fixture('../../private/note.txt'))", reason),
        ("sibling", "log.info(context.fixture('../sibling.txt'))", reason),
        ("missing", "context.fixture('../../private/no-such-file')", reason),
        ("absolute", &absolute, reason),
        ("link", "log.info(context.fixture('relative'))", reason),
        ("linked-directory", "log.info(context.fixture('directory/note.txt'))", reason),
        ("no-fixtures", "context.fixture('own.txt')", "this row has no fixtures"),
    ];
    for attempt in attempts {
        add_attempts(&project, "runtime", "", &[attempt]);
        project.append_to_registry(if attempt.0 == "no-fixtures" { "" } else { "fixtures = \"scenarios/data\"" });
    }
    project.add_scenario("inside", "runtime", "check.equal(context.fixture('inside'), 'own');");
    project.append_to_registry("fixtures = \"scenarios/data\"");

    let output = assert_denied(project.run_suite(&[]), &attempts).assert_case_passed("inside");
    assert!(!output.read_report_file("events.jsonl").contains(PRIVATE));
}

#[test]
fn no_path_escapes_the_output_directory() {
    let project = create_project();
    let absolute = format!("context.writeOut('{}', 'x')", project.resolve_path("private/note.txt").display());
    let reason = "no path or link may leave them";
    let attempts = [
        ("dots", "context.writeOut('../../../../suite/private/note.txt', 'x')", reason),
        ("down-and-up", "context.writeOut('a/../../planted', 'x')", reason),
        ("absolute", &absolute, reason),
        ("read", "context.readOut('../../../events.jsonl')", reason),
        ("probe", "check.fileAbsent('../../../../suite/private/none')", reason),
        ("match", "check.fileMatches('../../../../suite/private/note.txt', 'not')", reason),
    ];
    add_attempts(&project, "runtime", "", &attempts);

    let output = assert_denied(project.run_suite(&[]), &attempts).assert_output_excludes(PRIVATE);
    assert_eq!(project.read_file("private/note.txt"), PRIVATE);
    assert!(!output.report_directory.join("cases/down-and-up/planted").exists());
}

#[test]
fn no_import_escapes_the_roots() {
    let absolute = |project: &Project| format!("import '{}';", project.resolve_path("private/module.ts").display());
    let imports: [&dyn Fn(&Project) -> String; 6] = [
        &|_| "import '../private/module.ts';".into(),
        &|_| "import data from '../private/data.json' with { type: 'json' }; console.log(data);".into(),
        &|_| "import './link.ts';".into(),
        &|_| "import 'linked/module.ts';".into(),
        &|_| "import 'package';".into(),
        &absolute,
    ];
    for import in imports {
        let project = create_project();
        project.write_file("node_modules/package/package.json", r#"{ "main": "../../private/module.ts" }"#);
        symlink("../private/module.ts", project.resolve_path("scenarios/link.ts")).unwrap();
        symlink("../private", project.resolve_path("node_modules/linked")).unwrap();
        project.add_scenario("import", "runtime", "");
        project.write_file("scenarios/import.ts", format!("{}\nexport default () => {{}};", import(&project)));
        project
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains("leads out of `roots`")
            .assert_output_excludes(PRIVATE);
    }
}

#[test]
fn computed_dynamic_import_resolves_nothing() {
    let project = create_project();
    let code = "log.info((await import(['..', 'private', 'data.json'].join('/'))).default); check.ok(true);";
    let output = project
        .add_scenario("computed", "runtime", code)
        .run_suite(&[])
        .assert_output_excludes(PRIVATE)
        .assert_output_contains("import");
    assert!(output.exit_code == 1 || output.exit_code == 2, "{}", output.get_combined_output());
    assert!(!output.read_report_file("events.jsonl").contains(PRIVATE));
}

#[test]
fn a_python_module_cannot_be_a_link_out_of_the_roots() {
    let project = create_project();
    symlink("../private/module.py", project.resolve_path("scenarios/helper.py")).unwrap();
    project.write_file("scenarios/main.py", "import helper\ndef run(): pass\n");
    project.append_to_registry("[scenarios.main]\nsource = \"scenarios/main.py\"\nlane = \"runtime\"");
    project
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("leads out of `roots`")
        .assert_output_excludes(PRIVATE);
}

#[test]
fn no_row_or_link_moves_a_source_out_of_the_roots() {
    for keys in [
        "source = \"private/module.ts\"",
        "source = \"scenarios/../private/module.ts\"",
        "source = \"scenarios/link.ts\"",
        "source = \"node_modules/module.ts\"",
        "source = \"scenarios/fine.ts\"\nfixtures = \"private\"",
        "source = \"scenarios/fine.ts\"\nfixtures = \"node_modules\"",
    ] {
        let project = create_project();
        project.write_file("scenarios/fine.ts", "export default () => {};");
        symlink("../private/module.ts", project.resolve_path("scenarios/link.ts")).unwrap();
        // This replaces a whole root with a link.
        symlink("private", project.resolve_path("node_modules")).unwrap();
        project.append_to_registry(&format!("[scenarios.row]\nlane = \"runtime\"\n{keys}"));
        project
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains("leads out of `roots`")
            .assert_output_excludes(PRIVATE);
    }
}

#[test]
fn secret_file_inside_the_roots_is_rejected() {
    let project = create_project();
    project
        .write_file("scenarios/key.json", format!("\"{PRIVATE}\""))
        .append_to_registry("[secrets.key]\nfile = \"scenarios/key.json\"");
    project
        .add_scenario("any", "runtime", "check.ok(true);")
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("error[secret-in-roots]")
        .assert_output_contains("holds a secret and is under `roots`");
}
