//! The retry loop of `eventually`.

use std::time::Duration;

use tapgate_capability::{Poll, PollAttemptStatus};
use tapgate_config::limits;
use tapgate_sandbox::GuestState;
use wasmtime::bail;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const INITIAL_BACKOFF: Duration = Duration::from_millis(5);
const MAX_BACKOFF: Duration = Duration::from_millis(250);

pub enum PollOutcome {
    Passed,
    Retry,
    Failed,
}

pub fn begin_poll(
    state: &mut GuestState,
    timeout: Option<Duration>,
    interval: Option<Duration>,
) -> wasmtime::Result<()> {
    if state.polls.len() >= limits::MAX_NESTING_DEPTH {
        let message = format!("`eventually` nests more than {} deep", limits::MAX_NESTING_DEPTH);
        state.case.recorder.record_fatal_limit(message);
    }
    state.polls.push(Poll {
        start_time: state.case.clock.get_elapsed(),
        timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
        interval,
        attempt_count: 1,
        discard_actions: Vec::new(),
    });
    state.case.recorder.begin_attempt();
    state.check_limits()
}

pub async fn end_attempt(state: &mut GuestState) -> wasmtime::Result<PollOutcome> {
    let case = state.case.clone();
    let Some((mut poll, status)) = state.polls.pop().zip(case.recorder.get_poll_status()) else {
        bail!("`end-attempt` was called with no poll open");
    };
    let elapsed = case.clock.get_elapsed() - poll.start_time;
    let remaining = poll.timeout.saturating_sub(elapsed);
    if status == PollAttemptStatus::Failed && !remaining.is_zero() {
        let backoff = (INITIAL_BACKOFF * 2u32.pow(poll.attempt_count.min(8) - 1)).min(MAX_BACKOFF);
        // The attempt is discarded after the wait, so that a case which times out during it shows what failed.
        case.clock.wait_for(poll.interval.unwrap_or(backoff).min(remaining)).await;
        case.recorder.discard_attempt();
        case.recorder.begin_attempt();
        state.run_discard_actions(std::mem::take(&mut poll.discard_actions));
        poll.attempt_count += 1;
        state.polls.push(poll);
        return Ok(PollOutcome::Retry);
    }
    let note = format!("still failing at attempt {} of `eventually`, after {elapsed:.1?}", poll.attempt_count);
    case.recorder.commit_attempt(&note);
    state.add_discard_actions(poll.discard_actions);
    state.check_limits()?;
    Ok(if status == PollAttemptStatus::Clean { PollOutcome::Passed } else { PollOutcome::Failed })
}
