//! The operations that read values which depend on the environment of the run.

use serde::Serialize;
use tapgate_capability::{Authorizer, Operation, OperationError, OperationPermit};
use tapgate_diagnostics::HostCallError;
use tapgate_policy::SecretAccess;

/// Returns a parameter of the scenario or of its variant, as JSON.
#[derive(Serialize)]
pub struct GetParameter {
    pub name: String,
}

impl Operation for GetParameter {
    const NAME: &'static str = "context.param";
    type Driver = ();
    type Output = Option<String>;

    fn authorize_io(&self, (): &(), _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        Ok(())
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<Option<String>, OperationError> {
        let case = permit.case();
        let value = case.scenario_config().params.get(&self.name).or_else(|| case.variant()?.params.get(&self.name));
        Ok(value.map(ToString::to_string))
    }
}

#[derive(Serialize)]
pub struct GetPlaceholder {
    pub name: String,
}

impl Operation for GetPlaceholder {
    const NAME: &'static str = "context.secret";
    type Driver = ();
    type Output = String;

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(SecretAccess::Hold(&self.name))
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<String, OperationError> {
        let secrets = &permit.case().run.secrets;
        secrets.verify_present(&self.name).map_err(|error| OperationError::MissingPrerequisite(error.to_string()))?;
        Ok(secrets.get_placeholder(&self.name).unwrap_or_default())
    }
}
