//! Reads the output of a process as it is written.

use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read};
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use tapgate_redaction::Redactor;

use crate::excerpt::{RETAINED_BYTES, format_excerpt};

const READ_BUFFER_BYTES: usize = 64 << 10;
/// This many reads empty the largest pipe, and bound one drain of a process that writes continuously.
const MAX_READS_PER_DRAIN: usize = 17;

type Sink = Box<dyn FnMut(&[u8]) + Send>;

/// A pipe that a thread keeps empty, so that its writer never blocks.
#[derive(Clone)]
pub struct OutputPipe(Arc<SharedPipe>);

struct SharedPipe {
    reader: PipeReader,
    state: Mutex<ReadState>,
}

struct ReadState {
    sink: Sink,
    read_buffer: Vec<u8>,
    /// At least the last [`RETAINED_BYTES`] of the output.
    tail: Vec<u8>,
    is_closed: bool,
}

impl OutputPipe {
    /// `sink` receives every byte that is written to the returned writer.
    pub fn new(sink: impl FnMut(&[u8]) + Send + 'static) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        let read_buffer = vec![0; READ_BUFFER_BYTES];
        let state = ReadState { sink: Box::new(sink), read_buffer, tail: Vec::new(), is_closed: false };
        let pipe = Self(Arc::new(SharedPipe { reader, state: Mutex::new(state) }));
        let polled_pipe = pipe.clone();
        thread::Builder::new().name("output".into()).spawn(move || {
            while !polled_pipe.is_closed() {
                let _ = poll(&mut [PollFd::new(&polled_pipe.0.reader, PollFlags::IN)], None);
                polled_pipe.drain_to_sink();
            }
        })?;
        Ok((pipe, writer))
    }

    /// Passes everything that has been written so far to the sink.
    pub fn drain_to_sink(&self) {
        let ReadState { sink, read_buffer, tail, is_closed } = &mut *self.0.state.lock();
        for _ in 0..MAX_READS_PER_DRAIN {
            match (&self.0.reader).read(read_buffer) {
                Ok(byte_count @ 1..) => {
                    sink(&read_buffer[..byte_count]);
                    if tail.len() > 4 * RETAINED_BYTES {
                        tail.drain(..tail.len() - RETAINED_BYTES);
                    }
                    tail.extend_from_slice(&read_buffer[..byte_count]);
                }
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Ok(0) | Err(_) => return *is_closed = true,
            }
        }
    }

    /// Returns whether every process has closed the writing end.
    pub fn is_closed(&self) -> bool {
        self.0.state.lock().is_closed
    }

    /// Returns whether nothing has been read so far.
    pub fn is_empty(&self) -> bool {
        self.0.state.lock().tail.is_empty()
    }

    /// Returns the redacted last lines under `title`, to append to a message. It is empty if there are none.
    pub fn format_excerpt(&self, title: &str, redactor: &Redactor) -> String {
        self.drain_to_sink();
        format_excerpt(title, &self.0.state.lock().tail, redactor)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn drain_delivers_what_was_written_and_detects_the_close() {
        let received = Arc::new(Mutex::new(Vec::new()));
        let sink = received.clone();
        let (pipe, mut writer) = OutputPipe::new(move |bytes| sink.lock().extend_from_slice(bytes)).unwrap();
        assert!(pipe.is_empty());
        writer.write_all(b"ready\n").unwrap();
        pipe.drain_to_sink();
        assert_eq!(*received.lock(), b"ready\n");
        assert!(!pipe.is_closed());
        drop(writer);
        assert_eq!(pipe.format_excerpt("stdout", &Redactor::default()), "\nstdout:\n  ready");
        assert!(pipe.is_closed());
    }
}
