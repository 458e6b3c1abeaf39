//! The first stage of the pipeline, which collects the grants of one operation.

use tapgate_config::limits;
use tapgate_diagnostics::HostCallError;
use tapgate_policy::{AccessRequest, Permit};

use crate::case_context::CaseContext;

pub struct Authorizer<'a> {
    pub(crate) case: &'a CaseContext,
    pub(crate) connection_grant: Option<Permit>,
    pub(crate) secret_names: Vec<String>,
}

impl<'a> Authorizer<'a> {
    pub(crate) fn new(case: &'a CaseContext) -> Self {
        Self { case, connection_grant: None, secret_names: Vec::new() }
    }

    pub fn case(&self) -> &'a CaseContext {
        self.case
    }

    /// Evaluates `access` and records the decision. A denial fails the case, even if the scenario catches it.
    pub fn require_access(&mut self, access: impl AccessRequest) -> Result<(), HostCallError> {
        self.case.authorize_access(access).map(drop)
    }

    /// Like `require_access`, and lets the operation open a connection under the rule that allows `access`.
    pub fn require_connection(&mut self, access: impl AccessRequest) -> Result<(), HostCallError> {
        self.connection_grant = Some(self.case.authorize_access(access)?);
        Ok(())
    }

    /// Requires `create_access(name)` for each placeholder in `text`, and lets the operation substitute it.
    pub fn require_secrets<A: AccessRequest>(
        &mut self,
        text: &str,
        create_access: impl Fn(&'a str) -> A,
    ) -> Result<(), HostCallError> {
        let secrets = &self.case.run.secrets;
        if secrets.iterate_placeholders(text.as_bytes()).nth(limits::MAX_PLACEHOLDERS).is_some() {
            let message = format!("a header or a body takes at most {} secrets", limits::MAX_PLACEHOLDERS);
            return Err(HostCallError::invalid(message));
        }
        for (_, name) in secrets.iterate_placeholders(text.as_bytes()) {
            self.require_access(create_access(name))?;
            self.secret_names.push(name.into());
        }
        Ok(())
    }

    /// Lets the operation read a secret that the registry assigns to it, such as `judge.key`.
    /// `name` must come from the registry and not from the scenario.
    pub fn allow_configured_secret(&mut self, name: &str) {
        self.secret_names.push(name.into());
    }
}
