//! Faulty guests, and files that are not valid components.

mod capped;

use crate::support::{MockResponse, Project, Server};

/// A component with this core module body, whose `run` returns a pointer to `ok`.
fn build_component(imports: &str, core: &str) -> Vec<u8> {
    wat::parse_str(format!(
        r#"(component {imports}
            (core module $m (memory (export "memory") 1) {core})
            (core instance $i (instantiate $m))
            (type $e (record (field "code" string) (field "message" string)))
            (export $error "error" (type $e))
            (func (export "run") (result (result (error $error)))
                (canon lift (core func $i "run") (memory (core memory $i "memory")))))"#
    ))
    .unwrap()
}

fn build_component_running(body: &str) -> Vec<u8> {
    build_component("", &format!(r#"(func $run (export "run") (result i32) {body} (i32.const 0))"#))
}

fn add_component_scenario(project: &Project, id: &str, lane: &str, wasm: &[u8]) {
    project.write_file(&format!("scenarios/{id}.wasm"), wasm);
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = \"scenarios/{id}.wasm\"\nlane = \"{lane}\""));
}

#[test]
fn faulty_guest_fails_alone_and_is_torn_down() {
    let server = Server::start(|request| match request.target.as_str() {
        "/stalled" => MockResponse::raw(|stream| drop(std::io::Read::read(stream, &mut [0]))),
        _ => MockResponse::new(200, vec![b'x'; 1 << 20]),
    });
    let project = Project::new(&server.format_registry());
    project.append_to_registry(
        "memory = \"32MiB\"\nmax_output = \"64 kB\"\n[lanes.short]\ntimeout = \"1s\"\nhttp = [{ surface = \"api\" }]",
    );
    project
        .append_to_registry("[app]\nadapter = [\"python3\", \"adapter.py\"]")
        .write_file("adapter.py", include_str!("../run/adapter.py"));

    let start_spins =
        r#"(func $start (loop $l (br $l))) (start $start) (func (export "run") (result i32) (i32.const 0))"#;
    let grows = "(loop $l (drop (memory.grow (i32.const 16))) (br $l))";
    let two_memories = r#"(memory 300) (memory 300) (func (export "run") (result i32) (i32.const 0))"#;
    let table = "(memory 500) (table 1000000 funcref)";
    let table = &format!(r#"{table} (func (export "run") (result i32) (i32.const 0))"#);
    let components = [
        ("traps", "runtime", build_component_running("unreachable"), "unreachable"),
        ("recurses", "runtime", build_component_running("(drop (call $run))"), "call stack exhausted"),
        ("spins", "short", build_component_running("(loop $l (br $l))"), "timed out after 1s"),
        ("spins-at-start", "short", build_component("", start_spins), "timed out after 1s"),
        ("grows", "runtime", build_component_running(grows), "over 32MiB"),
        ("two-memories", "runtime", build_component("", two_memories), "over 32MiB"),
        ("table", "runtime", build_component("", table), "over 32MiB"),
        (
            "errs-first",
            "runtime",
            build_component_running("(i32.store (i32.const 0) (i32.const 1))"),
            "raised an error",
        ),
        ("checks-nothing", "runtime", build_component_running(""), "no check was made"),
    ];
    let scripts = [
        ("sleeps", "short", "await new Promise((wake) => setTimeout(wake, 1e6));", "timed out after 1s"),
        ("waits", "short", "http.surface('api').get('/stalled');", "timed out after 1s"),
        (
            "polls",
            "short",
            "check.eventually(() => check.equal(1, 2, 'never'), { timeout: 1e6 });",
            "timed out after 1s",
        ),
        (
            "allocates",
            "runtime",
            "const all = []; for (;;) try { all.push(new Uint8Array(1 << 20)) } catch {}",
            "over 32MiB",
        ),
        ("hoards", "runtime", "const all = []; for (;;) all.push(http.surface('api').get('/'));", "over 32MiB"),
        ("prints", "runtime", "for (;;) console.log('x'.repeat(999));", "over 64kB"),
        ("notes", "runtime", "for (;;) try { log.info('') } catch {}", "over 64kB"),
        ("fails-forever", "runtime", "for (;;) check.ok(false);", "condition"),
        ("handles", "runtime", "const all = []; for (;;) all.push(http.client());", "handles"),
    ];
    components.iter().for_each(|(id, lane, wasm, _)| add_component_scenario(&project, id, lane, wasm));
    for (id, lane, body, _) in scripts {
        project.add_scenario(id, lane, &format!("check.ok(true); {body}"));
    }
    project.add_scenario("fine", "runtime", "check.status(http.surface('api').get('/'), 200);");

    let causes = components.iter().map(|it| (it.0, it.3)).chain(scripts.iter().map(|it| (it.0, it.3)));
    causes.fold(
        project.run_suite(&["--jobs", "4"]).assert_exit_code(1).assert_case_passed("fine"),
        |output, (id, cause)| output.assert_case_failed(id, cause),
    );
    assert_eq!(project.read_file("calls.log").matches("teardown").count(), components.len() + scripts.len() + 1);
}

#[test]
fn a_file_that_is_no_scenario_stops_the_run_before_anything_runs() {
    let newer = r#"(import "tapgate:scenario/http@0.1.9" (instance (export "teleport" (func))))"#;
    let run = r#"(func (export "run") (result i32) (i32.const 0))"#;
    let files = [
        (b"#!/bin/sh".to_vec(), "not a WebAssembly component"),
        (Vec::new(), "not a WebAssembly component"),
        (wat::parse_str("(module)").unwrap(), "a core module"),
        (build_component_running("")[..40].to_vec(), "damaged"),
        (wat::parse_str("(component)").unwrap(), "does not export `run"),
        (build_component(newer, run), "built for tapgate:scenario@0.1.9"),
        (build_component(r#"(import "acme:shell/exec" (instance (export "spawn" (func))))"#, run), "acme:shell/exec"),
    ];
    for (wasm, cause) in files {
        let server = Server::start_echo();
        let project = Project::new(&server.format_registry());
        add_component_scenario(
            project.add_scenario("fine", "runtime", "check.status(http.surface('api').get('/'), 200);"),
            "bad",
            "runtime",
            &wasm,
        );
        let output = project
            .run_suite(&[])
            .assert_exit_code(2)
            .assert_output_contains(cause)
            .assert_output_contains("registry.toml:14:1: scenarios.bad.source");
        assert!(output.read_report_file("run.tap").contains("Bail out!"));
        assert_eq!(server.get_connection_count(), 0);
        project.run_tapgate(&["check"]).assert_exit_code(2).assert_output_contains(cause);
    }
}

#[test]
fn the_compile_cache_is_private_keyed_by_content_and_survives_damage() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new("[lanes.l]");
    let run = || project.run_suite_with_env(&[], &[("TAPGATE_CACHE_DIR", "../cache")]);
    let entries = || std::fs::read_dir(project.resolve_path("../cache/compiled")).unwrap().map(|it| it.unwrap().path());
    add_component_scenario(&project, "it", "l", &build_component_running(""));
    run().assert_case_failed("it", "no check");
    project.write_file("scenarios/it.wasm", build_component_running("unreachable"));
    run().assert_case_failed("it", "unreachable");
    assert_eq!(entries().filter(|entry| entry.extension().unwrap() == "cwasm").count(), 2);

    entries().for_each(|entry| std::fs::write(entry, "damaged").unwrap());
    run().assert_case_failed("it", "unreachable");

    std::fs::set_permissions(project.resolve_path("../cache/compiled"), std::fs::Permissions::from_mode(0o777))
        .unwrap();
    run().assert_exit_code(3).assert_output_contains("another user can write to it");
    project
        .run_suite_with_env(&[], &[("TAPGATE_CACHE_DIR", "scenarios/cache")])
        .assert_exit_code(2)
        .assert_output_contains("error[cache-in-roots]");
}

#[test]
fn memory_is_reset_between_cases() {
    let project = Project::new("[lanes.l]");
    // Traps unless its own first page, and a page beyond it, are still zero.
    let probe = |at: u32| {
        format!("(if (i32.load (i32.const {at})) (then unreachable)) (i32.store (i32.const {at}) (i32.const 7))")
    };
    add_component_scenario(
        &project,
        "it",
        "l",
        &build_component_running(&format!("(drop (memory.grow (i32.const 200))) {} {}", probe(512), probe(12 << 20))),
    );
    project.add_scenario("script", "l", "check.ok(globalThis.left === undefined); globalThis.left = 1;");
    project
        .run_suite(&["--jobs", "1", "--repeat", "6"])
        .assert_case_failed(r"it\#6", "no check was made")
        .assert_case_passed(r"script\#6")
        .assert_output_excludes("unreachable");
}
