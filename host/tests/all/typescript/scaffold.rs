//! `tapgate init` and `tapgate new`.

use std::process::Command;

use crate::support::{
    MockResponse, Project, Server, check_prerequisite, find_free_port, find_program, get_repository_root,
};

fn create_initialized_project() -> Project {
    let project = Project::empty();
    project.run_tapgate(&["init"]).assert_exit_code(0).assert_output_contains("tapgate run");
    project
}

#[test]
fn a_new_suite_passes_unedited_and_is_never_overwritten() {
    let project = create_initialized_project();
    project.run_suite(&[]).assert_exit_code(0).assert_case_passed("hello");
    project.append_to_registry("# mine");
    project.run_tapgate(&["init"]).assert_exit_code(2).assert_output_contains("registry.toml already exists");
    assert!(project.read_file("registry.toml").contains("# mine"));

    std::fs::remove_dir_all(project.resolve_path(".tapgate")).unwrap();
    project.run_tapgate(&["init", "--editor"]).assert_exit_code(0);
    assert!(project.read_file(".tapgate/sdk/typescript/check.d.ts").contains("eventually"));
    assert!(project.read_file(".tapgate/sdk/registry.schema.json").contains("lanes"));
}

#[test]
fn a_suite_for_a_running_application_gates_on_its_log() {
    let project = Project::empty();
    let log = project.write_file("var/app log.txt", "").resolve_path("var/app log.txt");
    let server = Server::start(move |request| {
        let line = if request.target == "/fatal" { "FATAL gone\n" } else { "served\n" };
        std::io::Write::write_all(&mut std::fs::File::options().append(true).open(&log).unwrap(), line.as_bytes())
            .unwrap();
        MockResponse::new(200, "")
    });
    project.run_tapgate(&["init", "e2e", "--url", &server.url]).assert_exit_code(2).assert_output_contains("--log");
    project
        .run_tapgate(&["init", "e2e", "--url", "nowhere", "--log", "x"])
        .assert_exit_code(2)
        .assert_output_contains("for '--url")
        .assert_output_excludes("registry.toml");
    project
        .run_tapgate(&["init", "e2e", "--url", &server.url, "--log", "*.log"])
        .assert_exit_code(2)
        .assert_output_contains("for '--log");
    assert!(!project.resolve_path("e2e/registry.toml").exists());

    project
        .run_tapgate(&["init", "e2e", "--url", &server.url, "--log", "var/app log.txt", "--health", "/up"])
        .assert_exit_code(0);
    project.run_suite(&["--registry", "e2e"]).assert_exit_code(0).assert_case_passed("hello");
    project.write_file("e2e/scenarios/hello.ts", project.read_file("e2e/scenarios/hello.ts").replace("/up", "/fatal"));
    project
        .run_suite(&["--registry", "e2e"])
        .assert_exit_code(1)
        .assert_case_passed("hello")
        .assert_output_contains("FATAL gone");
}

#[test]
fn a_suite_can_start_its_application() {
    let project = Project::empty();
    let port = find_free_port();
    let start = format!("cd . && exec python3 -u -m http.server --bind 127.0.0.1 {port}");
    project.run_tapgate(&["init", "--url", &format!("http://127.0.0.1:{port}"), "--start", &start]).assert_exit_code(0);
    project.run_suite(&[]).assert_exit_code(0).assert_case_passed("hello");
}

#[test]
fn new_adds_a_file_and_a_row_and_keeps_the_rest() {
    let original_registry = "\u{feff}# The shop\r\n[lanes.tenant]   # no grants\r\n# no final line break";
    let project = Project::new(original_registry);
    project.run_tapgate(&["new", "v1.2"]).assert_exit_code(0).assert_output_contains("scenarios/v1.2.ts");
    project.run_tapgate(&["new", "plain", "--lang", "js"]).assert_exit_code(0);
    project.run_suite(&[]).assert_exit_code(0).assert_case_passed("v1.2").assert_case_passed("plain");

    for (language, file) in [("py", "py.py"), ("rust", "rust/Cargo.toml"), ("c", "c.c")] {
        project.run_tapgate(&["new", language, "--lang", language]).assert_exit_code(0);
        assert!(!project.read_file(&format!("scenarios/{file}")).is_empty());
    }
    project.run_tapgate(&["list"]).assert_exit_code(0).assert_output_contains("rust");
    let registry = project.read_file("registry.toml");
    assert!(registry.starts_with(original_registry) && !registry.replace("\r\n", "").contains('\n'), "{registry}");
    assert!(project.read_file("pyrightconfig.json").contains(".tapgate/sdk/python"));
}

