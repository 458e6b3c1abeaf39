//! The errors of configuring a route and of connecting.

use std::error::Error;
use std::net::IpAddr;
use std::path::PathBuf;
use std::{fmt, io};

pub(crate) type BoxError = Box<dyn Error + Send + Sync>;

/// A name that is granted as public resolves only to addresses that are not.
#[derive(Debug, Clone, Copy, thiserror::Error)]
#[error("the name resolves to {0}, which is not a public address")]
pub struct PrivateAddressError(pub IpAddr);

/// The lookup of a name failed.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct LookupError(pub io::Error);

#[derive(Debug, thiserror::Error)]
pub enum ConnectError {
    #[error(transparent)]
    PrivateAddress(PrivateAddressError),
    #[error(transparent)]
    InvalidCertificate(BoxError),
    #[error(transparent)]
    UnresolvedName(BoxError),
    #[error(transparent)]
    Other(BoxError),
}

impl ConnectError {
    /// Classifies a connector's `error` by its causes.
    pub(crate) fn from_cause(error: impl Into<BoxError>) -> Self {
        let error = error.into();
        if let Some(private_address) = find_cause::<PrivateAddressError>(&*error) {
            Self::PrivateAddress(*private_address)
        } else if let Some(rustls::Error::InvalidCertificate(_)) = find_cause(&*error) {
            Self::InvalidCertificate(error)
        } else if find_cause::<LookupError>(&*error).is_some() {
            Self::UnresolvedName(error)
        } else {
            Self::Other(error)
        }
    }
}

fn find_cause<'a, T: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a T> {
    // `io::Error::source` skips the error that it wraps.
    error.downcast_ref().or_else(|| match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
        Some(wrapped) => find_cause(wrapped),
        None => find_cause(error.source()?),
    })
}

/// The connection settings of a surface, a rule or `[judge]` are unusable.
#[derive(Debug)]
pub struct RouteError {
    pub(crate) surface_name: Option<String>,
    pub(crate) kind: RouteErrorKind,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RouteErrorKind {
    #[error(transparent)]
    InvalidOrigin(#[from] http::uri::InvalidUri),
    #[error("`proxy` is not an http or https URL")]
    InvalidProxy,
    #[error("cannot read {}: {error}", path.display())]
    UnreadableFile { path: PathBuf, error: io::Error },
    #[error("{} contains no PEM certificate", .0.display())]
    MissingCertificate(PathBuf),
    #[error("{} contains no unencrypted PEM private key", .0.display())]
    MissingPrivateKey(PathBuf),
    #[error(transparent)]
    Tls(#[from] rustls::Error),
    #[error(transparent)]
    Verifier(#[from] rustls::client::VerifierBuilderError),
}

impl fmt::Display for RouteError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = &self.surface_name {
            write!(formatter, "[surfaces.{name}]: ")?;
        }
        formatter.write_str(&tapgate_diagnostics::format_error_chain(&self.kind))
    }
}

impl Error for RouteError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn certificate_error_is_found_inside_nested_io_errors() {
        let certificate_error = rustls::Error::InvalidCertificate(rustls::CertificateError::Expired);
        let error = ConnectError::from_cause(io::Error::other(io::Error::other(certificate_error)));
        assert!(matches!(error, ConnectError::InvalidCertificate(_)));
        let error = ConnectError::from_cause(io::Error::from(io::ErrorKind::ConnectionRefused));
        assert!(matches!(error, ConnectError::Other(_)));
    }
}
