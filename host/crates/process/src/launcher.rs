//! Starts commands under a supervisor.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::job::Job;
use crate::process::Process;
use crate::supervisor::{ProcessRole, SUPERVISOR_FLAG, SupervisorConfig};

/// The settings that all commands of a run share.
#[derive(Clone)]
pub struct Launcher {
    pub working_directory: PathBuf,
    /// Variables that are added to tapgate's own environment.
    pub environment: Vec<(String, String)>,
    /// A file on which each supervisor holds a shared lock. Another run can wait for an exclusive
    /// lock on it, to learn when the processes of a killed run have exited.
    pub liveness_path: Option<PathBuf>,
}

impl Launcher {
    /// A program that cannot be run is not an error here: the process exits with status 127, and the reason is on `stderr`.
    pub fn spawn_process(
        &self,
        argv: &[String],
        role: ProcessRole,
        stdout: impl Into<Stdio>,
        stderr: impl Into<Stdio>,
    ) -> io::Result<Process> {
        if !self.working_directory.is_dir() {
            let directory = self.working_directory.display();
            return Err(io::Error::other(format!("`cwd` under [app] is {directory}, not a directory")));
        }
        let (control_reader, control_writer) = io::pipe()?;
        rustix::io::ioctl_fionbio(&control_writer, true)?;
        // This link is valid even if the binary was replaced after tapgate started.
        let executable = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let supervisor = Command::new(executable)
            .arg0("tapgate")
            .arg(SUPERVISOR_FLAG)
            .arg(serde_json::to_string(&SupervisorConfig { role, liveness_path: self.liveness_path.clone() })?)
            .args(argv)
            .current_dir(&self.working_directory)
            .env("PWD", &self.working_directory)
            .envs(self.environment.iter().cloned())
            // Python buffers what it prints to a pipe, so the gate could miss a fatal line. An adapter
            // keeps the buffer, without which the lines of its threads would interleave.
            .envs((role != ProcessRole::Adapter).then_some(("PYTHONUNBUFFERED", "1")))
            .process_group(0)
            .stdin(control_reader)
            .stdout(stdout)
            .stderr(stderr)
            .spawn()?;
        Process::new(supervisor, control_writer)
    }

    /// Starts a command whose output is read only after it has exited.
    pub fn spawn_job(&self, argv: &[String], role: ProcessRole) -> io::Result<Job> {
        // These are files, because a `stop` command that runs after tapgate was killed would get SIGPIPE from a pipe.
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        let process = self.spawn_process(argv, role, stdout.try_clone()?, stderr.try_clone()?)?;
        Ok(Job { process, stdout, stderr })
    }
}
