use std::num::NonZeroUsize;

use super::*;
use crate::plan::Plan;
use crate::selection::Selection;
use crate::test_support::parse_registry;

const LANES: &str = r#"
[surfaces.web]
url = "http://127.0.0.1:8080"
[gate]
off = "no log"
[lanes.plain]
[lanes.browser]
browser = ["web"]
[lanes.docker]
docker = { images = ["redis:7"] }
"#;

/// Schedules one scenario for each entry of `scenario_keys`. A `job_limit` of 0 is the default.
fn create_scheduler(lane: &str, scenario_keys: &[&str], job_limit: usize, repeat_count: usize) -> Scheduler {
    let format_scenario =
        |(index, keys)| format!("[scenarios.s{index}]\nsource = \"a.ts\"\nlane = \"{lane}\"\n{keys}\n");
    let scenarios: String = scenario_keys.iter().enumerate().map(format_scenario).collect();
    let registry = parse_registry(&format!("{LANES}{scenarios}"));
    let plan = Plan::new(&registry, &Selection::default()).unwrap();
    let repeat_cases = |number| plan.cases.iter().map(move |case| case.create_repetition(number));
    let cases: Vec<Case> = (1..=repeat_count).flat_map(repeat_cases).collect();
    let settings = RunSettings { job_limit: NonZeroUsize::new(job_limit), ..RunSettings::default() };
    Scheduler::new(cases.iter().enumerate(), &registry, &settings)
}

/// Starts every case that can start, finishes them all, and repeats. Returns the case indices of each round.
fn collect_rounds(mut scheduler: Scheduler) -> Vec<Vec<usize>> {
    let mut rounds = Vec::new();
    loop {
        let started: Vec<_> = std::iter::from_fn(|| scheduler.start_next_group()).collect();
        if started.is_empty() {
            return rounds;
        }
        started.iter().for_each(|case| scheduler.finish_group(case));
        rounds.push(started.iter().map(|case| case.group_index).collect());
    }
}

#[test]
fn cases_start_in_plan_order_up_to_the_job_limit() {
    assert_eq!(collect_rounds(create_scheduler("plain", &[""; 5], 2, 1)), [vec![0, 1], vec![2, 3], vec![4]]);
}

#[test]
fn case_blocked_on_a_lock_does_not_block_later_cases() {
    let keys = ["locks = ['db']", "locks = ['db', 'db']", "", "locks = ['mail']"];
    assert_eq!(collect_rounds(create_scheduler("plain", &keys, 0, 1)), [vec![0, 2, 3], vec![1]]);
}

#[test]
fn exclusive_case_runs_alone_and_blocks_later_cases() {
    let keys = ["", "", "exclusive = true", "", ""];
    assert_eq!(collect_rounds(create_scheduler("plain", &keys, 0, 1)), [vec![0, 1], vec![2], vec![3, 4]]);
}

#[test]
fn repetitions_of_a_case_do_not_overlap() {
    assert_eq!(collect_rounds(create_scheduler("plain", &["", ""], 0, 2)), [[0, 1], [2, 3]]);
}

#[test]
fn concurrency_depends_on_the_lane() {
    for (lane, job_limit, expected) in
        [("plain", 0, 16), ("browser", 0, 8), ("docker", 0, 8), ("browser", 30, 30), ("docker", 30, 24)]
    {
        let rounds = collect_rounds(create_scheduler(lane, &[""; 40], job_limit, 1));
        assert_eq!(rounds[0].len(), expected, "lane {lane}, job limit {job_limit}");
    }
}

#[test]
fn draining_yields_only_the_cases_that_have_not_started() {
    let mut scheduler = create_scheduler("plain", &[""; 3], 1, 1);
    let first_case = scheduler.start_next_group().unwrap();
    assert_eq!(scheduler.drain_waiting_groups().collect::<Vec<_>>(), [1, 2]);
    scheduler.finish_group(&first_case);
    assert!(scheduler.start_next_group().is_none());
}
