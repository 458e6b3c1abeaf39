use toml::Table;

use super::{Block, Page, TestResult, assert_all_ok, read_pages, shop};
use crate::support::{CommandOutput, Project, check_prerequisite, find_program};

/// The pages whose scenarios the shop can serve.
const RUNNABLE: [&str; 6] =
    ["README.md", "docs/getting-started.md", "docs/typescript.md", "docs/http.md", "docs/python.md", "docs/secrets.md"];

impl Block {
    /// Returns a file name for the block, if it is a complete scenario.
    fn get_scenario_file(&self) -> Option<&'static str> {
        match self.language.as_str() {
            "ts" | "typescript" if self.text.contains("export default") => Some("scenarios/example.ts"),
            "js" | "javascript" if self.text.contains("export default") => Some("scenarios/example.js"),
            "py" | "python" if self.text.contains("def run(") => Some("scenarios/example.py"),
            _ => None,
        }
    }

    /// Adds this scenario to `project`, on the lane `runtime`.
    fn add_to_project(&self, project: Project) -> Project {
        let file = self.get_scenario_file().unwrap();
        project
            .write_file(file, &self.text)
            .append_to_registry(&format!("[scenarios.example]\nsource = '{file}'\nlane = 'runtime'"));
        project.append_to_registry("fixtures = 'scenarios'");
        project
    }

    fn verify_success(&self, output: CommandOutput) -> TestResult {
        if output.exit_code == 0 {
            Ok(())
        } else {
            Err(format!("{}: exit {}\n{}", self.location, output.exit_code, output.get_combined_output()).into())
        }
    }
}

fn iterate_scenario_blocks(pages: Vec<Page>) -> impl Iterator<Item = Block> {
    pages.into_iter().flat_map(|page| page.blocks).filter(|block| block.get_scenario_file().is_some())
}

/// Applies a fragment as an overlay to a registry that declares what the fragment refers to.
fn load_fragment(block: &Block) -> TestResult {
    let fragment: Table = block.text.parse().map_err(|error| format!("{}: {error}", block.location))?;
    if ["package", "dependencies", "workspace"].iter().any(|key| fragment.contains_key(*key)) {
        return Ok(());
    }
    let project = Project::new("");
    let has_entry = |table: &str, name: &str| fragment.get(table).is_some_and(|table| table.get(name).is_some());
    let default_tables = [
        ("surfaces", "api", "url = 'http://127.0.0.1:8080'"),
        ("surfaces", "admin", "url = 'http://127.0.0.1:8081'"),
        ("surfaces", "web", "url = 'http://127.0.0.1:8082'"),
        ("secrets", "anthropic-key", "env = 'ANTHROPIC_API_KEY'\nreveal_to = ['agents/*']"),
        ("mounts", "agent-home", "source = 'home'"),
        ("lanes", "runtime", ""),
    ];
    for (table, name, keys) in default_tables.into_iter().filter(|(table, name, _)| !has_entry(table, name)) {
        project.append_to_registry(&format!("[{table}.{name}]\n{keys}"));
    }
    for (table, keys) in [("gate", "files = ['app.log']"), ("app", "adapter = ['./adapter']")] {
        if !fragment.contains_key(table) {
            project.append_to_registry(&format!("[{table}]\n{keys}"));
        }
    }
    project.add_scenario("broker-restart", "runtime", "");
    project.add_scenario("base", "runtime", "").write_file("fragment.toml", &block.text);
    // The whole registry is validated, though only this row's source is read.
    block.verify_success(project.run_tapgate(&["--overlay", "fragment.toml", "check", "base"]))
}

#[test]
fn every_toml_block_loads() {
    let blocks = read_pages().into_iter().flat_map(|page| page.blocks);
    assert_all_ok(blocks.filter(|block| block.language == "toml").map(|block| load_fragment(&block)));
}

#[test]
fn unknown_key_is_detected() {
    for text in ["[lanes.runtime]\nhtpp = []", "[gates]", "[gate]\nfiles = ['a']\nfile = 'a'"] {
        let block = Block { location: "a test".into(), language: "toml".into(), text: text.into() };
        assert!(load_fragment(&block).unwrap_err().to_string().contains("unknown"), "{text}");
    }
}

#[test]
fn every_scenario_loads() {
    let load = |block: Block| {
        block.verify_success(block.add_to_project(Project::new("[lanes.runtime]")).run_tapgate(&["check"]))
    };
    assert_all_ok(iterate_scenario_blocks(read_pages()).map(load));
}

#[test]
fn the_introductory_scenarios_pass() {
    if !check_prerequisite("python3", find_program("python3").is_some()) {
        return;
    }
    assert_all_ok(iterate_scenario_blocks(RUNNABLE.map(Page::from_file).into()).map(|block| {
        let output = block
            .add_to_project(shop::create_shop_project())
            .run_suite_with_env(&[], &[("ADMIN_TOKEN", shop::ADMIN_TOKEN)]);
        block.verify_success(if output.exit_code == 0 { output.assert_case_passed("example") } else { output })
    }));
}

/// Commands that need an application, or that do not exit, are covered by the tests of `init` and `--watch`.
#[test]
fn the_commands_of_getting_started_work_in_order() {
    let page = Page::from_file("docs/getting-started.md");
    let project = Project::empty();
    let blocks = page.blocks.iter().filter(|block| block.language == "sh");
    let blocks = blocks.filter(|block| !block.text.contains("--url") && !block.text.contains("--watch"));
    assert_all_ok(blocks.flat_map(|block| {
        let words = block.text.lines().map(|line| line.split_whitespace().skip(1).collect::<Vec<_>>());
        words.map(|words| block.verify_success(project.run_tapgate(&words)))
    }));
    project
        .run_suite(&[])
        .assert_exit_code(0)
        .assert_case_passed("hello")
        .assert_case_passed("checkout")
        .assert_case_passed("refunds");
}
