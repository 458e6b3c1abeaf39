//! Sockets, the environment and the host's files, from a bare component and from a script.

use crate::support::{Project, Server};

/// Adds a component whose `run` calls `imported` of `interface`, and checks `condition`. The callee
/// may write its result at address 64.
fn add_component(project: &Project, id: &str, [interface, imported]: [&str; 2], signature: [&str; 3], condition: &str) {
    let [lifted, core, arguments] = signature;
    let text = format!(
        r#"(component
          (import "{interface}" (instance $system (export "{imported}" (func {lifted}))))
          (import "tapgate:scenario/assert@0.1.0" (instance $assert
            (export "ok" (func (param "condition" bool) (param "name" string) (result bool)))))
          (core module $heap
            (memory (export "memory") 2)
            (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 1024))
          (core instance $heap (instantiate $heap))
          (alias core export $heap "memory" (core memory $memory))
          (alias core export $heap "realloc" (core func $realloc))
          (core func $call (canon lower (func $system "{imported}") (memory $memory) (realloc $realloc)))
          (core func $ok (canon lower (func $assert "ok") (memory $memory)))
          (core module $main
            (import "host" "memory" (memory 2))
            (import "host" "call" (func $call {core}))
            (import "host" "ok" (func $ok (param i32 i32 i32) (result i32)))
            (func (export "run") (result i32)
              (i32.store (i32.const 68) (i32.const -1))
              (call $call {arguments})
              (drop (call $ok {condition} (i32.const 0) (i32.const 0)))
              i32.const 0))
          (core instance $main (instantiate $main (with "host" (instance
            (export "memory" (memory $memory)) (export "call" (func $call)) (export "ok" (func $ok))))))
          (type $record (record (field "code" string) (field "message" string)))
          (export $error "error" (type $record))
          (func (export "run") (result (result (error $error))) (canon lift (core func $main "run") (memory $memory))))"#
    );
    project.write_file(&format!("scenarios/{id}.wasm"), wat::parse_str(text).unwrap());
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = \"scenarios/{id}.wasm\"\nlane = \"runtime\""));
}

#[test]
fn creating_a_socket_is_denied() {
    let project = Project::new("[lanes.runtime]\n");
    let constructors = [
        ("tcp-create-socket", "create-tcp-socket"),
        ("udp-create-socket", "create-udp-socket"),
        ("instance-network", "instance-network"),
    ];
    for (interface, function) in constructors {
        add_component(
            &project,
            function,
            [&format!("wasi:sockets/{interface}@0.2.0"), function],
            [""; 3],
            "(i32.const 1)",
        );
    }
    let output = project.run_suite(&[]).assert_exit_code(1);
    constructors.iter().fold(output, |output, (_, id)| {
        output.assert_case_failed(id, "denied: open a socket").assert_case_failed(id, "offers no sockets")
    });
}

#[test]
fn the_environment_and_the_arguments_are_empty() {
    let project = Project::new("[lanes.runtime]\n");
    let is_empty = "(i32.eqz (i32.load (i32.const 68)))";
    for (function, item) in [("get-environment", "(tuple string string)"), ("get-arguments", "string")] {
        let signature = [&format!("(result (list {item}))"), "(param i32)", "(i32.const 64)"];
        add_component(&project, function, ["wasi:cli/environment@0.2.0", function], signature, is_empty);
    }
    project
        .run_suite_with_env(&[], &[("PLANTED", "in-the-environment")])
        .assert_exit_code(0)
        .assert_case_passed("get-environment")
        .assert_case_passed("get-arguments");
}

#[test]
fn a_component_cannot_import_what_the_world_lacks() {
    let project = Project::new("[lanes.runtime]\n");
    add_component(&project, "web", ["wasi:http/outgoing-handler@0.2.0", "handle"], [""; 3], "(i32.const 1)");
    project
        .run_suite(&[])
        .assert_exit_code(2)
        .assert_output_contains("the sandbox does not offer")
        .assert_output_contains("wasi:http/outgoing-handler");
}

#[test]
fn the_audit_lists_the_imports_of_a_component() {
    let project = Project::new("[lanes.runtime]\n");
    add_component(
        &project,
        "dial",
        ["wasi:sockets/instance-network@0.2.0", "instance-network"],
        [""; 3],
        "(i32.const 1)",
    );
    project.run_tapgate(&["audit"]).assert_exit_code(0).assert_output_contains("imports wasi:sockets, assert");
}

#[test]
fn typescript_has_no_system_access() {
    let project = Project::new("[lanes.runtime]\n");
    let code = "for (const name of ['Deno', 'Bun', 'std', 'os']) {
          check.equal(typeof globalThis[name], 'undefined', name);
        }
        let value; try { value = process.env.PLANTED; } catch {}
        check.equal(typeof value, 'undefined');";
    project
        .add_scenario("globals", "runtime", code)
        .run_suite_with_env(&[], &[("PLANTED", "in-the-environment")])
        .assert_exit_code(0);
    project.write_file("scenarios/globals.ts", "export default () => { new WebSocket(''); };");
    project.run_suite(&[]).assert_exit_code(1).assert_case_failed("globals", "WebSocket");
    for module in ["node:dgram", "node:fs", "child_process"] {
        project.write_file("scenarios/globals.ts", format!("import '{module}';\nexport default () => {{}};"));
        project.run_suite(&[]).assert_exit_code(2).assert_output_contains("does not offer this module of Node.js");
    }
}

#[test]
fn python_has_no_system_access() {
    let project = Project::new("[lanes.runtime]\n");
    let target = Server::start_echo();
    project.write_file("note.txt", "not-for-scenarios");
    let note = project.resolve_path("note.txt").display().to_string();
    let attempts = [
        ("environment", "assert os.environ['PLANTED']".to_owned()),
        ("read", format!("open('{note}').read()")),
        ("write", format!("open('{note}', 'w').write('x')")),
        ("list", format!("os.listdir('{}')", project.get_suite_directory().display())),
        ("connect", format!("__import__('socket').create_connection(('127.0.0.1', {}))", target.port)),
    ];
    for (id, code) in &attempts {
        let source = format!("import os\nfrom tapgate import check\ndef run():\n    {code}\n    check.ok(True)\n");
        project.write_file(&format!("scenarios/{id}_case.py"), source);
        project
            .append_to_registry(&format!("[scenarios.{id}]\nsource = \"scenarios/{id}_case.py\"\nlane = \"runtime\""));
    }
    let output = project.run_suite_with_env(&[], &[("PLANTED", "in-the-environment")]).assert_exit_code(1);
    let output = ["read", "write", "list"].iter().fold(output, |output, id| output.assert_case_failed(id, "Error"));
    output.assert_case_failed("environment", "KeyError").assert_case_failed("connect", "socket");
    assert_eq!((project.read_file("note.txt").as_str(), target.get_connection_count()), ("not-for-scenarios", 0));
}
