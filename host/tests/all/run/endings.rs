//! Scenarios that end early, late or never.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::support::{MockResponse, Project, Server};

#[test]
fn python_fails_wherever_it_raises() {
    let project = Project::new("[lanes.l]");
    let sources = [
        ("on-import", "raise ValueError('spilt')\ndef run(): assert True"),
        ("first", "def run():\n    raise ValueError('spilt')\n    assert True"),
        ("awaited", "async def one(): assert True\nasync def run():\n    await one()\n    raise ValueError('spilt')"),
    ];
    for (id, source) in sources {
        project.write_file(&format!("scenarios/{id}.py"), format!("{source}\n"));
        project.append_to_registry(&format!("[scenarios.{id}]\nsource = 'scenarios/{id}.py'\nlane = 'l'"));
    }
    sources.iter().fold(project.run_suite(&[]).assert_exit_code(1), |output, (id, _)| {
        output.assert_case_failed(id, "ValueError: spilt")
    });
}

#[test]
fn a_timeout_stops_the_work_and_the_next_case_runs() {
    let open = Arc::new(AtomicUsize::new(0));
    let server = Server::start(move |request| match (request.target.as_str(), open.clone()) {
        ("/stalled", open) => MockResponse::raw(move |stream| {
            open.fetch_add(1, SeqCst);
            let _ = std::io::copy(stream, &mut std::io::sink());
            open.fetch_sub(1, SeqCst);
        }),
        (_, open) => MockResponse::new(200, open.load(SeqCst).to_string()),
    });
    let project = Project::new(&server.format_registry());
    project.append_to_registry("[lanes.short]\ntimeout = '300ms'\nhttp = [{ surface = 'api' }]");
    let hangs = [
        ("spins", "for (;;);", "while True: pass"),
        ("sleeps", "await new Promise((wake) => setTimeout(wake, 1e6));", "time.sleep(1000)"),
        ("waits", "http.surface('api').get('/stalled');", "http.surface('api').get('/stalled')"),
    ];
    project.write_file(
        "scenarios/hang.py",
        "import time\nfrom tapgate import *\ndef run():\n    assert True\n    exec(context.param('code'))\n",
    );
    for (id, typescript, python) in hangs {
        project.add_scenario(&format!("{id}-ts"), "short", &format!("check.ok(true); {typescript}"));
        project.append_to_registry(&format!(
            "[scenarios.{id}-py]\nsource = 'scenarios/hang.py'\nlane = 'short'\nparams.code = {python:?}"
        ));
    }
    project.add_scenario(
        "next",
        "runtime",
        "check.eventually(() => check.equal(http.surface('api').get('/').text(), '0'));",
    );
    let output = project.run_suite(&["--jobs", "1"]).assert_exit_code(1).assert_case_passed("next");
    hangs.iter().fold(output, |output, (id, ..)| {
        output
            .assert_case_failed(&format!("{id}-ts"), "timed out after 300ms")
            .assert_case_failed(&format!("{id}-py"), "timed out after 300ms")
    });
}
