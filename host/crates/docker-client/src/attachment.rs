//! The standard streams of a container or of a command in one.

use std::pin::Pin;

use bollard::container::LogOutput;
use bollard::errors::Error;
use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use tokio::io::{AsyncWrite, AsyncWriteExt};

use crate::error::{EngineError, EngineErrorKind};

pub struct Attachment {
    pub output: OutputStream,
    pub input: Pin<Box<dyn AsyncWrite + Send>>,
}

/// Standard output and standard error, multiplexed.
pub struct OutputStream(pub(crate) BoxStream<'static, Result<LogOutput, Error>>);

pub struct OutputChunk {
    /// 0 for standard output and 1 for standard error.
    pub stream_index: usize,
    pub bytes: Bytes,
}

impl OutputStream {
    /// Returns `None` at the end of the output.
    pub async fn read_chunk(&mut self) -> Result<Option<OutputChunk>, EngineError> {
        self.0.next().await.map(OutputChunk::from_frame).transpose()
    }
}

impl OutputChunk {
    pub(crate) fn from_frame(frame: Result<LogOutput, Error>) -> Result<Self, EngineError> {
        match frame.map_err(|error| EngineError::from_api_error("read the output", &error))? {
            LogOutput::StdOut { message } => Ok(Self { stream_index: 0, bytes: message }),
            LogOutput::StdErr { message } => Ok(Self { stream_index: 1, bytes: message }),
            // bollard reports a truncated frame as console output.
            _ => {
                Err(EngineErrorKind::Unreachable
                    .with_message("the engine's output stream ended in the middle of a frame"))
            }
        }
    }
}

/// Writes `stdin` to `input` while `reader` reads the output, since either can block the other.
pub async fn write_stdin_during<T>(
    mut input: Pin<Box<dyn AsyncWrite + Send>>,
    stdin: Option<&[u8]>,
    reader: impl Future<Output = T>,
) -> T {
    let writer = async {
        // A program need not read all of its input, so a write error is not a failure.
        if let Some(bytes) = stdin
            && input.write_all(bytes).await.is_ok()
        {
            let _ = input.shutdown().await;
        }
        std::future::pending().await
    };
    tokio::select! {
        output = reader => output,
        never = writer => never,
    }
}
