//! However a run ends, none of its objects remains on the engine.

use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tapgate_config::text::compute_sha256_hex;

use super::proxy::{self, ProxyAction};
use super::{add_docker_scenario, create_suite, format_lane, list_leftover_objects, run_docker};
use crate::support::{Project, Server, wait_until};

/// Creates a network, a volume, the anonymous volume of an image, a relay and two containers.
const CREATE_OBJECTS: &str = r#"const server = docker.start({ image: "tapgate-test/redis", mounts: { "/v": docker.volume() }, ready: { port: 6379 } });
    startIdle().pause();
    context.writeOut("up", "");"#;

fn create_private_suite() -> Project {
    let project = create_suite();
    project.append_to_registry(&format_lane("private", ", network = \"private\""));
    project
}

/// Starts a run that creates its objects and then blocks. Also returns its anonymous volumes, which have no label.
fn start_waiting_run(project: &Project, report: &str) -> (Child, Vec<String>) {
    let child = project.build_command(&["run", "--report-dir", report]).spawn().unwrap();
    wait_until("its containers are up", || project.resolve_path(report).join("cases/it/out/up").exists());
    let redis = list_leftover_objects(project).into_iter().filter(|name| name.contains("redis"));
    let volumes =
        redis.map(|name| run_docker(&["inspect", "--format", "{{range .Mounts}}{{println .Name}}{{end}}", &name]));
    (child, volumes.flat_map(|names| names.lines().map(String::from).collect::<Vec<_>>()).collect())
}

fn create_waiting_suite() -> Project {
    let project = create_private_suite();
    add_docker_scenario(&project, "it", "private", &format!("{CREATE_OBJECTS} server.wait();"));
    project
}

fn send_signal(id: u32, signal: Signal) {
    kill_process(Pid::from_raw(id as i32).unwrap(), signal).unwrap();
}

fn has_any_volume(volumes: &[String]) -> bool {
    run_docker(&["volume", "ls", "--quiet"]).lines().any(|name| volumes.iter().any(|volume| volume == name))
}

/// Kills the run and its reaper together, as the termination of their cgroup would.
fn kill_run_and_reaper(mut run: Child) {
    let children = Command::new("ps").args(["-o", "pid=,args=", "--ppid", &run.id().to_string()]).output().unwrap();
    let children = String::from_utf8(children.stdout).unwrap();
    let reaper = children.lines().find(|line| line.contains("--reap-containers-of")).unwrap();
    send_signal(reaper.split_whitespace().next().unwrap().parse().unwrap(), Signal::KILL);
    run.kill().unwrap();
    run.wait().unwrap();
}