#[test]
fn new_rejects_invalid_arguments_and_changes_nothing() {
    let project = Project::new("[lanes.tenant]\n[lanes.admin]\n");
    project.add_scenario("taken", "tenant", "").write_file("scenarios/mine.ts", "mine");
    let before = project.read_file("registry.toml");
    project
        .run_tapgate(&["new", "a"])
        .assert_exit_code(2)
        .assert_output_contains("--lane")
        .assert_output_contains("tenant, admin");
    project
        .run_tapgate(&["new", "a", "--lane", "tennant"])
        .assert_exit_code(2)
        .assert_output_contains("did you mean `tenant`");
    project
        .run_tapgate(&["new", "../a", "--lane", "tenant"])
        .assert_exit_code(2)
        .assert_output_contains("cannot be an id");
    project.run_tapgate(&["new", "taken", "--lane", "tenant"]).assert_exit_code(2).assert_output_contains("already");
    project
        .run_tapgate(&["new", "mine", "--lane", "tenant"])
        .assert_exit_code(2)
        .assert_output_contains("already exists");
    assert_eq!((project.read_file("registry.toml"), project.read_file("scenarios/mine.ts")), (before, "mine".into()));
}

#[test]
fn the_declarations_type_a_scenario() {
    let deno = find_program("deno");
    if !check_prerequisite("deno", deno.is_some()) {
        return;
    }
    let project = create_initialized_project();
    let tutorial = std::fs::read_to_string(get_repository_root().join("docs/typescript.md")).unwrap();
    let complete_examples =
        tutorial.split("```").filter_map(|block| block.strip_prefix("ts\n")).filter(|code| code.contains("import "));
    for (index, code) in complete_examples.enumerate() {
        project.write_file(&format!("scenarios/tutorial-{index}.ts"), code);
    }
    let in_page = "import { browser, context } from 'tapgate';\n\
        browser.open('app').evaluate(() => [...document.querySelectorAll('li')].map((item) => item.innerText));\n\
        await fetch(new URL('http://127.0.0.1/'), { method: 'PUT', body: context.fixtureBytes('a.bin') });";
    project.write_file("scenarios/in-page.ts", in_page);
    project.write_file("deno.json", r#"{ "imports": { "tapgate": "./.tapgate/sdk/typescript/index.d.ts" }, "compilerOptions": { "lib": ["esnext"] } }"#);
    let run_deno_check = || {
        let output = Command::new(deno.as_ref().unwrap())
            .args(["check", "scenarios"])
            .current_dir(project.get_suite_directory())
            .output()
            .unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned())
    };
    assert!(project.resolve_path("scenarios/tutorial-1.ts").exists());
    assert!(run_deno_check().0, "{}", run_deno_check().1);
    project.write_file("scenarios/wrong.ts", "import { http } from 'tapgate';\nhttp.client().get('/', { jsn: 1 });");
    assert!(run_deno_check().1.contains("'jsn' does not exist"));
}

#[test]
fn mypy_accepts_a_scenario_with_the_documented_path() {
    let mypy = find_program("mypy");
    if !check_prerequisite("mypy", mypy.is_some()) {
        return;
    }
    let project = create_initialized_project();
    project.run_tapgate(&["new", "orders", "--lang", "py"]).assert_exit_code(0);
    project.write_file("mypy.ini", "[mypy]\nmypy_path = .tapgate/sdk/python\n");
    let mut command = Command::new(mypy.unwrap());
    let output = command.args(["--strict", "scenarios"]).current_dir(project.get_suite_directory()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
