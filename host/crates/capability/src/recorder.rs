//! Collects the events of one attempt at a case, and sends them to the event stream.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use parking_lot::Mutex;
use tapgate_config::limits;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_events::{CaseId, Event, EventKind, EventSender, Failure, FailureCause, Position};
use tapgate_redaction::Redactor;

use crate::truncation::truncate_event;

/// Events are sent in batches, since waking the reporter thread costs more than a request.
const BATCH_SIZE: usize = 512;

/// It lives outside the guest's store, so a trap or a timeout loses no event.
pub struct Recorder {
    case_id: AtomicU32,
    events: EventSender,
    redactor: Arc<Redactor>,
    state: Mutex<RecorderState>,
    has_fatal_limit: AtomicBool,
}

#[derive(Default)]
struct RecorderState {
    batch: Vec<Event>,
    /// The current attempt of each open poll. The innermost is last.
    open_attempts: Vec<PollAttempt>,
    /// Poll attempts whose asynchronous code is waiting, each with its number of open steps.
    suspended_attempts: BTreeMap<u32, (PollAttempt, usize)>,
    counts: CaseCounts,
    event_count: u64,
    text_byte_count: u64,
    /// The size of the events in all open and suspended poll attempts.
    buffered_byte_count: u64,
    open_step_count: usize,
    /// Every further failure is permanent, whatever its cause.
    is_retry_disabled: bool,
}

/// The events of a poll attempt, which count only if the attempt is committed.
#[derive(Default)]
struct PollAttempt {
    events: Vec<Event>,
    byte_count: u64,
    /// The steps that were open when the attempt began.
    outer_step_count: usize,
    initial_permanent_failure_count: u64,
}

/// The totals of the committed events. They exclude those of an open poll attempt.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CaseCounts {
    pub check_count: u64,
    pub failure_count: u64,
    /// Failures that no retry clears.
    pub permanent_failure_count: u64,
    /// Requests that got a 5xx status or no response, including those of discarded poll attempts.
    pub server_error_count: u64,
    /// The passed assertions of a test framework.
    pub assertion_count: u64,
    pub host_call_count: u64,
}

/// The status of the innermost poll's current attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PollAttemptStatus {
    Clean,
    Failed,
    Denied,
}

impl Recorder {
    pub fn new(case_id: CaseId, events: EventSender, redactor: Arc<Redactor>) -> Self {
        Self { case_id: case_id.into(), events, redactor, state: Mutex::default(), has_fatal_limit: false.into() }
    }

    /// The case that receives the events. In a test file it changes with each test.
    pub fn case_id(&self) -> CaseId {
        self.case_id.load(Ordering::Relaxed)
    }

    /// Assigns further events to `case_id`, and resets the counts. Every step and poll must be closed.
    pub(crate) fn switch_case(&self, case_id: CaseId) {
        let mut state = self.state.lock();
        self.events.send(std::mem::take(&mut *state).batch);
        self.case_id.store(case_id, Ordering::Relaxed);
    }

    /// Keeps a retry from clearing the failures that are recorded so far.
    pub fn make_failures_permanent(&self) {
        let counts = &mut self.state.lock().counts;
        counts.permanent_failure_count = counts.failure_count;
    }

    /// Keeps a retry from clearing the failures that the current case records after this call.
    pub fn disable_retry(&self) {
        self.state.lock().is_retry_disabled = true;
    }

    pub fn count_assertions(&self, count: u32) {
        let counts = &mut self.state.lock().counts;
        counts.assertion_count = counts.assertion_count.saturating_add(count.into());
    }

    pub(crate) fn count_host_call(&self) {
        self.state.lock().counts.host_call_count += 1;
    }

    pub fn record_event(&self, mut kind: EventKind) {
        let text_byte_count = truncate_event(&mut kind, &self.redactor) as u64;
        let byte_count = size_of::<Event>() as u64 + text_byte_count;
        let is_discardable = match &kind {
            EventKind::Failure(failure) => failure.cause.is_retryable(),
            EventKind::Check { .. } | EventKind::Log { .. } | EventKind::Evidence { .. } => true,
            EventKind::StepStarted { .. } | EventKind::StepFinished => true,
            _ => false,
        };
        let event = self.events.create_event(Some(self.case_id()), kind);
        let reached_limit = {
            let state = &mut *self.state.lock();
            state.event_count += 1;
            state.text_byte_count += text_byte_count;
            match state.open_attempts.last_mut() {
                Some(attempt) if is_discardable => {
                    attempt.events.push(event);
                    attempt.byte_count += byte_count;
                    state.buffered_byte_count += byte_count;
                }
                _ => self.commit_event(state, event),
            }
            let usages = [
                (state.event_count, limits::MAX_EVENTS, "events"),
                (state.counts.failure_count, limits::MAX_FAILURES, "failures"),
                (state.text_byte_count >> 20, limits::MAX_TOTAL_EVENT_BYTES >> 20, "MiB of text in its events"),
                (
                    state.buffered_byte_count >> 20,
                    limits::MAX_BUFFERED_EVENT_BYTES >> 20,
                    "MiB of checks and notes inside `eventually`",
                ),
            ];
            usages.into_iter().find(|(count, limit, _)| count >= limit)
        };
        if let Some((_, limit, unit)) = reached_limit {
            self.record_fatal_limit(format_args!("the case reached the limit of {limit} {unit}"));
        }
    }

