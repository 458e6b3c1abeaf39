//! The errors of sending a request.

use tapgate_diagnostics::format_error_chain;
use tapgate_net::{ConnectError, RouteError};

/// The reason why no response head was received.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error(transparent)]
    Connect(#[from] ConnectError),
    #[error(transparent)]
    InvalidRequest(#[from] http::Error),
    #[error(transparent)]
    Protocol(#[from] hyper::Error),
}

/// The error of a health request. Its message includes all causes.
#[derive(Debug, thiserror::Error)]
pub enum ProbeError {
    #[error(transparent)]
    Route(RouteError),
    #[error("{}", format_error_chain(.0))]
    Send(SendError),
}
