//! A guest's stdout, stderr and log messages, under one limit.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use parking_lot::Mutex;
use tapgate_capability::CaseContext;
use tapgate_events::{Failure, FailureCause};
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError};

use crate::termination::GuestTermination;

const STREAM_NAMES: [&str; 2] = ["stdout", "stderr"];
const STDOUT_INDEX: usize = 0;
const STDERR_INDEX: usize = 1;
const STDERR_EXCERPT_BYTES: usize = 2000;

/// The streams are attached to the case when the last clone is dropped, however the case ended.
#[derive(Clone)]
pub struct GuestOutput(Arc<SharedOutput>);

struct SharedOutput {
    case: Arc<CaseContext>,
    buffers: Mutex<OutputBuffers>,
}

#[derive(Default)]
struct OutputBuffers {
    streams: [Vec<u8>; 2],
    total_byte_count: u64,
}

#[derive(Clone)]
pub struct CapturedStream {
    output: GuestOutput,
    index: usize,
}

impl GuestOutput {
    pub fn new(case: Arc<CaseContext>) -> Self {
        Self(Arc::new(SharedOutput { case, buffers: Mutex::default() }))
    }

    pub fn stdout(&self) -> CapturedStream {
        CapturedStream { output: self.clone(), index: STDOUT_INDEX }
    }

    pub fn stderr(&self) -> CapturedStream {
        CapturedStream { output: self.clone(), index: STDERR_INDEX }
    }

    pub fn count_bytes(&self, byte_count: usize) -> Result<(), GuestTermination> {
        let case = &self.0.case;
        let limit = case.lane().max_output;
        let mut buffers = self.0.buffers.lock();
        buffers.total_byte_count += byte_count as u64;
        if buffers.total_byte_count > limit.0 {
            case.recorder
                .record_fatal_limit(format_args!("the scenario printed over {limit}, the lane's `max_output`"));
            return Err(GuestTermination::FailureRecorded);
        }
        Ok(())
    }

    pub fn copy_stdout(&self) -> Vec<u8> {
        self.0.buffers.lock().streams[STDOUT_INDEX].clone()
    }

    pub fn attach_streams(&self) {
        self.0.attach_streams();
    }

    /// Returns the end of stderr, which usually gives the cause of a trap.
    pub fn get_stderr_excerpt(&self) -> Option<String> {
        let stderr = &self.0.buffers.lock().streams[STDERR_INDEX];
        let max_start = stderr.len().saturating_sub(STDERR_EXCERPT_BYTES);
        let start = self.0.case.run.redactor.find_truncation_offset(stderr, max_start);
        (!stderr.is_empty()).then(|| String::from_utf8_lossy(&stderr[start..]).trim().into())
    }
}

impl Drop for SharedOutput {
    fn drop(&mut self) {
        self.attach_streams();
    }
}

impl SharedOutput {
    /// Empties the buffers into files of the current case.
    fn attach_streams(&self) {
        let buffers = std::mem::take(&mut *self.buffers.lock());
        let streams = STREAM_NAMES.iter().zip(&buffers.streams);
        for (name, bytes) in streams.filter(|(_, bytes)| !bytes.is_empty()) {
            if let Err(error) = self.case.attach_file(name, name, bytes) {
                self.case.recorder.record_failure(Failure::new(FailureCause::Teardown, error.message));
            }
        }
    }
}

impl CapturedStream {
    /// A write is stored whole or not at all, since truncating it could leave a part of a masked value.
    fn append_bytes(&self, bytes: &[u8]) -> Result<(), GuestTermination> {
        self.output.count_bytes(bytes.len())?;
        self.output.0.buffers.lock().streams[self.index].extend_from_slice(bytes);
        Ok(())
    }
}

impl IsTerminal for CapturedStream {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for CapturedStream {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

impl OutputStream for CapturedStream {
    fn write(&mut self, bytes: Bytes) -> Result<(), StreamError> {
        self.append_bytes(&bytes).map_err(|termination| StreamError::Trap(termination.into()))
    }

    fn flush(&mut self) -> Result<(), StreamError> {
        Ok(())
    }

    fn check_write(&mut self) -> Result<usize, StreamError> {
        Ok(64 << 10)
    }
}

#[async_trait::async_trait]
impl Pollable for CapturedStream {
    async fn ready(&mut self) {}
}

impl AsyncWrite for CapturedStream {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(self.append_bytes(bytes).map(|()| bytes.len()).map_err(io::Error::other))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
