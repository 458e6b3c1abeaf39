//! The result of a command, and its exit code.

use tapgate_diagnostics::CommandErrorKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Green,
    Red,
    Usage,
    Unverified,
    Locked,
    /// Terminated by the signal with this number.
    Interrupted(i32),
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Green => 0,
            Self::Red => 1,
            Self::Usage => 2,
            Self::Unverified => 3,
            Self::Locked => 4,
            Self::Interrupted(signal) => 128 | signal as u8,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Green => "green",
            Self::Red => "red",
            Self::Usage => "error",
            Self::Unverified => "unverified",
            Self::Locked => "locked",
            Self::Interrupted(_) => "interrupted",
        }
    }
}

impl From<CommandErrorKind> for Exit {
    fn from(kind: CommandErrorKind) -> Self {
        match kind {
            CommandErrorKind::Usage => Self::Usage,
            CommandErrorKind::Unverified => Self::Unverified,
            CommandErrorKind::Locked => Self::Locked,
        }
    }
}
