//! `eventually`. The host keeps the deadline, waits, and discards failed attempts.

use std::any::Any;
use std::time::Duration;

use crate::attempt_result::{classify_result, describe_opaque_type};
use crate::bindings::assert::{self, Attempt};
use crate::checks::handle_check_result;
use crate::{Error, Result, to_milliseconds};

/// How long `eventually` tries. A `Duration` converts to one, as its timeout.
#[derive(Debug, Clone, Copy, Default)]
pub struct Poll {
    /// 10 s by default.
    pub timeout: Option<Duration>,
    /// The wait between attempts. By default it grows from 5 to 250 ms.
    pub interval: Option<Duration>,
}

impl From<Duration> for Poll {
    fn from(timeout: Duration) -> Self {
        Self { timeout: Some(timeout), interval: None }
    }
}

/// Repeats `attempt` until it has no failure, and returns its value. Only the last attempt's
/// checks count, and a `bool` that it returns is one more. A returned null, zero or empty value
/// fails the attempt, and so does `()` or a response without a check. A denial ends it at once.
/// It may not return an `Option`: turn `None` into a failure with [`or_fail`](crate::OrFail::or_fail).
#[track_caller]
pub fn must_eventually<T: Any>(poll: impl Into<Poll>, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let poll = poll.into();
    assert::begin_poll(poll.timeout.map(to_milliseconds), poll.interval.map(to_milliseconds));
    loop {
        let result = attempt().inspect_err(Error::record_failure);
        let usage_error = if let Ok(value) = &result { check_attempt_result(value).err() } else { None };
        match assert::end_attempt() {
            Attempt::Again => {}
            Attempt::Passed => {
                let Some(error) = usage_error else { return result };
                error.record_failure();
                return Err(Error::new_stopped());
            }
            Attempt::GaveUp => return Err(Error::new_stopped()),
        }
    }
}

/// Has the host apply the pass rule. Returns an error for a type that could hide an empty value.
#[track_caller]
fn check_attempt_result<T: Any>(value: &T) -> Result {
    let value: &dyn Any = value;
    if let Some(error) = value.downcast_ref::<Error>() {
        error.record_failure();
    } else if let Some(result) = classify_result(value) {
        handle_check_result(assert::check_attempt_result(&result, ""));
    } else if let Some(description) = describe_opaque_type::<T>() {
        return Err(Error::with_code("invalid", format_args!("`eventually` would pass on {description}")));
    }
    Ok(())
}

/// As `must::eventually`, but returns `None` on timeout, and the scenario continues.
#[track_caller]
pub fn check_eventually<T: Any>(poll: impl Into<Poll>, attempt: impl FnMut() -> Result<T>) -> Option<T> {
    must_eventually(poll, attempt).ok()
}