    /// Records a check's result, and returns whether it passed.
    pub fn record_check(&self, name: String, result: Result<(), Box<Failure>>) -> bool {
        let has_passed = result.is_ok();
        match result {
            Ok(()) => self.record_event(EventKind::Check { name, count: None }),
            Err(failure) => self.record_failure(Failure { name, ..*failure }),
        }
        has_passed
    }

    pub fn record_failure(&self, failure: Failure) {
        self.record_event(EventKind::Failure(Box::new(failure)));
    }

    pub fn record_evidence(&self, title: impl Into<String>, text: impl Into<String>) {
        self.record_event(EventKind::Evidence { title: title.into(), text: text.into() });
    }

    /// Records that one call exceeded a limit, and returns the call's error.
    pub fn record_limit_error(&self, message: impl Display) -> HostCallError {
        self.record_failure(Failure::new(FailureCause::Limit, message.to_string()));
        HostErrorCode::Limit.with_message(message)
    }

    /// Records that the whole case exceeded a limit. It fails even inside a poll, and its guest must stop.
    pub fn record_fatal_limit(&self, message: impl Display) {
        if !self.has_fatal_limit.swap(true, Ordering::Relaxed) {
            let kind = EventKind::Failure(Box::new(Failure::new(FailureCause::Limit, message.to_string())));
            self.commit_event(&mut self.state.lock(), self.events.create_event(Some(self.case_id()), kind));
        }
    }

    pub fn has_fatal_limit(&self) -> bool {
        self.has_fatal_limit.load(Ordering::Relaxed)
    }

    /// Sets the position of the failures that the guest's last call recorded.
    pub fn set_failure_position(&self, position: &Position) {
        let state = &mut *self.state.lock();
        let attempt_events = state.open_attempts.last_mut().map(|attempt| &mut attempt.events);
        for events in attempt_events.into_iter().chain([&mut state.batch]) {
            for event in events.iter_mut().rev() {
                match &mut event.kind {
                    EventKind::Failure(failure) if failure.at.is_none() => failure.at = Some(position.clone()),
                    EventKind::Failure(_)
                    | EventKind::Check { .. }
                    | EventKind::Log { .. }
                    | EventKind::StepStarted { .. } => break,
                    _ => {}
                }
            }
        }
    }

    /// Returns whether the innermost poll attempt has a failure or, outside a poll, the case has one.
    pub fn is_failing(&self) -> bool {
        match self.get_poll_status() {
            Some(status) => status != PollAttemptStatus::Clean,
            None => self.get_counts().failure_count > 0,
        }
    }

    pub fn get_counts(&self) -> CaseCounts {
        self.state.lock().counts
    }

    pub fn begin_step(&self, name: String) {
        let depth = {
            let mut state = self.state.lock();
            state.open_step_count += 1;
            state.open_step_count
        };
        self.record_event(EventKind::StepStarted { name });
        if depth > limits::MAX_NESTING_DEPTH {
            self.record_fatal_limit(format_args!("steps nest more than {} deep", limits::MAX_NESTING_DEPTH));
        }
    }

    /// Returns whether a step was open. A step that began outside a poll cannot end inside it.
    pub fn end_step(&self) -> bool {
        let mut state = self.state.lock();
        if state.open_step_count == state.open_attempts.last().map_or(0, |attempt| attempt.outer_step_count) {
            return false;
        }
        state.open_step_count -= 1;
        drop(state);
        self.record_event(EventKind::StepFinished);
        true
    }

    pub fn begin_attempt(&self) {
        let state = &mut *self.state.lock();
        state.open_attempts.push(PollAttempt {
            outer_step_count: state.open_step_count,
            initial_permanent_failure_count: state.counts.permanent_failure_count,
            ..PollAttempt::default()
        });
    }

    pub fn get_poll_status(&self) -> Option<PollAttemptStatus> {
        let state = self.state.lock();
        let attempt = state.open_attempts.last()?;
        Some(if state.counts.permanent_failure_count > attempt.initial_permanent_failure_count {
            PollAttemptStatus::Denied
        } else if attempt.events.iter().any(|event| matches!(event.kind, EventKind::Failure(_))) {
            PollAttemptStatus::Failed
        } else {
            PollAttemptStatus::Clean
        })
    }

