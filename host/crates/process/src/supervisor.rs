//! The supervisor: a process between tapgate and each command. It outlives tapgate just long enough
//! to terminate the command and all its descendants.
//!
//! Its standard input is the control pipe, which only tapgate can write. The pipe closes both when
//! tapgate requests termination and when tapgate dies, even by SIGKILL, so one code path handles both.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{env, thread};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{self as os, Pid, Signal, WaitOptions};
use serde::{Deserialize, Serialize};

use crate::exit_status::{ExitStatus, SIGNAL_OFFSET, TIMED_OUT_STATUS};

pub(crate) const SUPERVISOR_FLAG: &str = "--supervise-process";
/// The time between SIGTERM and SIGKILL.
const GRACE_PERIOD: Duration = Duration::from_secs(10);
/// The time that an adapter has to exit by itself after its input has ended.
const ADAPTER_EXIT_TIMEOUT: Duration = Duration::from_secs(1);
/// The process table is polled, because the kernel sends no notification when it reparents an orphan.
const DESCENDANT_POLL_INTERVAL: Duration = Duration::from_millis(50);
const SPAWN_FAILED_STATUS: u8 = 127;

/// Determines how the supervisor runs a command.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ProcessRole {
    Plain,
    /// The control pipe is its standard input.
    Adapter,
    /// If it exits with status 0 it has detached, and its descendants keep running.
    Start,
    /// It starts when the control pipe closes, and runs for at most this long.
    Stop(Duration),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SupervisorConfig {
    pub role: ProcessRole,
    pub liveness_path: Option<PathBuf>,
}

enum SupervisorEvent {
    ControlPipeClosed,
    CommandExited(u8),
    DescendantReaped,
}

/// Acts as a supervisor if this process was started as one. `main` must call it first.
pub fn run_supervisor_if_requested() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|flag| flag == SUPERVISOR_FLAG)?;
    let config = serde_json::from_str(arguments.next()?.to_str()?).ok()?;
    let program = arguments.next()?;
    let status = supervise_command(&config, &program, arguments).unwrap_or_else(|error| {
        let help = format_spawn_help(program.as_ref(), &error);
        let _ = writeln!(io::stderr(), "cannot run {}: {error}{help}", program.display());
        SPAWN_FAILED_STATUS
    });
    Some(status.into())
}

/// Returns a line of help if `program` exists although it could not be run.
fn format_spawn_help(program: &Path, error: &io::Error) -> String {
    let name = program.display();
    let is_bare_name = program.components().count() == 1;
    match error.kind() {
        _ if !program.is_file() => String::new(),
        _ if is_bare_name => format!("\na bare name is looked up on PATH; write \"./{name}\""),
        ErrorKind::PermissionDenied => format!("\nmake it executable: chmod +x {name}"),
        ErrorKind::NotFound => "\nthe file exists, so check the interpreter on its `#!` line".into(),
        _ => String::new(),
    }
}

fn supervise_command(
    config: &SupervisorConfig,
    program: &OsString,
    arguments: impl Iterator<Item = OsString>,
) -> io::Result<u8> {
    let liveness_file = config.liveness_path.as_ref().and_then(|path| File::open(path).ok());
    liveness_file.iter().try_for_each(File::lock_shared)?;
    let (sender, events) = mpsc::channel();
    set_termination_signal_disposition(libc::SIG_IGN);
    if let ProcessRole::Stop(_) = config.role {
        wait_for_control_pipe_close();
    } else {
        let sender = sender.clone();
        thread::spawn(move || {
            wait_for_control_pipe_close();
            sender.send(SupervisorEvent::ControlPipeClosed)
        });
    }

    let mut command = Command::new(program);
    command.args(arguments).stdin(if config.role == ProcessRole::Adapter { Stdio::inherit() } else { Stdio::null() });
    let leader_pid = spawn_session_leader(&mut command)?;
    let reaper_sender = sender.clone();
    thread::spawn(move || reap_children(leader_pid, &reaper_sender));

    let mut status = match config.role {
        ProcessRole::Stop(timeout) => wait_for_exit(&events, timeout),
        ProcessRole::Adapter => {
            wait_for_exit(&events, Duration::MAX).or_else(|| wait_for_exit(&events, ADAPTER_EXIT_TIMEOUT))
        }
        ProcessRole::Plain | ProcessRole::Start => wait_for_exit(&events, Duration::MAX),
    };
    let is_start = config.role == ProcessRole::Start;
    let has_detached = is_start && status == Some(0);
    if !has_detached {
        let termination_status = terminate_descendants(leader_pid, &events, status.is_none());
        status = status.or(termination_status.filter(|code| is_start && ExitStatus((*code).into()).is_crash()));
    }
    Ok(status.unwrap_or(TIMED_OUT_STATUS))
}

