//! The operation that assesses one question. It includes all votes and their retries.

use serde::Serialize;
use tapgate_capability::{Authorizer, Operation, OperationError, OperationPermit};
use tapgate_diagnostics::HostCallError;
use tapgate_policy::{ConnectionOptions, JudgeAccess};

use crate::assessment::Assessment;
use crate::judge::Judge;
use crate::model_client::{ModelClient, SetupError};
use crate::question::Question;

#[derive(Serialize)]
pub(crate) struct AssessQuestion<'a>(pub &'a Question);

impl Operation for AssessQuestion<'_> {
    const NAME: &'static str = "judge.assess";
    const IS_EXTERNAL: bool = true;
    type Driver = Judge;
    type Output = Assessment;

    fn authorize_io(&self, _: &Judge, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(JudgeAccess)?;
        let settings = authorizer.case().run.suite.registry.judge.as_ref();
        if let Some(secret_name) = settings.and_then(|settings| settings.key.as_ref()) {
            authorizer.allow_configured_secret(secret_name);
        }
        Ok(())
    }

    async fn perform_io(self, judge: &Judge, permit: &OperationPermit<'_>) -> Result<Assessment, OperationError> {
        let Some(settings) = &permit.case().run.suite.registry.judge else {
            return Err(OperationError::MissingPrerequisite("the registry has no [judge] table".into()));
        };
        let options = ConnectionOptions { proxy: settings.proxy.clone(), ca: settings.ca.clone() };
        match ModelClient::new(permit, settings, &options, &judge.transport, &judge.rejected_parameters) {
            Ok(client) => Ok(judge.assess_question(&client, self.0).await),
            Err(SetupError::MissingKey(reason)) => Err(OperationError::MissingPrerequisite(reason)),
            Err(SetupError::InvalidSettings(cause)) => Ok(Assessment::Unavailable { cause }),
        }
    }
}
