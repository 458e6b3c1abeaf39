//! The result of evaluating an access.

use std::path::PathBuf;
use std::sync::Arc;

use crate::address::AddressScope;

pub type AccessResult = Result<Permit, Denial>;

#[derive(Debug, Clone, PartialEq)]
pub struct Permit {
    /// The registry key that allows the access.
    pub rule: String,
    /// The surface whose connection settings apply.
    pub surface: Option<String>,
    /// The connection settings of a `url` rule that has any.
    pub connection: Option<Arc<ConnectionOptions>>,
    /// The addresses that the host name may resolve to.
    pub address_scope: AddressScope,
}

impl Permit {
    pub fn from_rule(rule: String) -> Self {
        Self { rule, surface: None, connection: None, address_scope: AddressScope::Public }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Denial {
    /// The registry key that would have to change.
    pub rule: String,
    /// The cause, followed by the registry line that would grant the access if such a line exists.
    pub reason: String,
}

/// The `proxy` and `ca` keys of a `url` rule or of `[judge]`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ConnectionOptions {
    pub proxy: Option<String>,
    pub ca: Option<PathBuf>,
}
