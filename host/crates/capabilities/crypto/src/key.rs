//! The key of a signature.

use serde::Serialize;
use tapgate_capability::{Authorizer, OperationPermit, Secrets};
use tapgate_diagnostics::HostCallError;
use tapgate_policy::SecretAccess;

/// Either literal text or a placeholder. A placeholder must be the whole key: surrounding text could
/// control a PEM parser, whose result would then reveal information about the value.
#[derive(Serialize)]
pub(crate) struct Key(pub String);

impl Key {
    pub fn authorize_signing(&self, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        let case = authorizer.case();
        match self.find_secret_name(&case.run.secrets) {
            Some(_) => authorizer.require_secrets(&self.0, SecretAccess::Sign),
            None => case.reject_placeholders(self.0.as_bytes(), "inside a longer key"),
        }
    }

    pub fn reveal_bytes<'a>(&'a self, permit: &OperationPermit<'a>) -> Result<&'a [u8], HostCallError> {
        match self.find_secret_name(&permit.case().run.secrets) {
            Some(name) => Ok(permit.reveal_secret(name)?.as_bytes()),
            None => Ok(self.0.as_bytes()),
        }
    }

    fn find_secret_name<'a>(&self, secrets: &'a Secrets) -> Option<&'a str> {
        secrets
            .find_placeholder(self.0.as_bytes())
            .filter(|name| secrets.get_placeholder(name).as_ref() == Some(&self.0))
    }
}
