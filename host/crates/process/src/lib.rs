//! Supervised subprocesses.
//!
//! A [`Launcher`] starts each command under a supervisor process, which terminates the command and
//! all its descendants when tapgate exits, even by SIGKILL. Pipes are read by plain threads, so no
//! future here depends on a particular runtime.

mod excerpt;
mod exit_status;
mod job;
mod launcher;
mod output_pipe;
mod process;
mod supervisor;

pub use exit_status::ExitStatus;
pub use job::{Job, JobError};
pub use launcher::Launcher;
pub use output_pipe::OutputPipe;
pub use process::{Process, ProcessInput};
pub use supervisor::{ProcessRole, run_supervisor_if_requested};
