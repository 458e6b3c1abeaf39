//! Shards merge only if they come from one commit, one tapgate and one day.

use std::process::Command;

use serde_json::Value;

use crate::support::{CommandOutput, Project, check_prerequisite, find_program};

fn create_project() -> Project {
    let project = Project::new("[lanes.a]");
    project.add_scenario("passes", "a", "check.ok(true);");
    project
}

fn run_shard(project: &Project, index: usize, ci_commit: &str) {
    let mut command =
        project.build_command(&["run", "--shard", &format!("{index}/2"), "--report-dir", &format!("../{index}")]);
    project.wait_for_output(command.env("GITHUB_SHA", ci_commit).spawn().unwrap()).assert_exit_code(0);
}

fn merge_shards(project: &Project) -> CommandOutput {
    project.run_tapgate(&["report", "../1", "../2", "--report-dir", "../report"])
}

#[test]
fn shards_from_different_commits_do_not_merge() {
    if !check_prerequisite("git", find_program("git").is_some()) {
        return;
    }
    let project = create_project();
    let run_git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
        assert!(git.args(arguments).current_dir(project.get_suite_directory()).output().unwrap().status.success());
    };
    run_git(&["init"]);
    run_git(&["commit", "--allow-empty", "--message", "First"]);
    run_shard(&project, 1, "");
    run_shard(&project, 2, "");
    merge_shards(&project).assert_exit_code(0);

    run_git(&["commit", "--allow-empty", "--message", "Second"]);
    run_shard(&project, 2, "");
    merge_shards(&project).assert_exit_code(2).assert_output_contains("commits differ");
}

#[test]
fn ci_variable_gives_the_commit_outside_a_repository() {
    let project = create_project();
    run_shard(&project, 1, "aaaa");
    run_shard(&project, 2, "bbbb");
    merge_shards(&project).assert_exit_code(2).assert_output_contains("commits differ: bbbb in ../2, aaaa in ../1");
}

#[test]
fn shard_with_unknown_commit_does_not_merge_with_a_known_one() {
    let project = create_project();
    run_shard(&project, 1, "aaaa");
    run_shard(&project, 2, "");
    merge_shards(&project).assert_exit_code(2).assert_output_contains("commits differ: unknown in ../2, aaaa in ../1");
}

#[test]
fn shards_from_different_versions_or_days_do_not_merge() {
    let project = create_project();
    run_shard(&project, 1, "");
    run_shard(&project, 2, "");
    let events = project.read_file("../2/events.jsonl");
    let (header_line, other_lines) = events.split_once('\n').unwrap();
    let merge_with_header = |key: &str, value: String| {
        let mut header: Value = serde_json::from_str(header_line).unwrap();
        assert!(header[key].is_string(), "{header}");
        header[key] = value.into();
        merge_shards(project.write_file("../2/events.jsonl", format!("{header}\n{other_lines}")))
    };
    let format_time =
        |hours_ago: i64| (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours_ago)).to_string();
    merge_with_header("tapgate", "0.0.9".into()).assert_exit_code(2).assert_output_contains("tapgate versions differ");
    merge_with_header("started_at", format_time(48))
        .assert_exit_code(2)
        .assert_output_contains("more than 24 hours apart");
    merge_with_header("started_at", format_time(20)).assert_exit_code(0);
}
