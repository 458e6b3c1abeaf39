//! Which failed calls are retried, and after what delay.

use std::time::{Duration, SystemTime};

use http::header::RETRY_AFTER;
use http::{HeaderMap, StatusCode};

use tapgate_http_client::{SendError, parse_duration_until};
use tapgate_net::ConnectError;

const INITIAL_DELAY: Duration = Duration::from_secs(1);
const MAX_RETRY_COUNT: u32 = 4;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

/// What to do after a failed call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Recovery {
    /// The model refused a parameter that the next request will not have.
    RetryCorrected,
    RetryLater {
        retry_after: Option<Duration>,
    },
    /// The same request would fail again.
    AbortAssessment,
    /// The key was rejected, so every request would fail.
    AbortAllAssessments,
}

pub(crate) fn classify_status(status: StatusCode, headers: &HeaderMap, now: SystemTime) -> Recovery {
    match status.as_u16() {
        401 => Recovery::AbortAllAssessments,
        408 | 409 | 429 | 500.. => Recovery::RetryLater { retry_after: parse_retry_after(headers, now) },
        _ => Recovery::AbortAssessment,
    }
}

/// Every connection error is transient, except an untrusted certificate.
pub(crate) fn classify_connection_error(error: &SendError) -> Recovery {
    match error {
        SendError::Connect(ConnectError::InvalidCertificate(_)) => Recovery::AbortAssessment,
        _ => Recovery::RetryLater { retry_after: None },
    }
}

/// The header holds either seconds or a date.
fn parse_retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    match value.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => parse_duration_until(value, now),
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum RetryLimitError {
    #[error("`Retry-After` is {} s, over the limit of {} s", .0.as_secs(), MAX_RETRY_AFTER.as_secs())]
    DelayTooLong(Duration),
    #[error("{0} calls failed")]
    TooManyCalls(u32),
}

/// The exponential backoff of one vote.
#[derive(Default)]
pub(crate) struct Backoff {
    retry_count: u32,
}

impl Backoff {
    /// Returns the delay before the next retry, which is at least `retry_after`, or the reason not to retry.
    pub fn compute_next_delay(&mut self, retry_after: Option<Duration>) -> Result<Duration, RetryLimitError> {
        let retry_after = retry_after.unwrap_or_default();
        if retry_after > MAX_RETRY_AFTER {
            return Err(RetryLimitError::DelayTooLong(retry_after));
        }
        if self.retry_count == MAX_RETRY_COUNT {
            return Err(RetryLimitError::TooManyCalls(self.retry_count + 1));
        }
        let delay = INITIAL_DELAY * 2u32.pow(self.retry_count);
        self.retry_count += 1;
        Ok(delay.max(retry_after))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compute_first_delay(retry_after: &str) -> Result<Duration, RetryLimitError> {
        let headers = HeaderMap::from_iter([(RETRY_AFTER, retry_after.parse().unwrap())]);
        Backoff::default().compute_next_delay(parse_retry_after(&headers, SystemTime::now()))
    }

    #[test]
    fn judge_backoff_doubles_until_the_retry_limit() {
        let mut backoff = Backoff::default();
        let delays: Vec<Duration> = std::iter::from_fn(|| backoff.compute_next_delay(None).ok()).collect();
        assert_eq!(delays, [1, 2, 4, 8].map(Duration::from_secs));
    }

    #[test]
    fn judge_obeys_retry_after_up_to_its_limit() {
        for (header, seconds) in [("25", 25), ("60", 60), ("0", 1), ("soon", 1), ("Sun, 06 Nov 1994 08:49:37 GMT", 1)] {
            assert_eq!(compute_first_delay(header), Ok(Duration::from_secs(seconds)), "{header}");
        }
        for header in ["61", "Fri, 01 Jan 2100 00:00:00 GMT"] {
            assert!(
                compute_first_delay(header).unwrap_err().to_string().contains("over the limit of 60 s"),
                "{header}"
            );
        }
    }
}
