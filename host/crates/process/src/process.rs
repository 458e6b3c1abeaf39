//! The handle of a running command.

use std::io::{self, ErrorKind, PipeWriter, Write};
use std::process::Child;
use std::sync::{Arc, Weak};
use std::thread;

use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tokio::sync::watch;

use crate::exit_status::ExitStatus;

/// A blocked write releases the pipe at this interval, so that it cannot keep the pipe open.
const WRITE_POLL_INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// A running command. Dropping it terminates the command, without waiting.
pub struct Process {
    control_pipe: Mutex<Option<Arc<PipeWriter>>>,
    exit_status: watch::Receiver<Option<ExitStatus>>,
}

impl Process {
    pub(crate) fn new(mut supervisor: Child, control_pipe: PipeWriter) -> io::Result<Self> {
        let (sender, exit_status) = watch::channel(None);
        thread::Builder::new().name("wait".into()).spawn(move || {
            sender.send_replace(Some(supervisor.wait().map_or(ExitStatus::UNKNOWN, ExitStatus::from)));
        })?;
        Ok(Self { control_pipe: Mutex::new(Some(Arc::new(control_pipe))), exit_status })
    }

    /// Returns `None` while the command is running.
    pub fn get_exit_status(&self) -> Option<ExitStatus> {
        *self.exit_status.borrow()
    }

    pub async fn wait_for_exit(&self) -> ExitStatus {
        let mut receiver = self.exit_status.clone();
        receiver.wait_for(Option::is_some).await.ok().and_then(|status| *status).unwrap_or(ExitStatus::UNKNOWN)
    }

    /// Terminates the command and all its descendants.
    pub async fn terminate_and_wait(&self) -> ExitStatus {
        self.close_control_pipe();
        self.wait_for_exit().await
    }

    /// Makes the supervisor terminate the command, or start it if it has [`crate::ProcessRole::Stop`].
    pub fn close_control_pipe(&self) {
        self.control_pipe.lock().take();
    }

    /// Returns the standard input of a command with [`crate::ProcessRole::Adapter`].
    pub fn get_input(&self) -> ProcessInput {
        ProcessInput(self.control_pipe.lock().as_ref().map(Arc::downgrade).unwrap_or_default())
    }
}

/// A command's standard input. A write that the command never reads does not prevent its termination.
pub struct ProcessInput(Weak<PipeWriter>);

impl Write for ProcessInput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            let pipe = self.0.upgrade().ok_or(ErrorKind::BrokenPipe)?;
            match (&*pipe).write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    let _ = poll(&mut [PollFd::new(&*pipe, PollFlags::OUT)], Some(&WRITE_POLL_INTERVAL));
                }
                result => return result,
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
