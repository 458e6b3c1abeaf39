//! Console output that a termination signal can interrupt.
//!
//! A write to a pipe that nobody reads blocks forever, and backpressure then stops the whole run,
//! its teardown included. So the write happens on a helper thread, which the caller can abandon.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsFd;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

/// How long one write may block once a signal has been received.
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);
/// Bounds one write, so that a slow reader is not mistaken for a stalled one.
const MAX_WRITE_BYTES: usize = 16 << 10;

static RECEIVED_SIGNAL: OnceLock<i32> = OnceLock::new();

/// Records that the process received a termination signal. Blocked writes then time out.
pub fn record_signal(signal: i32) {
    let _ = RECEIVED_SIGNAL.set(signal);
}

pub(crate) fn get_received_signal() -> Option<i32> {
    RECEIVED_SIGNAL.get().copied()
}

/// An unbuffered writer for standard output or standard error.
pub struct InterruptibleWriter<S> {
    stream: S,
    /// Started by the first write.
    thread: Option<WriterThread>,
    has_timed_out: bool,
}

struct WriterThread {
    buffers: Sender<Vec<u8>>,
    results: Receiver<io::Result<usize>>,
}

impl<S: AsFd> InterruptibleWriter<S> {
    pub fn new(stream: S) -> Self {
        Self { stream, thread: None, has_timed_out: false }
    }
}

impl WriterThread {
    fn spawn(stream: impl AsFd) -> io::Result<Self> {
        // A duplicate descriptor, so that an abandoned write holds none of the standard library's locks.
        let mut file = File::from(stream.as_fd().try_clone_to_owned()?);
        let (buffers, buffer_receiver) = mpsc::channel::<Vec<u8>>();
        let (result_sender, results) = mpsc::channel();
        thread::Builder::new().name("console".into()).spawn(move || {
            for buffer in buffer_receiver {
                let _ = result_sender.send(file.write(&buffer));
            }
        })?;
        Ok(Self { buffers, results })
    }
}

impl<S: AsFd> Write for InterruptibleWriter<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.has_timed_out {
            return Err(ErrorKind::TimedOut.into());
        }
        let thread = match &mut self.thread {
            Some(thread) => thread,
            None => self.thread.insert(WriterThread::spawn(&self.stream)?),
        };
        thread.buffers.send(bytes[..bytes.len().min(MAX_WRITE_BYTES)].to_vec()).map_err(io::Error::other)?;
        loop {
            let is_interrupted = get_received_signal().is_some();
            match thread.results.recv_timeout(WRITE_TIMEOUT) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) if !is_interrupted => {}
                Err(_) => {
                    self.has_timed_out = true;
                    return Err(ErrorKind::TimedOut.into());
                }
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
