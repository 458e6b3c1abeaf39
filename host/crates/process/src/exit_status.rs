//! The exit status of a supervised command.

use std::fmt;
use std::os::unix::process::ExitStatusExt;

/// A shell reports termination by a signal as this number plus the signal's number.
pub(crate) const SIGNAL_OFFSET: i32 = 128;
/// The status that timeout(1) uses.
pub(crate) const TIMED_OUT_STATUS: u8 = 124;

/// An exit status as a shell reports it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ExitStatus(pub(crate) i32);

impl ExitStatus {
    pub(crate) const UNKNOWN: Self = Self(-1);

    pub fn is_success(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the command was terminated by a signal that only a program error raises.
    pub fn is_crash(self) -> bool {
        let signals = [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGFPE, libc::SIGTRAP];
        signals.contains(&(self.0 - SIGNAL_OFFSET))
    }
}

impl From<std::process::ExitStatus> for ExitStatus {
    fn from(status: std::process::ExitStatus) -> Self {
        status.code().or(status.signal().map(|signal| SIGNAL_OFFSET + signal)).map_or(Self::UNKNOWN, Self)
    }
}

/// Writes a predicate, to follow the name of the command.
impl fmt::Display for ExitStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            code @ 129..160 => write!(formatter, "was killed by signal {}", code - SIGNAL_OFFSET),
            code if code == i32::from(TIMED_OUT_STATUS) => write!(formatter, "timed out (status {code})"),
            code => write!(formatter, "exited with status {code}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn status_distinguishes_exits_signals_and_timeouts() {
        let from_signal = |signal| ExitStatus::from(std::process::ExitStatus::from_raw(signal));
        assert_eq!(ExitStatus(7).to_string(), "exited with status 7");
        assert_eq!(ExitStatus(124).to_string(), "timed out (status 124)");
        assert_eq!(from_signal(libc::SIGKILL).to_string(), "was killed by signal 9");
        assert!(from_signal(libc::SIGSEGV).is_crash());
        assert!(!from_signal(libc::SIGTERM).is_crash());
        assert!(!ExitStatus(libc::SIGSEGV).is_crash());
    }
}
