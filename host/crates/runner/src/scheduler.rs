//! Decides which group of cases starts next.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};

use tapgate_capability::Case;
use tapgate_config::Registry;

use crate::request::RunSettings;

/// The number of waiting groups that are examined. The bound keeps scheduling linear in the number of cases.
const MAX_LOOKAHEAD: usize = 1024;
/// Applies to cases with containers and to cases with a browser, unless a job limit is set.
const DEFAULT_MAX_HEAVY_CASES: usize = 8;
/// A Docker engine's default address pools hold 31 networks.
const MAX_CONTAINER_CASES: usize = 24;
const JOBS_SEMAPHORE_INDEX: usize = 0;

/// Every constraint on concurrency is a counting semaphore.
#[derive(PartialEq, Eq, Hash)]
enum SemaphoreKey<'a> {
    Jobs,
    Containers,
    Browsers,
    Lock(&'a str),
    Reference(&'a str),
}

pub struct ScheduledGroup {
    pub group_index: usize,
    pub is_exclusive: bool,
    semaphore_indices: Vec<usize>,
}

/// Groups start in plan order. A group blocked on a semaphore does not block later groups. An exclusive one does.
pub struct Scheduler {
    waiting_groups: VecDeque<ScheduledGroup>,
    /// By semaphore index.
    available_permits: Vec<usize>,
    running_count: usize,
    is_exclusive_group_running: bool,
}

impl Scheduler {
    /// `cases` yields the index and the first case of each group.
    pub fn new<'a>(
        cases: impl IntoIterator<Item = (usize, &'a Case)>,
        registry: &'a Registry,
        settings: &RunSettings,
    ) -> Self {
        let job_count = settings.get_job_count();
        let max_heavy_cases = if settings.job_limit.is_some() { job_count } else { DEFAULT_MAX_HEAVY_CASES };
        let mut indices_by_key = HashMap::from([(SemaphoreKey::Jobs, JOBS_SEMAPHORE_INDEX)]);
        let mut available_permits = vec![job_count];
        let schedule_group = |(group_index, case): (usize, &'a Case)| {
            let config = case.scenario_config(registry);
            let lane = &registry.lanes[&config.lane];
            let mut semaphores = vec![(SemaphoreKey::Jobs, job_count), (SemaphoreKey::Reference(&case.reference), 1)];
            semaphores.extend(config.locks.iter().map(|name| (SemaphoreKey::Lock(name), 1)));
            if lane.docker.is_some() {
                semaphores.push((SemaphoreKey::Containers, max_heavy_cases.min(MAX_CONTAINER_CASES)));
            }
            if !lane.browser.is_empty() {
                semaphores.push((SemaphoreKey::Browsers, max_heavy_cases));
            }
            let get_index = |(key, permit_count)| {
                *indices_by_key.entry(key).or_insert_with(|| {
                    available_permits.push(permit_count);
                    available_permits.len() - 1
                })
            };
            let mut semaphore_indices: Vec<usize> = semaphores.into_iter().map(get_index).collect();
            semaphore_indices.sort_unstable();
            semaphore_indices.dedup();
            ScheduledGroup { group_index, is_exclusive: config.exclusive, semaphore_indices }
        };
        let waiting_groups = cases.into_iter().map(schedule_group).collect();
        Self { waiting_groups, available_permits, running_count: 0, is_exclusive_group_running: false }
    }

    pub fn start_next_group(&mut self) -> Option<ScheduledGroup> {
        if self.is_exclusive_group_running || self.available_permits[JOBS_SEMAPHORE_INDEX] == 0 {
            return None;
        }
        let has_permits =
            |group: &ScheduledGroup| group.semaphore_indices.iter().all(|&index| self.available_permits[index] > 0);
        let mut candidates = self.waiting_groups.iter().take(MAX_LOOKAHEAD);
        let position = candidates.position(|group| group.is_exclusive || has_permits(group))?;
        if self.waiting_groups[position].is_exclusive && self.running_count > 0 {
            return None;
        }
        let group = self.waiting_groups.remove(position)?;
        group.semaphore_indices.iter().for_each(|&index| self.available_permits[index] -= 1);
        self.running_count += 1;
        self.is_exclusive_group_running = group.is_exclusive;
        Some(group)
    }

    pub fn finish_group(&mut self, group: &ScheduledGroup) {
        group.semaphore_indices.iter().for_each(|&index| self.available_permits[index] += 1);
        self.running_count -= 1;
        self.is_exclusive_group_running = false;
    }

    /// Removes the groups that have not started, and yields their indices.
    pub fn drain_waiting_groups(&mut self) -> impl Iterator<Item = usize> {
        self.waiting_groups.drain(..).map(|group| group.group_index)
    }
}