    /// Whether the innermost poll attempt has recorded a check or a failure. `None` if no poll is open.
    pub fn has_checks_in_attempt(&self) -> Option<bool> {
        let state = self.state.lock();
        let events = &state.open_attempts.last()?.events;
        Some(events.iter().any(|event| matches!(event.kind, EventKind::Check { .. } | EventKind::Failure(_))))
    }

    /// Suspends the innermost poll attempt, so that it does not receive the failures of other code.
    pub fn suspend_attempt(&self, id: u32) -> bool {
        let state = &mut *self.state.lock();
        let has_capacity = state.suspended_attempts.len() < limits::MAX_CONCURRENT_OPERATIONS
            && !state.suspended_attempts.contains_key(&id);
        let Some(attempt) = state.open_attempts.pop_if(|_| has_capacity) else { return false };
        let step_count = state.open_step_count - attempt.outer_step_count;
        state.open_step_count = attempt.outer_step_count;
        state.suspended_attempts.insert(id, (attempt, step_count));
        true
    }

    pub fn resume_attempt(&self, id: u32) -> bool {
        let state = &mut *self.state.lock();
        let Some((attempt, step_count)) = state.suspended_attempts.remove(&id) else { return false };
        state.open_attempts.push(PollAttempt { outer_step_count: state.open_step_count, ..attempt });
        state.open_step_count += step_count;
        true
    }

    pub fn discard_attempt(&self) {
        while self.end_step() {}
        let mut state = self.state.lock();
        state.buffered_byte_count -= state.open_attempts.pop().map_or(0, |attempt| attempt.byte_count);
    }

    /// Makes the innermost poll attempt count, and appends `note` to the message of each of its failures.
    pub fn commit_attempt(&self, note: &str) {
        while self.end_step() {}
        let mut state = self.state.lock();
        let PollAttempt { events, byte_count, .. } = state.open_attempts.pop().unwrap_or_default();
        match state.open_attempts.last_mut() {
            Some(outer_attempt) => outer_attempt.byte_count += byte_count,
            None => state.buffered_byte_count -= byte_count,
        }
        for mut event in events {
            if let EventKind::Failure(failure) = &mut event.kind {
                failure.message =
                    Some(failure.message.take().map_or(note.into(), |message| format!("{message}\n{note}")));
            }
            match state.open_attempts.last_mut() {
                Some(outer_attempt) => outer_attempt.events.push(event),
                None => self.commit_event(&mut state, event),
            }
        }
    }

    /// Closes the steps and polls that a guest left open, and returns whether a poll was open.
    pub fn close_open_scopes(&self) -> bool {
        let suspended_ids: Vec<u32> = self.state.lock().suspended_attempts.keys().copied().collect();
        for id in suspended_ids {
            self.resume_attempt(id);
        }
        let was_polling = self.get_poll_status().is_some();
        while self.get_poll_status().is_some() {
            self.commit_attempt("the case ended during this attempt of `eventually`");
        }
        while self.end_step() {}
        was_polling
    }

    pub fn flush_events(&self) {
        self.events.send(std::mem::take(&mut self.state.lock().batch));
    }

    fn commit_event(&self, state: &mut RecorderState, event: Event) {
        match &event.kind {
            EventKind::Check { .. } => state.counts.check_count += 1,
            EventKind::Request(request) if request.status.is_none_or(|status| status >= 500) => {
                state.counts.server_error_count += 1;
            }
            EventKind::Failure(failure) => {
                state.counts.failure_count += 1;
                state.counts.permanent_failure_count +=
                    u64::from(state.is_retry_disabled || !failure.cause.is_retryable());
            }
            _ => {}
        }
        // The batch is sent before the push, so that `set_failure_position` can reach the newest failure.
        if state.batch.len() >= BATCH_SIZE {
            self.events.send(std::mem::replace(&mut state.batch, Vec::with_capacity(BATCH_SIZE)));
        }
        state.batch.push(event);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn total_event_text_of_an_attempt_is_limited() {
        let recorder = Recorder::new(0, EventSender::new(std::sync::mpsc::sync_channel(0).0), Arc::default());
        for _ in 0..limits::MAX_TOTAL_EVENT_BYTES / limits::MAX_EVENT_TEXT_BYTES as u64 {
            assert!(!recorder.has_fatal_limit());
            recorder.record_evidence("", "x".repeat(limits::MAX_EVENT_TEXT_BYTES));
        }
        assert!(recorder.has_fatal_limit() && recorder.is_failing());
    }
}
