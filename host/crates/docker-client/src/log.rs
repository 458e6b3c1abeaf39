//! Reads a container's log, which the engine returns as timestamped fragments of lines.

use std::ops::ControlFlow;
use std::pin::pin;

use bollard::container::LogOutput;
use bollard::query_parameters::LogsOptions;
use futures_util::StreamExt;
use jiff::Timestamp;

use crate::attachment::OutputChunk;
use crate::container::EngineContainer;
use crate::error::{EngineError, EngineErrorKind};

const TIMESTAMP_BYTES: usize = "2006-01-02T15:04:05.000000000Z ".len();
/// The engine splits a line after 16 KiB.
const MAX_FRAGMENT_BYTES: usize = TIMESTAMP_BYTES + (16 << 10);

pub struct LogReader<'a> {
    pub container: &'a EngineContainer,
    pub has_terminal: bool,
}

#[derive(Clone, Copy)]
pub enum LogStart {
    /// The engine decodes the whole log to find this time.
    Time(Timestamp),
    /// This number of fragments before the end.
    Tail(u32),
}

pub struct LogFragment<'a> {
    /// 0 for standard output and 1 for standard error.
    pub stream_index: usize,
    pub time: Timestamp,
    pub bytes: &'a [u8],
}

impl LogReader<'_> {
    /// Reads to the end of the log, or until `consume_fragment` breaks, and then returns its value.
    pub async fn read_fragments<B>(
        &self,
        start: LogStart,
        follow: bool,
        mut consume_fragment: impl FnMut(LogFragment<'_>) -> ControlFlow<B>,
    ) -> Result<Option<B>, EngineError> {
        let mut options = LogsOptions {
            follow,
            stdout: true,
            stderr: true,
            since: 0,
            timestamps: true,
            tail: "all".into(),
            until: 0,
        };
        match start {
            LogStart::Time(time) => options.since = i32::try_from(time.as_second()).unwrap_or(0),
            LogStart::Tail(count) => options.tail = count.to_string(),
        }
        let engine = &self.container.engine;
        let reader = async {
            let mut frames = pin!(engine.api.logs(&self.container.id, Some(options)));
            // The log of a terminal has no frames, so it is split into fragments here.
            let mut unframed = Vec::new();
            while let Some(frame) = frames.next().await {
                match frame {
                    Ok(LogOutput::Console { message }) if self.has_terminal => {
                        unframed.extend_from_slice(&message);
                        let mut remainder = &unframed[..];
                        while let Some(length) = find_fragment_length(remainder) {
                            let fragment = LogFragment::from_bytes(0, &remainder[..length])?;
                            if let ControlFlow::Break(value) = consume_fragment(fragment) {
                                return Ok(Some(value));
                            }
                            remainder = &remainder[length..];
                        }
                        unframed = remainder.to_vec();
                    }
                    frame => {
                        let chunk = OutputChunk::from_frame(frame)?;
                        let fragment = LogFragment::from_bytes(chunk.stream_index, &chunk.bytes)?;
                        if let ControlFlow::Break(value) = consume_fragment(fragment) {
                            return Ok(Some(value));
                        }
                    }
                }
            }
            if unframed.is_empty() {
                return Ok(None);
            }
            Ok(consume_fragment(LogFragment::from_bytes(0, &unframed)?).break_value())
        };
        engine.run_with_liveness_check(reader).await?
    }

    /// Returns the time of the first fragment that the engine still stores.
    pub async fn read_oldest_time(&self) -> Result<Option<Timestamp>, EngineError> {
        self.read_fragments(LogStart::Time(Timestamp::UNIX_EPOCH), false, |first| ControlFlow::Break(first.time)).await
    }
}

impl<'a> LogFragment<'a> {
    fn from_bytes(stream_index: usize, bytes: &'a [u8]) -> Result<Self, EngineError> {
        let parse_fragment = || {
            let separator = memchr::memchr(b' ', bytes)?;
            let time = str::from_utf8(&bytes[..separator]).ok()?.parse().ok()?;
            Some(Self { stream_index, time, bytes: &bytes[separator + 1..] })
        };
        parse_fragment()
            .ok_or_else(|| EngineErrorKind::Failed.with_message("the engine sent a log line without a timestamp"))
    }
}

/// Returns `None` if `bytes` does not contain a complete fragment.
fn find_fragment_length(bytes: &[u8]) -> Option<usize> {
    let line_end = memchr::memchr(b'\n', &bytes[..bytes.len().min(MAX_FRAGMENT_BYTES)]);
    line_end.map(|index| index + 1).or((bytes.len() >= MAX_FRAGMENT_BYTES).then_some(MAX_FRAGMENT_BYTES))
}
