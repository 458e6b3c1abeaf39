//! Pulling, from a registry that the test runs on loopback.

use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::proxy::{self, ProxyAction};
use super::{BUSYBOX, add_docker_scenario, run_docker};
use crate::support::{Project, check_prerequisite, find_free_port, find_program, wait_until};

/// The user `tester`, with the password `open-sesame`.
const HTPASSWD: &str = "tester:$2b$04$1TWbSHQ6/Bu5xFN5MfeBP.yTj1VCsnwuAyazmUHlGOk5sSLr2Ya2a";

struct Registry {
    process: Child,
    host: String,
    image: String,
}

impl Registry {
    fn start_server(project: &Project) -> Self {
        let host = format!("127.0.0.1:{}", find_free_port());
        let config = json!({
            "version": 0.1,
            "http": { "addr": host },
            "storage": { "filesystem": { "rootdirectory": project.resolve_path("../blobs") } },
            "auth": { "htpasswd": { "realm": "test", "path": project.resolve_path("../htpasswd") } },
        });
        project.write_file("../htpasswd", HTPASSWD).write_file("../registry.yml", config.to_string());
        let mut command = Command::new(find_program("docker-registry").unwrap());
        let process = command
            .arg("serve")
            .arg(project.resolve_path("../registry.yml"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let registry = Self { process: process.spawn().unwrap(), image: format!("{host}/app:1"), host };
        wait_until("the registry listens", || TcpStream::connect(&registry.host).is_ok());
        registry
    }

    /// Pushes an image that prints `word`, and leaves no copy on the engine. Returns its digest.
    fn push_image(&self, project: &Project, word: &str) -> String {
        project.write_file(
            "../image/Dockerfile",
            format!("FROM {BUSYBOX}\nCMD [\"echo\", \"{word}\"]\nLABEL from={}", self.host),
        );
        run_docker(&["build", "--quiet", "--tag", &self.image, project.resolve_path("../image").to_str().unwrap()]);
        let push_output =
            run_docker(&["--config", project.resolve_path("signed-in").to_str().unwrap(), "push", &self.image]);
        self.remove_local_images();
        push_output.split_whitespace().rfind(|word| word.starts_with("sha256:")).unwrap().into()
    }

    fn remove_local_images(&self) {
        for id in run_docker(&["images", "--quiet", "--filter", &format!("label=from={}", self.host)]).lines() {
            let _ = Command::new("docker").args(["rmi", "--force", id]).output();
        }
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.remove_local_images();
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn an_image_is_pulled_only_when_granted_with_the_users_credentials() {
    require_engine!();
    if !check_prerequisite("docker-registry", find_program("docker-registry").is_some()) {
        return;
    }
    let project = Project::new("[gate]\nsettle = \"0s\"");
    let registry = Registry::start_server(&project);
    let host = &registry.host;
    let image = &registry.image;
    let auth = BASE64_STANDARD.encode("tester:open-sesame");
    project.write_file("signed-in/config.json", json!({ "auths": { host: { "auth": auth } } }).to_string());
    project.write_file("helped/config.json", json!({ "credHelpers": { host: "test" } }).to_string());
    project.write_executable(
        "bin/docker-credential-test",
        "#!/bin/sh\necho '{\"Username\":\"tester\",\"Secret\":\"open-sesame\"}'",
    );
    let first_digest = registry.push_image(&project, "first");
    registry.push_image(&project, "second");

    for (id, grant, requested_image, word) in [
        ("off", format!("[{image:?}]"), image.clone(), "second"),
        ("on", format!("[{image:?}], pull = true"), image.clone(), "second"),
        ("unknown", format!("[\"{host}/app:2\"], pull = true"), format!("{host}/app:2"), ""),
        ("pinned", format!("[\"{image}@{first_digest}\"], pull = true"), image.clone(), "first"),
        ("unpinned", format!("[{image:?}], pull = true"), format!("{image}@{first_digest}"), "first"),
    ] {
        project.append_to_registry(&format!("[lanes.{id}]\ntimeout = \"4m\"\ndocker = {{ images = {grant} }}"));
        add_docker_scenario(
            &project,
            id,
            id,
            &format!("check.equal(docker.run({{ image: {requested_image:?} }}).stdout, '{word}\\n');"),
        );
    }
    let path = format!("{}:{}", project.resolve_path("bin").display(), std::env::var("PATH").unwrap());
    let run = |id, config| project.run_suite_with_env(&[id], &[("DOCKER_CONFIG", config), ("PATH", &path)]);
    run("off", "signed-in").assert_exit_code(3).assert_output_contains("has no image");
    run("unpinned", "signed-in").assert_exit_code(1).assert_case_failed("unpinned", "denied");
    run("on", "signed-out").assert_exit_code(1).assert_case_failed("on", "cannot pull");
    run("unknown", "signed-in").assert_exit_code(3).assert_output_contains("manifest unknown");
    let output = run("on", "signed-in").assert_exit_code(0);
    assert!(output.read_events("notice").iter().any(|event| event["message"] == format!("pulling {image}")));
    run("pinned", "helped").assert_exit_code(0);
}

/// A suite whose only case needs an absent image, on a lane that may pull it and may skip.
fn create_skipping_suite() -> Project {
    let project = Project::new("[lanes.pull]\ndocker = { images = ['*'], pull = true }\nskip_if_missing = true");
    add_docker_scenario(&project, "it", "pull", "docker.run({ image: '127.0.0.1:1/private/app:1' }); check.ok(true);");
    project
}

/// Starts an engine proxy that answers each pull with 404 and `message`, so that no registry is contacted.
fn start_failing_pull_proxy(project: &Project, message: &'static str) -> String {
    proxy::start_proxy(project, move |line| match line.contains("/images/create") {
        true => ProxyAction::Respond(404, json!({ "message": message })),
        false => ProxyAction::Forward(line.into()),
    })
}

#[test]
fn a_denied_pull_fails_under_skip_if_missing() {
    require_engine!();
    let denials = [
        "pull access denied for private/app, repository does not exist or may require 'docker login'",
        "failed to resolve reference: not found: insufficient_scope: authorization failed",
    ];
    for message in denials {
        let project = create_skipping_suite();
        let host = start_failing_pull_proxy(&project, message);
        project
            .run_suite_with_env(&[], &[("DOCKER_HOST", &host), ("DOCKER_CONFIG", "none")])
            .assert_exit_code(1)
            .assert_case_failed("it", "cannot pull");
    }
}

#[test]
fn a_failing_credential_helper_fails_under_skip_if_missing() {
    require_engine!();
    let project = create_skipping_suite();
    let host = start_failing_pull_proxy(&project, "manifest for private/app:1 not found: manifest unknown");
    project.write_file("config/config.json", json!({ "credsStore": "test" }).to_string());
    let path = format!("{}:{}", project.resolve_path("bin").display(), std::env::var("PATH").unwrap());
    let run_with_helper = |script: &str| {
        project.write_executable("bin/docker-credential-test", &format!("#!/bin/sh\n{script}"));
        project.run_suite_with_env(&[], &[("DOCKER_HOST", &host), ("DOCKER_CONFIG", "config"), ("PATH", &path)])
    };
    run_with_helper("echo 'the keyring is locked' >&2; exit 1")
        .assert_exit_code(1)
        .assert_case_failed("it", "the keyring is locked");
    run_with_helper("echo 'please sign in'").assert_exit_code(1).assert_case_failed("it", "its output is not JSON");
    run_with_helper("echo 'credentials not found in native keychain'; exit 1").assert_output_contains("it # SKIP");
}
