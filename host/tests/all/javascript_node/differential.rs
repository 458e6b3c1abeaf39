//! Evaluates the files under `probes` with Node.js, and expects the same outcomes from tapgate.

use std::path::Path;
use std::process::Command;

use super::find_tool;
use crate::support::{Project, get_repository_root};

const REGISTRY: &str = r#"
roots = ["probes", "data"]
[lanes.offline]
[scenarios.probes]
source = "probes/compare.test.mjs"
lane = "offline"
env = { MODE = "ci" }
"#;

const RECORDER: &str = r#"
import { writeFileSync } from "node:fs";
import { evaluateProbes } from "./outcomes.mjs";
import probes from "./AREA.mjs";
writeFileSync("probes/expected.json", JSON.stringify(await evaluateProbes(probes)));
"#;

const COMPARISON: &str = r#"
import assert from "node:assert/strict";
import { test } from "node:test";
import expectedOutcomes from "./expected.json" with { type: "json" };
import { evaluateProbes } from "./outcomes.mjs";
import probes from "./AREA.mjs";
test("outcomes", async () => {
  const outcomes = await evaluateProbes(probes);
  assert.ok(outcomes.length > 0 && outcomes.length === expectedOutcomes.length);
  const differences = outcomes.flatMap((outcome, index) =>
    outcome === expectedOutcomes[index] ? [] : `probe ${index}: expected ${expectedOutcomes[index]}, got ${outcome}`
  );
  assert.equal(differences.length, 0, differences.join("\n"));
});
"#;

#[track_caller]
fn run_node(node: &Path, directory: &Path, script: &str) {
    let output = Command::new(node).arg(script).current_dir(directory).env("MODE", "ci").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[track_caller]
fn compare_with_node(area: &str) {
    let Some(node) = find_tool("bin/node") else { return };
    let project = Project::new(REGISTRY);
    let probe_directory = get_repository_root().join("host/tests/all/javascript_node/probes");
    for name in [area, "outcomes", "write-keys"] {
        let source = std::fs::read(probe_directory.join(format!("{name}.mjs"))).unwrap();
        project.write_file(&format!("probes/{name}.mjs"), source);
    }
    project.write_file("data/nested/text.txt", "héllo wörld\n");
    project.write_file("data/settings.env", "FROM_FILE=yes\nMODE=file\n");
    project.write_file("probes/record.mjs", RECORDER.replace("AREA", area));
    project.write_file("probes/compare.test.mjs", COMPARISON.replace("AREA", area));
    run_node(&node, &project.resolve_path("probes"), "write-keys.mjs");
    run_node(&node, &project.get_suite_directory(), "probes/record.mjs");
    project.run_suite(&["probes"]).assert_exit_code(0).assert_case_passed("probes > outcomes");
}

#[test]
fn buffer_and_string_decoder_match_node() {
    compare_with_node("buffer");
}

#[test]
fn path_url_and_querystring_match_node() {
    compare_with_node("path-url");
}

#[test]
fn util_matches_node() {
    compare_with_node("util");
}

#[test]
fn events_timers_and_process_match_node() {
    compare_with_node("events");
}

#[test]
fn stream_and_zlib_match_node() {
    compare_with_node("stream");
}

#[test]
fn fs_matches_node() {
    compare_with_node("fs");
}

#[test]
fn crypto_matches_node() {
    compare_with_node("crypto");
}

#[test]
fn web_crypto_matches_node() {
    compare_with_node("subtle");
}
