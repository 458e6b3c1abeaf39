//! The row's `env`, which is the guest's whole environment.

use serde::{Deserialize, Serialize};
use tapgate_capability::{Authorizer, CaseContext, Operation, OperationError, OperationOutput, OperationPermit};
use tapgate_config::EnvironmentValue;
use tapgate_diagnostics::HostCallError;
use tapgate_policy::SecretAccess;
use tapgate_redaction::Redactor;

pub async fn list_environment(case: &CaseContext) -> Result<Vec<(String, String)>, OperationError> {
    Ok(case.execute_operation(&(), ListEnvironment).await?.0)
}

/// Describes the first secret of `env` that has no value.
pub async fn find_missing_secret(case: &CaseContext) -> Option<String> {
    for value in case.scenario_config().env.values() {
        if let EnvironmentValue::Secret(name) = value
            && let Err(error) = case.execute_operation(&(), VerifySecret { name }).await
        {
            return Some(error.to_string());
        }
    }
    None
}

#[derive(Serialize)]
struct ListEnvironment;

#[derive(Serialize, Deserialize)]
struct Variables(Vec<(String, String)>);

impl OperationOutput for Variables {
    fn replace_secrets(&mut self, redactor: &Redactor) {
        self.0.iter_mut().for_each(|(_, value)| value.replace_secrets(redactor));
    }
}

impl Operation for ListEnvironment {
    const NAME: &'static str = "files.list-environment";
    type Driver = ();
    type Output = Variables;

    /// Tests are listed with no grant and still need their environment. `VerifySecret` precedes every other use.
    fn authorize_io(&self, (): &(), _: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        Ok(())
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<Variables, OperationError> {
        let case = permit.case();
        let variables = case.scenario_config().env.iter();
        Ok(Variables(variables.map(|(name, value)| (name.clone(), resolve_value(case, value))).collect()))
    }
}

fn resolve_value(case: &CaseContext, value: &EnvironmentValue) -> String {
    match value {
        EnvironmentValue::Text(text) => text.clone(),
        EnvironmentValue::Secret(name) => case.run.secrets.get_placeholder(name).unwrap_or_default(),
        EnvironmentValue::Surface(name) => match case.grants.surfaces().get(name) {
            Some(url) => url.as_str().trim_end_matches('/').into(),
            // Tests are listed before a `url_command` has run.
            None => format!("http://{name}.invalid"),
        },
    }
}

/// Records the use of the lane's grant, and fails if the secret has no value.
#[derive(Serialize)]
struct VerifySecret<'a> {
    name: &'a str,
}

impl Operation for VerifySecret<'_> {
    const NAME: &'static str = "files.verify-secret";
    type Driver = ();
    type Output = ();

    fn authorize_io(&self, (): &(), authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(SecretAccess::Hold(self.name))
    }

    async fn perform_io(self, (): &(), permit: &OperationPermit<'_>) -> Result<(), OperationError> {
        let secrets = &permit.case().run.secrets;
        secrets.verify_present(self.name).map_err(|error| OperationError::MissingPrerequisite(error.to_string()))
    }
}
