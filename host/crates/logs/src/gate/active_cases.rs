//! Tracks which cases are running, to attribute a record and to evaluate `during`.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use tapgate_events::CaseId;

const MAX_FINISHED_CASES: usize = 256;

pub struct ActiveCases {
    /// The scenarios that a `during` list names.
    during_scenarios: HashSet<Arc<str>>,
    /// The ones among them that have started in this run.
    started_scenarios: HashSet<Arc<str>>,
    /// How long `during` outlasts its case while no other case runs.
    grace_period: Duration,
    /// Each with its scenario, if that is one of `during_scenarios`.
    running: IndexMap<CaseId, Option<Arc<str>>>,
    finished: VecDeque<(CaseId, Instant)>,
    /// The scenario of the case that finished last, until another case starts.
    grace_scenario: Option<Arc<str>>,
}

impl ActiveCases {
    pub fn new(config: &tapgate_config::Gate) -> Self {
        Self {
            during_scenarios: config.iterate_during_scenarios().map(|id| id.as_str().into()).collect(),
            started_scenarios: HashSet::new(),
            grace_period: config.settle.0,
            running: IndexMap::new(),
            finished: VecDeque::new(),
            grace_scenario: None,
        }
    }

    pub fn start_case(&mut self, id: CaseId, scenario: &str) {
        let during_scenario = self.during_scenarios.get(scenario).cloned();
        self.started_scenarios.extend(during_scenario.clone());
        self.running.insert(id, during_scenario);
        self.grace_scenario = None;
    }

    pub fn finish_case(&mut self, id: CaseId) {
        let Some(during_scenario) = self.running.swap_remove(&id) else { return };
        if self.running.is_empty() {
            self.grace_scenario = during_scenario;
        }
        if self.finished.len() == MAX_FINISHED_CASES {
            self.finished.pop_front();
        }
        self.finished.push_back((id, Instant::now()));
    }

    /// If so, what is already written must be read before the case starts.
    pub fn does_start_change_verdicts(&self, scenario: &str) -> bool {
        let is_first_case = self.running.is_empty() && self.finished.is_empty();
        is_first_case || self.during_scenarios.contains(scenario) || self.grace_scenario.is_some()
    }

    pub fn does_finish_change_verdicts(&self, id: CaseId) -> bool {
        self.running.get(&id).is_some_and(Option::is_some)
    }

    pub fn has_started(&self, scenario: &str) -> bool {
        self.started_scenarios.contains(scenario)
    }

    /// Returns the scenarios whose `during` entries apply now.
    pub fn list_during_scenarios(&self) -> Vec<Arc<str>> {
        let is_in_grace_period = self.finished.back().is_some_and(|(_, time)| time.elapsed() <= self.grace_period);
        let grace_scenario = self.grace_scenario.iter().filter(|_| is_in_grace_period);
        self.running.values().flatten().chain(grace_scenario).cloned().collect()
    }

    /// Returns the cases that have run at any time since `start`.
    pub fn list_cases_since(&self, start: Instant) -> Vec<CaseId> {
        let finished = self.finished.iter().rev().take_while(|(_, time)| *time >= start).map(|(id, _)| id);
        let mut cases: Vec<CaseId> = self.running.keys().chain(finished).copied().collect();
        cases.sort_unstable();
        cases.dedup();
        cases
    }
}
