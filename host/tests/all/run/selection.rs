use crate::support::{Project, Server};

fn create_project() -> Project {
    let project = Project::new("[lanes.a]\n[lanes.b]\n[variants.x]\n[variants.y]\n[variants.z]");
    let pass = "check.ok(true);";
    project.add_scenario("order-new", "a", pass).append_to_registry("tags = ['smoke']\ndescription = 'Makes one'");
    project.add_scenario("order-old", "b", pass).append_to_registry("excluded = 'too slow'");
    project.add_scenario("login", "b", pass).append_to_registry("tags = ['smoke']\ngaps = { z = 'has no accounts' }");
    project
}

fn list_case_names(project: &Project, args: &[&str]) -> Vec<String> {
    let listing = project.run_tapgate(&[&["list"], args].concat()).assert_exit_code(0).stdout;
    listing.lines().map(|line| line.split(' ').next().unwrap().into()).collect()
}

#[test]
fn kinds_of_filter_narrow_each_other() {
    let project = create_project();
    assert_eq!(list_case_names(&project, &[]), ["order-new", "order-old", "x/login", "y/login"]);
    assert_eq!(list_case_names(&project, &["order-*"]), ["order-new", "order-old"]);
    assert_eq!(list_case_names(&project, &["y/login", "order-new"]), ["order-new", "y/login"]);
    assert_eq!(list_case_names(&project, &["--variant", "x"]), ["x/login"]);
    assert_eq!(list_case_names(&project, &["--tag", "smoke", "--lane", "b"]), ["x/login", "y/login"]);
    project
        .run_tapgate(&["list"])
        .assert_output_contains("order-new  a  Makes one [smoke]")
        .assert_output_contains("(excluded: too slow)");
    let json: serde_json::Value =
        serde_json::from_str(&project.run_tapgate(&["list", "--format", "json"]).stdout).unwrap();
    assert_eq!((&json[2]["variant"], &json[2]["lane"]), (&"x".into(), &"b".into()));
}

#[test]
fn a_filter_that_matches_nothing_runs_nothing() {
    let project = create_project();
    project
        .run_suite(&["login", "order-nwe"])
        .assert_exit_code(2)
        .assert_output_contains("did you mean `order-new`?")
        .assert_output_excludes("ok 1");
    project.run_suite(&["--tag", "smok"]).assert_exit_code(2).assert_output_contains("did you mean `smoke`?");
    project.run_suite(&["--lane", "a", "--variant", "x"]).assert_exit_code(2).assert_output_contains("matches no case");
    project
        .run_suite(&["login", "order-new", "--variant", "x"])
        .assert_exit_code(2)
        .assert_output_contains("`order-new` matches no scenario of those");
    project.run_suite(&["[a"]).assert_exit_code(2);
    Project::new("").run_suite(&[]).assert_exit_code(2).assert_output_contains("no scenario");
}

#[test]
fn only_its_id_runs_an_excluded_row() {
    let project = create_project();
    project
        .run_suite(&["order-*"])
        .assert_exit_code(0)
        .assert_output_contains("ok 2 - order-old # SKIP")
        .assert_output_contains("too slow");
    project.run_suite(&["order-*", "--no-skips"]).assert_exit_code(0);
    project.run_suite(&["order-old"]).assert_exit_code(0).assert_case_passed("order-old");
    project.run_suite(&["order-o*"]).assert_exit_code(3);
}

#[test]
fn check_and_dry_run_load_everything_and_touch_nothing() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    project.append_to_registry("[app]\nadapter = ['touch', 'ran']").add_scenario(
        "it",
        "runtime",
        "http.surface('api').get('/');",
    );
    project.run_tapgate(&["check"]).assert_exit_code(0).assert_output_contains("1 lane, 1 scenario, 1 case");
    assert_eq!(project.run_tapgate(&["run", "--dry-run"]).assert_exit_code(0).stdout, "it  runtime\n");
    assert!(
        server.get_connection_count() == 0
            && !project.resolve_path("ran").exists()
            && !project.resolve_path(".tapgate/runs").exists()
    );
    project.write_file("scenarios/it.ts", "export default (");
    project.run_tapgate(&["run", "--dry-run"]).assert_exit_code(2).assert_output_contains("scenarios/it.ts:1");
}

#[test]
fn try_runs_an_unregistered_file_under_a_lane() {
    let server = Server::start_echo();
    let project = Project::new(&server.format_registry());
    project.append_to_registry("[lanes.bare]").write_file(
        "../scratch pad.ts",
        "import { check, http } from 'tapgate'; export default () => check.status(http.surface('api').get('/'), 200);",
    );
    let try_on = |lane| project.run_tapgate(&["try", "../scratch pad.ts", "--lane", lane]);
    try_on("runtime").assert_exit_code(0).assert_case_passed("scratch-pad").assert_output_contains("fatal gate");
    try_on("bare").assert_exit_code(1).assert_case_failed("scratch-pad", "denied");
    try_on("runtim").assert_exit_code(2).assert_output_contains("did you mean `runtime`?");
    project
        .run_tapgate(&["try", "../scratch pad.ts"])
        .assert_exit_code(2)
        .assert_output_contains("--lane")
        .assert_output_contains("runtime, bare");
    project.run_suite(&["scratch-pad"]).assert_exit_code(2);
    assert_eq!(server.list_request_lines(), ["GET /"]);
}

#[test]
fn more_python_scripts_than_jobs_load() {
    let project = Project::new("[lanes.l]");
    // The directory's name keeps each script out of the cache.
    for n in 0..8 {
        project.write_file(
            &format!("scenarios/s{n}.py"),
            format!("def run(): assert len({:?})\n", project.resolve_path(&n.to_string())),
        );
        project.append_to_registry(&format!("[scenarios.s{n}]\nsource = 'scenarios/s{n}.py'\nlane = 'l'"));
    }
    project.run_tapgate(&["check"]).assert_exit_code(0);
}

#[test]
fn a_source_is_a_filter() {
    let project = create_project();
    assert_eq!(list_case_names(&project, &["scenarios/login.ts"]), ["x/login", "y/login"]);
    assert_eq!(list_case_names(&project, &["../suite/scenarios/order-new.ts", "x/login"]), ["order-new", "x/login"]);
    let within =
        project.build_command(&["list", "login.ts"]).current_dir(project.resolve_path("scenarios")).spawn().unwrap();
    project
        .wait_for_output(within)
        .assert_exit_code(0)
        .assert_output_contains("x/login")
        .assert_output_excludes("order");
    project
        .write_file("other/scenarios/login.ts", "")
        .run_tapgate(&["list", "other/scenarios/login.ts"])
        .assert_exit_code(2);
}