/// The command gets its own session, so that it receives no signal from the terminal.
#[allow(unsafe_code, reason = "the closure makes only system calls, which are safe between fork and exec")]
fn spawn_session_leader(command: &mut Command) -> io::Result<Pid> {
    // Orphaned descendants are reparented to the supervisor, even if they have moved to another session.
    #[cfg(target_os = "linux")]
    os::set_child_subreaper(Some(os::getpid()))?;
    let prepare_child = || {
        set_termination_signal_disposition(libc::SIG_DFL);
        os::setsid()?;
        #[cfg(target_os = "linux")]
        os::set_parent_process_death_signal(Some(Signal::KILL))?;
        Ok(())
    };
    Ok(Pid::from_child(&unsafe { command.pre_exec(prepare_child) }.spawn()?))
}

/// A supervisor ignores these signals, so that one sent to every process named `tapgate` does not prevent the cleanup.
#[allow(unsafe_code, reason = "it installs no handler, only SIG_DFL or SIG_IGN")]
fn set_termination_signal_disposition(disposition: libc::sighandler_t) {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        unsafe { libc::signal(signal, disposition) };
    }
}

/// It reads nothing, because the data in the pipe is for the adapter.
fn wait_for_control_pipe_close() {
    let stdin = io::stdin();
    while poll(&mut [PollFd::new(&stdin, PollFlags::HUP)], None) == Err(Errno::INTR) {}
}

fn reap_children(leader_pid: Pid, events: &Sender<SupervisorEvent>) {
    while let Ok(Some((pid, status))) = rustix::io::retry_on_intr(|| os::wait(WaitOptions::empty())) {
        let code = status.exit_status().unwrap_or_else(|| SIGNAL_OFFSET + status.terminating_signal().unwrap_or(0));
        let event = if pid == leader_pid {
            SupervisorEvent::CommandExited(code as u8)
        } else {
            SupervisorEvent::DescendantReaped
        };
        let _ = events.send(event);
    }
}

/// Returns `None` if the control pipe closes or `timeout` expires before the command exits.
fn wait_for_exit(events: &Receiver<SupervisorEvent>, timeout: Duration) -> Option<u8> {
    let start_time = Instant::now();
    loop {
        match events.recv_timeout(timeout.saturating_sub(start_time.elapsed())).ok()? {
            SupervisorEvent::CommandExited(status) => return Some(status),
            SupervisorEvent::ControlPipeClosed => return None,
            SupervisorEvent::DescendantReaped => {}
        }
    }
}

/// Returns the command's exit status, if it exits meanwhile.
fn terminate_descendants(leader_pid: Pid, events: &Receiver<SupervisorEvent>, is_exit_pending: bool) -> Option<u8> {
    let mut status = None;
    let start_time = Instant::now();
    let mut signaled_groups = HashSet::new();
    // A process that survives SIGKILL for a second grace period cannot be terminated.
    while start_time.elapsed() < 2 * GRACE_PERIOD {
        let mut groups = list_child_process_groups();
        groups.extend(os::test_kill_process_group(leader_pid).is_ok().then_some(leader_pid));
        if groups.is_empty() {
            break;
        }
        for group in groups {
            if start_time.elapsed() > GRACE_PERIOD {
                let _ = os::kill_process_group(group, Signal::KILL);
            } else if signaled_groups.insert(group) {
                let _ = os::kill_process_group(group, Signal::TERM).and(os::kill_process_group(group, Signal::CONT));
            }
        }
        if let Ok(SupervisorEvent::CommandExited(code)) = events.recv_timeout(DESCENDANT_POLL_INTERVAL) {
            status = Some(code);
        }
    }
    // The last process may have been reaped before its status was received.
    status.or_else(|| is_exit_pending.then(|| wait_for_exit(events, DESCENDANT_POLL_INTERVAL))?)
}

/// Each group is in the command's session or in one that a descendant created, so it has no unrelated process.
fn list_child_process_groups() -> Vec<Pid> {
    let peek_options = os::WaitIdOptions::EXITED | os::WaitIdOptions::NOHANG | os::WaitIdOptions::NOWAIT;
    if matches!(os::waitid(os::WaitId::All, peek_options), Err(Errno::CHILD)) {
        return Vec::new();
    }
    let read_child_group = |entry: fs::DirEntry| {
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The process name is followed by the state, the parent's id and the group's id.
        let after_name = str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?;
        let mut ids = after_name.split_whitespace().skip(1).map(|id| Pid::from_raw(id.parse().ok()?));
        (ids.next()?? == os::getpid()).then(|| ids.next()?)?
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read_child_group).collect()
}
