use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

/// A suite in a temporary directory, with its own state directory.
pub struct Project {
    root: Arc<TempDir>,
}

impl Project {
    pub fn empty() -> Self {
        let project = Self { root: tempfile::tempdir().unwrap().into() };
        fs::create_dir(project.get_suite_directory()).unwrap();
        project
    }

    pub fn new(registry: &str) -> Self {
        let project = Self::empty();
        project.write_file("registry.toml", registry);
        project
    }

    pub fn get_suite_directory(&self) -> PathBuf {
        self.root.path().join("suite")
    }

    /// `../name` is outside the suite, and is removed with it.
    pub fn resolve_path(&self, relative: &str) -> PathBuf {
        self.get_suite_directory().join(relative)
    }

    pub fn get_state_directory(&self) -> PathBuf {
        self.root.path().join("state")
    }

    pub fn write_file(&self, relative: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.resolve_path(relative).parent().unwrap()).unwrap();
        fs::write(self.resolve_path(relative), contents).unwrap();
        self
    }

    pub fn write_executable(&self, relative: &str, contents: &str) -> &Self {
        self.write_file(relative, contents);
        fs::set_permissions(self.resolve_path(relative), fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    #[track_caller]
    pub fn read_file(&self, relative: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.resolve_path(relative)).expect(relative)).into()
    }

    pub fn append_to_registry(&self, toml: &str) -> &Self {
        self.write_file("registry.toml", format!("{}\n{toml}\n", self.read_file("registry.toml")))
    }

    /// Adds a TypeScript scenario and its row, to which `append_to_registry` can then add keys. `body` is
    /// the inside of an async function, from line 3, with the whole SDK imported.
    pub fn add_scenario(&self, id: &str, lane: &str, body: &str) -> &Self {
        let names = "app, browser, check, context, docker, http, inbox, judge, log, must, select, sign, step";
        let source =
            format!("import {{ {names} }} from \"tapgate\";\nexport default async function () {{\n{body}\n}}\n");
        self.write_file(&format!("scenarios/{id}.ts"), source);
        self.append_to_registry(&format!("[scenarios.{id}]\nsource = \"scenarios/{id}.ts\"\nlane = \"{lane}\""))
    }

    /// Writes a JavaScript test file whose `body` starts on line 2, with the test API and the SDK imported.
    pub fn write_test_file(&self, relative: &str, body: &str) -> &Self {
        let names = "afterAll, beforeAll, browser, check, context, describe, docker, expect, http, test";
        self.write_file(relative, format!("import {{ {names} }} from \"tapgate\";\n{body}\n"))
    }

    /// Adds the test file `scenarios/ID.test.js` and its row, to which `append_to_registry` can then add keys.
    pub fn add_test_file(&self, id: &str, lane: &str, body: &str) -> &Self {
        self.write_test_file(&format!("scenarios/{id}.test.js"), body);
        self.append_to_registry(&format!("[scenarios.{id}]\nsource = \"scenarios/{id}.test.js\"\nlane = \"{lane}\""))
    }

    pub fn build_command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(super::get_binary_path());
        command
            .args(args)
            .current_dir(self.get_suite_directory())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
            .env("TAPGATE_CACHE_DIR", super::get_cache_directory())
            .env("TAPGATE_STATE_DIR", self.get_state_directory());
        command.env("PATH", std::env::join_paths(super::list_program_directories()).unwrap());
        command.env_remove("CI").env_remove("GITHUB_ACTIONS").env_remove("GITHUB_STEP_SUMMARY");
        command
    }

    /// Builds a command that can start tapgate through `$TAPGATE`.
    pub fn build_wrapper_command(&self, argv: &[&str]) -> Command {
        let template = self.build_command(&[]);
        let mut command = Command::new(argv[0]);
        for (name, value) in template.get_envs() {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.args(&argv[1..]).env("TAPGATE", template.get_program()).current_dir(self.get_suite_directory());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run_tapgate(&self, args: &[&str]) -> CommandOutput {
        self.wait_for_output(self.build_command(args).spawn().unwrap())
    }

    /// Runs `tapgate run`, with its reports in `../report`.
    pub fn run_suite(&self, args: &[&str]) -> CommandOutput {
        self.run_suite_with_env(args, &[])
    }

    pub fn run_suite_with_env(&self, args: &[&str], environment: &[(&str, &str)]) -> CommandOutput {
        self.wait_for_output(self.build_run_command(args).envs(environment.iter().copied()).spawn().unwrap())
    }

    pub fn build_run_command(&self, args: &[&str]) -> Command {
        self.build_command(&[&["run", "--report-dir", "../report"], args].concat())
    }

    pub fn wait_for_output(&self, child: Child) -> CommandOutput {
        let output = CommandOutput::new(child.wait_with_output().unwrap(), self.root.path().join("report"));
        CommandOutput { _temporary_directory: Some(self.root.clone()), ..output }
    }
}

/// A finished command.
pub struct CommandOutput {
    /// -1 when a signal ended it.
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
    /// The reports of [`Project::run_suite`].
    pub report_directory: PathBuf,
    _temporary_directory: Option<Arc<TempDir>>,
}

impl CommandOutput {
    pub fn new(output: Output, report_directory: PathBuf) -> Self {
        let decode_text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            exit_code: output.status.code().unwrap_or(-1),
            stdout: decode_text(&output.stdout),
            stderr: decode_text(&output.stderr),
            report_directory,
            _temporary_directory: None,
        }
    }

    pub fn get_combined_output(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn assert_exit_code(self, code: i32) -> Self {
        assert_eq!(self.exit_code, code, "{}", self.get_combined_output());
        self
    }

    #[track_caller]
    pub fn assert_output_contains(self, expected: &str) -> Self {
        assert!(self.get_combined_output().contains(expected), "no {expected:?} in:\n{}", self.get_combined_output());
        self
    }

    #[track_caller]
    pub fn assert_output_excludes(self, unexpected: &str) -> Self {
        assert!(
            !self.get_combined_output().contains(unexpected),
            "{unexpected:?} is in:\n{}",
            self.get_combined_output()
        );
        self
    }

    /// Returns a case's TAP point, with its YAML block.
    #[track_caller]
    pub fn get_tap_point(&self, case: &str) -> String {
        let is_case_point = |line: &&str| {
            let name = line.split_once(" - ").map(|(_, rest)| rest.split(" # ").next().unwrap());
            (line.starts_with("ok ") || line.starts_with("not ok ")) && name == Some(case)
        };
        let mut lines = self.stdout.lines().skip_while(|line| !is_case_point(line));
        let first = lines.next().unwrap_or_else(|| panic!("no point for {case} in:\n{}", self.get_combined_output()));
        [first].into_iter().chain(lines.take_while(|line| line.starts_with("  "))).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn assert_case_passed(self, case: &str) -> Self {
        let point = self.get_tap_point(case);
        assert!(point.starts_with("ok ") && !point.contains("# SKIP"), "{point}");
        self
    }

    #[track_caller]
    pub fn assert_case_failed(self, case: &str, cause: &str) -> Self {
        let point = self.get_tap_point(case);
        assert!(point.starts_with("not ok ") && point.contains(cause), "no failure with {cause:?}:\n{point}");
        self
    }

    #[track_caller]
    pub fn read_report_file(&self, relative: impl AsRef<Path>) -> String {
        let path = self.report_directory.join(relative);
        String::from_utf8_lossy(&fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))).into()
    }

    /// Returns the events whose type is `kind`.
    #[track_caller]
    pub fn read_events(&self, kind: &str) -> Vec<Value> {
        let stream = self.read_report_file("events.jsonl");
        stream
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .filter(|event| event["type"] == kind)
            .collect()
    }
}
