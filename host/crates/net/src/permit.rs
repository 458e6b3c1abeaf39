//! The authority to open a connection, and the settings that come with it.

use tapgate_capability::OperationPermit;
use tapgate_config::{Suite, Surface};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_policy::{AddressScope, ConnectionOptions};

/// It borrows from its origin, so one that is derived from an operation cannot outlive that operation.
pub struct ConnectionPermit<'a> {
    pub(crate) suite: &'a Suite,
    surface_name: Option<&'a str>,
    options: Option<&'a ConnectionOptions>,
    address_scope: AddressScope,
}

impl<'a> ConnectionPermit<'a> {
    /// Permits a scenario's connection under the rule that `Authorizer::require_connection` matched.
    pub fn from_operation(permit: &'a OperationPermit<'_>) -> Result<Self, HostCallError> {
        let grant = permit
            .connection_grant()
            .ok_or_else(|| HostErrorCode::Failed.with_message("the operation was not authorized to connect"))?;
        Ok(Self {
            suite: &permit.case().run.suite,
            surface_name: grant.surface.as_deref(),
            options: grant.connection.as_deref(),
            address_scope: grant.address_scope,
        })
    }

    /// Permits a connection to an endpoint that the registry assigns to an operation, such as
    /// `judge.endpoint`. The URL and `options` must come from the registry and not from the scenario.
    pub fn from_configured_endpoint(permit: &'a OperationPermit<'_>, options: &'a ConnectionOptions) -> Self {
        let suite = &permit.case().run.suite;
        Self { suite, surface_name: None, options: Some(options), address_scope: AddressScope::Any }
    }

    /// Permits a connection of the host's own, such as a health check. Panics if the registry does
    /// not declare `surface_name`.
    pub fn from_surface(suite: &'a Suite, surface_name: &'a str) -> Self {
        assert!(suite.registry.surfaces.contains_key(surface_name), "the surface `{surface_name}` is not declared");
        Self { suite, surface_name: Some(surface_name), options: None, address_scope: AddressScope::Any }
    }

    pub fn surface_name(&self) -> Option<&'a str> {
        self.surface_name
    }

    /// They apply when there is no surface.
    pub fn options(&self) -> Option<&'a ConnectionOptions> {
        self.options
    }

    pub fn address_scope(&self) -> AddressScope {
        self.address_scope
    }

    pub fn get_surface(&self) -> Option<&'a Surface> {
        self.suite.registry.surfaces.get(self.surface_name?)
    }
}
