//! Detects output that the engine has buffered and not logged yet.
//!
//! The engine buffers up to 2 MB per container, and has no API for the amount. It logs such a backlog
//! without pausing, so a log is read past the end of the window while its throughput stays high.

use std::sync::OnceLock;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// A burst is this many bytes within `BURST_SPAN` of log time, which is far below an engine's throughput.
const BURST_BYTES: usize = 64 << 10;
const BURST_SPAN: SignedDuration = SignedDuration::from_millis(100);
/// The metadata that the engine stores with each fragment.
const FRAGMENT_OVERHEAD_BYTES: usize = 100;
/// A gap this long between two fragments shows that the engine's buffer was empty.
const MIN_IDLE_GAP: Duration = Duration::from_millis(300);
/// The backlog counts as drained this long after the last burst.
const QUIET_PERIOD: Duration = Duration::from_secs(1);
/// After this time the output from before the end of the window is logged, even if the bursts continue.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct BacklogDetector {
    throughput: Mutex<ThroughputState>,
    /// Set by the first query, which marks the end of the window.
    drain_deadline: OnceLock<Instant>,
}

#[derive(Default)]
struct ThroughputState {
    span_start: Timestamp,
    span_bytes: usize,
    last_burst_time: Option<Instant>,
    /// The latest fragment's timestamp and arrival time.
    last_fragment: Option<(Timestamp, Instant)>,
    was_idle_after_window: bool,
}

impl BacklogDetector {
    pub fn record_fragment(&self, time: Timestamp, byte_count: usize) {
        let state = &mut *self.throughput.lock();
        // Both clocks must show the gap. A lagging reader sees old gaps in the timestamps, and a stalled
        // reader causes gaps in the arrival times.
        let is_idle_gap = |(previous_time, arrival_time): (Timestamp, Instant)| {
            arrival_time.elapsed() > MIN_IDLE_GAP
                && time.duration_since(previous_time).as_secs_f64() > MIN_IDLE_GAP.as_secs_f64()
        };
        let was_idle = state.last_fragment.replace((time, Instant::now())).is_some_and(is_idle_gap);
        state.was_idle_after_window |= was_idle && self.drain_deadline.get().is_some();
        if time.duration_since(state.span_start).abs() > BURST_SPAN {
            state.start_span(time);
        }
        state.span_bytes += byte_count + FRAGMENT_OVERHEAD_BYTES;
        if state.span_bytes >= BURST_BYTES {
            state.start_span(time);
            state.last_burst_time = Some(Instant::now());
        }
    }

    /// Call it only after the window has closed.
    pub fn has_backlog(&self) -> bool {
        self.estimate_drain_time().is_some()
    }

    /// Call it only after the window has closed.
    pub async fn wait_until_drained(&self) {
        while let Some(drain_time) = self.estimate_drain_time() {
            sleep_until(drain_time).await;
        }
    }

    /// Returns `None` if there is no backlog.
    fn estimate_drain_time(&self) -> Option<Instant> {
        let deadline = *self.drain_deadline.get_or_init(|| Instant::now() + DRAIN_TIMEOUT);
        let state = self.throughput.lock();
        let drain_time = deadline.min(state.last_burst_time? + QUIET_PERIOD);
        (drain_time > Instant::now() && !state.was_idle_after_window).then_some(drain_time)
    }
}

impl ThroughputState {
    fn start_span(&mut self, time: Timestamp) {
        self.span_start = time;
        self.span_bytes = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_gap_after_the_window_ends_the_wait_and_a_stalled_reader_does_not() {
        for (timestamp_gap_ms, has_backlog) in [(400, false), (1, true)] {
            let detector = BacklogDetector::default();
            detector.has_backlog();
            detector.record_fragment(Timestamp::UNIX_EPOCH, BURST_BYTES);
            std::thread::sleep(MIN_IDLE_GAP);
            detector.record_fragment(Timestamp::from_millisecond(timestamp_gap_ms).unwrap(), BURST_BYTES);
            assert_eq!(detector.has_backlog(), has_backlog);
        }
    }
}
