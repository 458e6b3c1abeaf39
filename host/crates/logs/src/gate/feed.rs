//! The source for a log that its reader pushes to the gate, such as the log of a container.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::source::LogSource;
use super::state::GateState;
use super::stream::LogStream;

const UNFINISHED_PREDICATE: &str = "was not read to its end";

/// The writing end of a pushed log. If it is dropped unfinished, or is unfinished when the window
/// closes, the gate is incomplete.
pub struct Feed {
    stream: LogStream,
    is_finished: Arc<AtomicBool>,
}

/// The gate's end of a [`Feed`].
pub struct FeedSource {
    state: Arc<GateState>,
    name: String,
    is_finished: Arc<AtomicBool>,
}

pub fn create_feed(state: &Arc<GateState>, name: &str) -> (Feed, FeedSource) {
    let is_finished = Arc::new(AtomicBool::new(false));
    let feed = Feed { stream: LogStream::new(state, name, true), is_finished: is_finished.clone() };
    (feed, FeedSource { state: state.clone(), name: name.into(), is_finished })
}

impl Feed {
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.stream.push_bytes(bytes);
    }

    /// Ends the feed when part of its log could not be read.
    pub fn finish_incomplete(self, reason: &str) {
        self.stream.report_broken_source(reason);
        self.finish();
    }

    /// Ends the feed when all of its log has been pushed.
    pub fn finish(mut self) {
        // The last record must be classified before the gate can see the feed as finished.
        self.stream.flush_pending();
        self.is_finished.store(true, Ordering::Release);
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        if !self.is_finished.load(Ordering::Acquire) {
            self.stream.report_gap(UNFINISHED_PREDICATE);
        }
    }
}

impl LogSource for FeedSource {
    /// A feed's bytes are processed as they are pushed, so none are waiting.
    fn drain(&mut self) {}

    /// The reader reports a broken log through [`Feed::finish_incomplete`].
    fn check_liveness(&mut self) {}

    fn finish(self: Box<Self>) {
        if !self.is_finished.load(Ordering::Acquire) {
            self.state.add_gap(format!("{} {UNFINISHED_PREDICATE}", self.name));
        }
    }
}
