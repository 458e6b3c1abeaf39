//! The clients in a scenario with `def run()`, which has no files.

use std::fs;
use std::os::unix::fs::symlink;

use super::find_environment;
use super::overlap::start_barrier_server;
use crate::support::{Project, Server};

fn add_scenario(project: &Project, id: &str, source: &str) {
    project.write_file(&format!("scenarios/{id}.py"), source);
    project.append_to_registry(&format!("[scenarios.{id}]\nsource = 'scenarios/{id}.py'\nlane = 'runtime'"));
}

#[test]
fn installed_clients_work_and_keep_the_missing_value_guard() {
    let Some(environment) = find_environment() else { return };
    let api = Server::start_echo();
    let project = Project::new(&format!("roots = ['scenarios', {environment:?}]\n{}", api.format_registry()));
    let url = &api.url;
    add_scenario(
        &project,
        "blocking",
        &format!("import requests\ndef run():\n    assert requests.get('{url}/a').ok\n"),
    );
    let source = format!(
        "import httpx\nasync def run():\n    async with httpx.AsyncClient() as client:\n        \
         assert (await client.get('{url}/b')).status_code == 200\n"
    );
    add_scenario(&project, "asynchronous", &source);
    let source = format!("import requests\ndef run():\n    assert requests.get(f'{url}/orders/{{None}}').ok\n");
    add_scenario(&project, "missing", &source);
    let version_directory = fs::read_dir(environment.join("lib")).unwrap().next().unwrap().unwrap().path();
    symlink(version_directory.join("site-packages"), project.resolve_path("scenarios/site-packages")).unwrap();
    project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_passed("blocking")
        .assert_case_passed("asynchronous")
        .assert_case_failed("missing", "contains `None`");
    assert_eq!(api.list_request_lines().len(), 2);
}

#[test]
fn threads_overlap_and_are_joined_at_the_end() {
    let api = start_barrier_server();
    let project = Project::new(&api.format_registry());
    let source = format!(
        "from threading import Thread\nfrom urllib.request import urlopen\n\
         def send():\n    assert urlopen('{}/barrier/3/scenario').status == 200\n\
         def run():\n    for _ in range(3):\n        Thread(target=send).start()\n",
        api.url
    );
    add_scenario(&project, "overlapping", &source);
    let source =
        "from threading import Thread\ndef run():\n    assert True\n    Thread(target=lambda: 1 / 0).start()\n";
    add_scenario(&project, "raising", source);
    project.run_suite(&[]).assert_case_passed("overlapping").assert_case_failed("raising", "ZeroDivisionError");
    assert_eq!(api.list_request_lines().len(), 3);
}

#[test]
fn unawaited_tasks_and_futures_fail() {
    let project = Project::new("[lanes.runtime]");
    let prelude = "import asyncio\nfrom concurrent.futures import ThreadPoolExecutor\nfrom tapgate import check\n\
                   tasks = []\nasync def get_missing_key():\n    return {}['key']\n\
                   async def verify_later():\n    check.ok(await asyncio.sleep(60))\n\
                   async def run():\n    ";
    let cases = [
        ("dropped", "asyncio.create_task(get_missing_key())", "KeyError"),
        ("referenced", "tasks.append(asyncio.create_task(get_missing_key()))", "KeyError"),
        ("pending", "asyncio.create_task(verify_later())", "`verify_later` was never awaited"),
        ("future", "ThreadPoolExecutor().submit(lambda: 1 / 0)", "ZeroDivisionError"),
        ("task-condition", "check.ok(asyncio.create_task(asyncio.sleep(0, False)))", "always true"),
        ("future-condition", "check.ok(ThreadPoolExecutor().submit(bool))", "always true"),
    ];
    for (id, statement, _) in cases {
        add_scenario(&project, id, &format!("{prelude}{statement}\n    check.ok(await asyncio.sleep(0.01, True))\n"));
    }
    let mut output = project.run_suite(&[]);
    for (id, _, cause) in cases {
        output = output.assert_case_failed(id, cause);
    }
}

#[test]
fn calls_of_the_sdk_in_threads_overlap_or_fail() {
    let api = start_barrier_server();
    let project = Project::new(&api.format_registry());
    let prelude = "import time\nfrom concurrent.futures import ThreadPoolExecutor\nfrom tapgate import *\n\
                   def send(_):\n    return [http.surface('api').get(f'/barrier/3/{n}').status for n in range(2)]\n\
                   def run():\n    executor = ThreadPoolExecutor(3)\n    ";
    for (id, body) in [
        ("overlapping", "assert list(executor.map(send, range(3))) == [[200, 200]] * 3"),
        ("adapter", "assert list(executor.map(app.call, ['a', 'b']))"),
        ("blocking", "assert list(executor.map(http.all, [[], []])) == [[], []]"),
        (
            "polling",
            "executor.submit(check.equal, 'thread', 'other'); results = iter([False, True]); \
             check.eventually(lambda: time.sleep(0.01) or next(results))",
        ),
    ] {
        add_scenario(&project, id, &format!("{prelude}{body}\n"));
    }
    project
        .run_suite(&[])
        .assert_case_passed("overlapping")
        .assert_case_failed("blocking", "`http.all` is not supported in concurrent threads")
        .assert_case_failed("adapter", "`tapgate.app` is not supported in concurrent threads")
        .assert_case_failed("polling", "other");
}

#[test]
fn requests_past_the_concurrency_limit_wait_in_a_queue() {
    let api = Server::start_echo();
    let project = Project::new(&api.format_registry());
    let source = format!(
        "from http.client import HTTPConnection\ndef run():\n    \
         connections = [HTTPConnection('127.0.0.1', {}) for _ in range(1000)]\n    \
         for connection in connections:\n        connection.request('GET', '/')\n    \
         assert [connection.getresponse().status for connection in connections] == [200] * 1000\n",
        api.port
    );
    add_scenario(&project, "many", &source);
    project.run_suite(&[]).assert_exit_code(0);
    // A surface's health check opens one more.
    assert!(api.get_connection_count() <= 257, "{}", api.get_connection_count());
}
