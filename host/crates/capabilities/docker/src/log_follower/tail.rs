//! Reads one container's log for the duration of the gate's window, and delivers each byte once.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::FutureExt;
use jiff::Timestamp;
use tapgate_docker_client::{EngineContainer, EngineError, EngineErrorKind, LogFragment, LogReader, LogStart};
use tapgate_logs::Feed;
use tokio::sync::Notify;
use tokio::task::{JoinError, JoinHandle};
use tokio_util::sync::CancellationToken;

use super::backlog::BacklogDetector;
use super::cursor::LogCursor;

/// This many fragments from the end of a log usually include the position where the last read stopped.
const RECENT_FRAGMENT_COUNT: u32 = 1000;

/// It is `Ok` if the container is still running at the end of the window, or exited with 0.
pub type ContainerExitResult = Result<(), SourceError>;

/// The reason why a log source does not cover the whole window.
#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("it has no running container")]
    NoContainer,
    #[error("its container was removed")]
    Removed,
    #[error("its container exited with {0}")]
    Exited(i64),
    #[error(transparent)]
    ReaderPanicked(JoinError),
}

pub struct LogTail {
    signals: Arc<TailSignals>,
    task: JoinHandle<Option<ContainerExitResult>>,
}

#[derive(Default)]
struct TailSignals {
    container_started: Notify,
    /// The container may have logged fragments that no read has reached.
    has_unread_output: AtomicBool,
    window_closed: CancellationToken,
}

struct TailReader {
    container: EngineContainer,
    window_start: Timestamp,
    has_terminal: bool,
    /// The engine discards the oldest part of the log as it grows.
    is_rotated: bool,
    /// The timestamp of the first fragment that the log was seen to contain.
    oldest_time: Option<Timestamp>,
    feeds: [Feed; 2],
    cursors: [LogCursor; 2],
    is_mid_line: [bool; 2],
    backlog: Arc<BacklogDetector>,
    is_running: bool,
    /// It is `None` if the container did not run during the window.
    exit_result: Option<ContainerExitResult>,
}

impl LogTail {
    pub fn spawn_reader(container: EngineContainer, window_start: Timestamp, feeds: [Feed; 2]) -> Self {
        let reader = TailReader {
            container,
            window_start,
            has_terminal: false,
            is_rotated: false,
            oldest_time: None,
            feeds,
            cursors: [LogCursor::new(window_start); 2],
            is_mid_line: [false; 2],
            backlog: Arc::default(),
            is_running: false,
            exit_result: None,
        };
        let signals = Arc::<TailSignals>::default();
        Self { task: tokio::spawn(reader.read_and_finish(signals.clone())), signals }
    }

    pub fn notify_start(&self) {
        self.signals.has_unread_output.store(true, Ordering::Relaxed);
        self.signals.container_started.notify_one();
    }

    pub fn close_window(&self) {
        self.signals.window_closed.cancel();
    }

    /// Returns `None` if the container did not run during the window.
    pub async fn wait_for_result(self) -> Option<ContainerExitResult> {
        self.task.await.unwrap_or_else(|error| Some(Err(SourceError::ReaderPanicked(error))))
    }
}

impl TailReader {
    async fn read_and_finish(mut self, signals: Arc<TailSignals>) -> Option<ContainerExitResult> {
        let result = self.read_window(&signals).await;
        let [stdout, stderr] = self.feeds;
        stderr.finish();
        match result {
            Ok(()) => stdout.finish(),
            Err(error) => stdout.finish_incomplete(&error.message),
        }
        self.exit_result
    }

    async fn read_window(&mut self, signals: &TailSignals) -> Result<(), EngineError> {
        let has_unread_output = || signals.has_unread_output.load(Ordering::Relaxed);
        self.refresh_state().await?;
        if self.is_rotated {
            self.oldest_time = self.read_oldest_time().await?;
        }
        loop {
            signals.has_unread_output.store(false, Ordering::Relaxed);
            let previous_times = self.cursors.map(|cursor| cursor.last_time());
            let has_reached_end = self.follow_log(&signals.window_closed).await;
            if !has_reached_end {
                signals.has_unread_output.store(true, Ordering::Relaxed);
            }
            // Following can miss the last lines before an exit, and the end of the window interrupts it.
            let is_final_pass = signals.window_closed.is_cancelled();
            match self.catch_up().await {
                Err(error) if is_removed(&error) && !has_unread_output() => {
                    self.exit_result = self.exit_result.take().map(|_| Err(SourceError::Removed));
                    return Ok(());
                }
                result => result?,
            }
            // Following can also end at a rotation while the container keeps running.
            let has_advanced = previous_times != self.cursors.map(|cursor| cursor.last_time());
            if self.is_running && has_advanced && (!is_final_pass || self.backlog.has_backlog()) {
                continue;
            }
            if is_final_pass {
                return Ok(());
            }
            signals.window_closed.run_until_cancelled(signals.container_started.notified()).await;
            if signals.window_closed.is_cancelled() && !self.is_running && has_reached_end && !has_unread_output() {
                // The container has exited and may be removed. If it still exists, it may have restarted
                // without its start event having arrived.
                return self.catch_up().await.or_else(|error| if is_removed(&error) { Ok(()) } else { Err(error) });
            }
        }
    }

