//! One error type, which stores its position in the scenario's source.

use std::any::Any;
use std::fmt::{self, Display};
use std::panic::Location;

use crate::bindings::{assert, types};

/// What a scenario and the calls in it return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a call or a scenario failed. `?` converts any other error to it.
// It cannot implement `std::error::Error` as well as convert from all that do.
#[derive(Debug, Clone)]
pub struct Error {
    code: String,
    message: String,
    location: &'static Location<'static>,
}

impl Error {
    /// An error of the scenario's own.
    #[track_caller]
    pub fn new(message: impl Display) -> Self {
        Self::with_code("error", message)
    }

    /// A stable code: `denied`, `limit`, `invalid`, `not-found`, `unreachable`, `timeout` or
    /// `failed` from the host, `stopped` from a `must`, and `error` for the scenario's own.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// A human-readable message.
    pub fn message(&self) -> &str {
        &self.message
    }

    #[track_caller]
    pub(crate) fn with_code(code: &str, message: impl Display) -> Self {
        Self { code: code.into(), message: message.to_string(), location: Location::caller() }
    }

    /// The error that ends the scenario after a failure that is already recorded.
    #[track_caller]
    pub(crate) fn new_stopped() -> Self {
        Self::with_code("stopped", "stopped after a failure")
    }

    /// Records it as a failure.
    pub(crate) fn record_failure(&self) {
        assert::raised(&self.clone().into_wit(), Some(&to_wit_position(self.location)));
    }

    pub(crate) fn into_wit(self) -> types::Error {
        types::Error { code: self.code, message: self.message }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error + 'static> From<E> for Error {
    #[track_caller]
    fn from(error: E) -> Self {
        let Some(host_error) = (&error as &dyn Any).downcast_ref::<types::Error>() else {
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |&error| error.source());
            return Self::new(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "));
        };
        // These two have failed the case already, whether or not the scenario handles them.
        if matches!(host_error.code.as_str(), "denied" | "limit") {
            assert::locate(&to_wit_position(Location::caller()));
        }
        Self::with_code(&host_error.code, &host_error.message)
    }
}

/// Lets `?` work on an `Option`, and on an error that is only text.
pub trait OrFail<T> {
    /// The value, or else an error with this message.
    fn or_fail(self, message: &str) -> Result<T>;
}

impl<T> OrFail<T> for Option<T> {
    #[track_caller]
    fn or_fail(self, message: &str) -> Result<T> {
        let Some(value) = self else { return Err(Error::new(message)) };
        Ok(value)
    }
}

impl<T, E: Display> OrFail<T> for Result<T, E> {
    #[track_caller]
    fn or_fail(self, message: &str) -> Result<T> {
        match self {
            Ok(value) => Ok(value),
            Err(cause) => Err(Error::new(format_args!("{message}: {cause}"))),
        }
    }
}

pub(crate) fn to_wit_position(location: &Location) -> types::Position {
    types::Position { file: location.file().into(), line: location.line(), column: location.column() }
}