#[test]
fn no_object_remains_after_a_failure_a_trap_or_a_timeout() {
    require_engine!();
    let project = create_private_suite();
    add_docker_scenario(&project, "fails", "private", &format!("{CREATE_OBJECTS} must.ok(false, 'on purpose');"));
    add_docker_scenario(&project, "traps", "private", &format!("{CREATE_OBJECTS} await new Promise(() => {{}});"));
    // These timeouts expire at different steps of a container's creation.
    let timeouts = ["30ms", "100ms", "300ms", "1s", "3s"];
    for timeout in timeouts {
        add_docker_scenario(
            &project,
            &format!("late-{timeout}"),
            "private",
            &format!("{CREATE_OBJECTS} server.wait();"),
        );
        project.append_to_registry(&format!("timeout = \"{timeout}\""));
    }
    let output = project
        .run_suite(&[])
        .assert_exit_code(1)
        .assert_case_failed("fails", "on purpose")
        .assert_case_failed("traps", "")
        .assert_output_excludes("were not removed");
    assert!(output.report_directory.join("cases/traps/out/up").exists());
    timeouts
        .into_iter()
        .fold(output, |output, timeout| output.assert_case_failed(&format!("late-{timeout}"), "timeout"));
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn no_object_remains_after_an_interrupt() {
    require_engine!();
    let project = create_waiting_suite();
    let (run, volumes) = start_waiting_run(&project, "../report");
    assert_eq!((list_leftover_objects(&project).len(), volumes.len()), (5, 2));
    send_signal(run.id(), Signal::INT);
    project.wait_for_output(run).assert_exit_code(130);
    assert_eq!(list_leftover_objects(&project), [""; 0]);
    assert!(!has_any_volume(&volumes));
}

#[test]
fn sigkill_removes_only_the_objects_of_the_killed_run() {
    require_engine!();
    let project = create_waiting_suite();
    let (survivor, _) = start_waiting_run(&project, "../report");
    let survivor_objects = list_leftover_objects(&project);
    let (mut killed, _) = start_waiting_run(&project, "../killed");
    killed.kill().unwrap();
    killed.wait().unwrap();
    wait_until("the killed run's objects are gone", || list_leftover_objects(&project).len() <= survivor_objects.len());
    project.run_tapgate(&["clean"]).assert_exit_code(0).assert_output_contains("removed 0 containers");
    assert_eq!(list_leftover_objects(&project), survivor_objects);
    send_signal(survivor.id(), Signal::TERM);
    project.wait_for_output(survivor).assert_exit_code(143);
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn clean_or_the_next_run_removes_objects_that_outlive_the_reaper() {
    require_engine!();
    let project = create_waiting_suite();
    let (run, volumes) = start_waiting_run(&project, "../first");
    kill_run_and_reaper(run);
    Project::empty().run_tapgate(&["clean"]).assert_exit_code(0).assert_output_contains("removed 0 containers");
    project
        .run_tapgate(&["clean"])
        .assert_exit_code(0)
        .assert_output_contains("removed 3 containers, 1 volume, 1 network");
    assert!(list_leftover_objects(&project).is_empty() && !has_any_volume(&volumes));

    kill_run_and_reaper(start_waiting_run(&project, "../second").0);
    assert_eq!(list_leftover_objects(&project).len(), 5);
    add_docker_scenario(&project, "plain", "pod", "check.ok(true);").run_suite(&["plain"]).assert_exit_code(0);
    assert_eq!(list_leftover_objects(&project), [""; 0]);
}

#[test]
fn the_reaper_uses_its_original_engine_when_the_user_changes_context() {
    require_engine!();
    let project = create_suite();
    add_docker_scenario(&project, "it", "pod", r#"const live = startIdle(); context.writeOut("up", ""); live.wait();"#);
    let host = run_docker(&["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"]);
    let switch_context = |name: &str, host: &str| {
        let metadata = json!({ "Name": name, "Endpoints": { "docker": { "Host": host } } });
        project
            .write_file(&format!("config/contexts/meta/{}/meta.json", compute_sha256_hex(name)), metadata.to_string());
        project.write_file("config/config.json", json!({ "currentContext": name }).to_string());
    };
    switch_context("real", &host);
    let mut command = project.build_command(&["run", "--report-dir", "../report"]);
    command.env_remove("DOCKER_HOST").env_remove("DOCKER_CONTEXT").env("DOCKER_CONFIG", project.resolve_path("config"));
    let mut run = command.spawn().unwrap();
    wait_until("its containers are up", || project.resolve_path("../report/cases/it/out/up").exists());
    let other = Server::start_echo();
    switch_context("other", &other.url);
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until("the reaper has removed them", || list_leftover_objects(&project).is_empty());
    assert_eq!(other.get_connection_count(), 0);
}

#[test]
fn a_container_that_the_engine_creates_after_its_request_failed_is_removed() {
    require_engine!();
    let project = create_suite();
    // The container is created after the teardown, while the reaper's first list request is blocked.
    let has_reaper_listed = Arc::new(AtomicBool::new(false));
    let is_created = Arc::new(AtomicBool::new(false));
    let listed_flag = has_reaper_listed.clone();
    let created_flag = is_created.clone();
    let host = proxy::start_proxy(&project, move |line| {
        if line.contains("/containers/create") {
            let listed_flag = listed_flag.clone();
            return ProxyAction::ForwardLater(Box::new(move || {
                wait_until("the reaper lists containers", || listed_flag.load(SeqCst))
            }));
        }
        if line.contains("/containers/json") {
            listed_flag.store(true, SeqCst);
            wait_until("the container is created", || created_flag.load(SeqCst));
        }
        ProxyAction::Forward(line.into())
    });
    add_docker_scenario(&project, "it", "pod", "startIdle();")
        .run_suite_with_env(&[], &[("DOCKER_HOST", &host)])
        .assert_exit_code(1);
    wait_until("the container is created", || {
        has_reaper_listed.load(SeqCst) && list_leftover_objects(&project).len() == 1
    });
    is_created.store(true, SeqCst);
    wait_until("the reaper has removed it", || list_leftover_objects(&project).is_empty());
}