    /// Returns false if an error or the end of the window interrupted the read.
    async fn follow_log(&mut self, window_closed: &CancellationToken) -> bool {
        let backlog = self.backlog.clone();
        tokio::select! {
            biased;
            () = window_closed.cancelled().then(|()| backlog.wait_until_drained()) => false,
            result = self.read_new_fragments(true) => result.is_ok(),
        }
    }

    async fn catch_up(&mut self) -> Result<(), EngineError> {
        self.read_new_fragments(false).await?;
        if self.is_rotated {
            self.check_rotation().await?;
        }
        self.refresh_state().await
    }

    /// At a rotation, the engine silently skips and repeats lines for a following reader. Reading the window
    /// again repairs that, if the log still contains all of it.
    async fn check_rotation(&mut self) -> Result<(), EngineError> {
        if !self.cursors.iter().all(LogCursor::is_consistent) {
            self.feeds.iter_mut().for_each(|feed| feed.push_bytes(b"\n"));
            self.cursors = [LogCursor::new(self.window_start); 2];
            self.read_new_fragments(false).await?;
        }
        let oldest_time = self.read_oldest_time().await?;
        if self.oldest_time.is_some() && oldest_time > self.oldest_time && oldest_time > Some(self.window_start) {
            return Err(EngineErrorKind::Failed.with_message(
                "the engine's rotation dropped a part of the window; \
                 give the container a larger `max-size`, and a `max-file` of 2 or more",
            ));
        }
        Ok(())
    }

    async fn refresh_state(&mut self) -> Result<(), EngineError> {
        let details = self.container.inspect_details().await?;
        let state = details.state.unwrap_or_default();
        let finish_time = state.finished_at.and_then(|time| time.parse::<Timestamp>().ok());
        self.has_terminal = details.config.is_some_and(|config| config.tty == Some(true));
        let logging = details.host_config.and_then(|config| config.log_config).unwrap_or_default();
        if logging.config.as_ref().and_then(|options| options.get("mode")).is_some_and(|mode| mode == "non-blocking") {
            let message = "its logging option `mode=non-blocking` drops lines without notice; set `mode=blocking`";
            return Err(EngineErrorKind::Failed.with_message(message));
        }
        self.is_rotated = logging.typ.as_deref() != Some("json-file")
            || logging.config.is_some_and(|options| options.contains_key("max-size"));
        // The engine also reports a container that is waiting for a restart as running.
        self.is_running = state.running == Some(true) && state.restarting != Some(true);
        self.exit_result = match state.exit_code {
            _ if self.is_running => Some(Ok(())),
            _ if finish_time.is_none_or(|time| time < self.window_start) => None,
            Some(0) => Some(Ok(())),
            code => Some(Err(SourceError::Exited(code.unwrap_or(-1)))),
        };
        Ok(())
    }

    async fn read_new_fragments(&mut self, follow: bool) -> Result<(), EngineError> {
        // A rotated log is verified in full. The fragments of a long line can only be counted from its start.
        let can_skip_ahead = (follow || !self.is_rotated) && !self.is_mid_line.contains(&true);
        if !can_skip_ahead || !self.read_from(LogStart::Tail(RECENT_FRAGMENT_COUNT), follow).await? {
            self.read_from(LogStart::Time(self.window_start), follow).await?;
        }
        Ok(())
    }

    /// Returns false, and delivers nothing, if `start` may be after the position where the last read stopped.
    async fn read_from(&mut self, start: LogStart, follow: bool) -> Result<bool, EngineError> {
        self.cursors.iter_mut().for_each(LogCursor::begin_read);
        let mut is_contiguous = matches!(start, LogStart::Time(_));
        let reader = LogReader { container: &self.container, has_terminal: self.has_terminal };
        let consume_fragment = |LogFragment { stream_index, time, bytes }: LogFragment<'_>| {
            is_contiguous |= time < self.cursors[stream_index].last_time();
            if !is_contiguous {
                return ControlFlow::Break(());
            }
            self.oldest_time.get_or_insert(time);
            if self.cursors[stream_index].accept_fragment(time) {
                self.is_mid_line[stream_index] = !bytes.ends_with(b"\n");
                self.backlog.record_fragment(time, bytes.len());
                self.feeds[stream_index].push_bytes(bytes);
            }
            ControlFlow::Continue(())
        };
        Ok(reader.read_fragments(start, follow, consume_fragment).await?.is_none())
    }

    async fn read_oldest_time(&mut self) -> Result<Option<Timestamp>, EngineError> {
        LogReader { container: &self.container, has_terminal: self.has_terminal }.read_oldest_time().await
    }
}

fn is_removed(error: &EngineError) -> bool {
    matches!(error.kind, EngineErrorKind::NotFound | EngineErrorKind::RemovalInProgress)
}
