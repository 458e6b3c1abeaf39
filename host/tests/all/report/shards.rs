//! Running shards, and merging them with `tapgate report`.

use super::support::*;
use crate::support::CommandOutput;

fn run_shards(shop: &ShopFixture, shard_count: usize, args: &[&str]) -> Vec<i32> {
    let run_shard = |index| {
        let shard = format!("{index}/{shard_count}");
        let directory = format!("../{index}");
        shop.project.run_tapgate(&[&["run", "--shard", &shard, "--report-dir", &directory], args].concat()).exit_code
    };
    (1..=shard_count).map(run_shard).collect()
}

fn merge_shards(shop: &ShopFixture, directories: &[&str]) -> CommandOutput {
    shop.project.run_tapgate(&[&["report", "--report-dir", "../report"], directories].concat())
}

#[test]
fn three_shards_merged_equal_the_unsharded_run() {
    let shop = ShopFixture::with_scenarios(&[
        "passes-a", "fails", "passes-b", "skips", "fatal", "passes-c", "hostile", "passes-d",
    ]);
    // These differ between runs: times, ids, log sizes and log excerpts. A merged report also has no source lines.
    let volatile_text = r#"(?m)(time|timestamp|id)="[^"]*"|[0-9a-f]{32}|^.*read .* of .*\n|^.*from a fatal line on:\n|^(# )?\| .*\n|^ {10}(check|log)\..*\n"#;
    let volatile_text = regex::Regex::new(volatile_text).unwrap();
    let read_normalized_reports = |output: &CommandOutput| {
        ["run.tap", "junit.xml"].map(|file| volatile_text.replace_all(&output.read_report_file(file), "").into_owned())
    };
    let unsharded_reports = read_normalized_reports(&shop.run_suite(&[]).assert_exit_code(1));

    run_shards(&shop, 3, &[]);
    let case_counts =
        [1, 2, 3].map(|index| list_test_points(&shop.project.read_file(&format!("../{index}/run.tap"))).len() - 1);
    assert!(case_counts.iter().sum::<usize>() == 8 && !case_counts.contains(&8), "{case_counts:?}");
    let merged = merge_shards(&shop, &["../3", "../1", "../2"]).assert_exit_code(1);
    assert_eq!(read_normalized_reports(&merged), unsharded_reports);
    assert_reports_agree(&merged.report_directory, 1);
    assert!(merged.read_report_file("cases/hostile/out/said.txt").contains("forged"));
}

#[test]
fn a_missing_duplicate_or_mismatched_shard_fails_the_merge() {
    let shop = ShopFixture::with_scenarios(&["passes-a", "passes-b", "passes-c"]);
    assert_eq!(run_shards(&shop, 2, &[]), [0, 0]);
    assert_reports_agree(&merge_shards(&shop, &["../1", "../2"]).assert_exit_code(0).report_directory, 0);
    assert_reports_agree(
        &merge_shards(&shop, &["../1"])
            .assert_exit_code(3)
            .assert_output_contains("error[shard-missing]: shard 2/2 is missing")
            .report_directory,
        3,
    );
    merge_shards(&shop, &["../1", "../2", "../2"])
        .assert_exit_code(2)
        .assert_output_contains("repeats the cases")
        .assert_output_contains("error[shard-duplicate]");
    merge_shards(&shop, &["../1", "../2", "../absent"])
        .assert_exit_code(2)
        .assert_output_contains("not the directory of a run")
        .assert_output_contains("error[stored-run-not-found]");

    let run_second_shard =
        |args: &[&str]| shop.project.run_tapgate(&[&["run", "--shard", "2/2", "--report-dir", "../2"], args].concat());
    run_second_shard(&["passes-a"]).assert_exit_code(0);
    merge_shards(&shop, &["../1", "../2"])
        .assert_exit_code(2)
        .assert_output_contains("has a different plan")
        .assert_output_contains("error[shard-mismatch]")
        .assert_output_contains("have 1 and 3 cases")
        .assert_output_excludes("missing");
    run_second_shard(&["passes-a", "passes-*"]).assert_exit_code(0);
    merge_shards(&shop, &["../1", "../2"])
        .assert_exit_code(2)
        .assert_output_contains("differ in a filter, a scenario (including its `params`)");
    shop.project.write_file(
        "scenarios/passes-a.ts",
        shop.project.read_file("scenarios/passes-a.ts").replace("/passes", "/edited"),
    );
    run_second_shard(&[]).assert_exit_code(0);
    assert_reports_agree(
        &merge_shards(&shop, &["../1", "../2"])
            .assert_exit_code(2)
            .assert_output_contains("different sources")
            .report_directory,
        2,
    );
}

#[test]
fn only_the_merged_run_needs_a_passed_case() {
    let shop = ShopFixture::with_scenarios(&["skips", "passes"]);
    assert_eq!(run_shards(&shop, 3, &[]), [0, 0, 0]);
    merge_shards(&shop, &["../1", "../2", "../3"])
        .assert_exit_code(0)
        .assert_output_contains("ok 3 - fatal gate: clean");
    assert_eq!(run_shards(&shop, 3, &["skips"]), [0, 0, 0]);
    assert!(
        (1..=3).any(|index| shop
            .project
            .read_file(&format!("../{index}/run.tap"))
            .contains("green: this shard has no case"))
    );
    merge_shards(&shop, &["../1", "../2", "../3"]).assert_exit_code(3).assert_output_contains("no case passed");
    for shard in ["0/3", "4/3", "1/0", "2"] {
        shop.run_suite(&["--shard", shard]).assert_exit_code(2);
    }
}
