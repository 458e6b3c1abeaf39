//! The data that is sent into a container: arguments, environment variables, standard input and files.

use std::borrow::Cow;

use indexmap::IndexMap;
use tapgate_capability::{Authorizer, OperationPermit};
use tapgate_config::ImageRef;
use tapgate_diagnostics::HostCallError;
use tapgate_policy::DockerAccess;

use crate::container_path::normalize_container_path;
use crate::spec::{InputBytes, InputFile, Invocation};

/// Validates inputs, and requires that the `reveal_to` of each secret in them allows `image`.
pub struct InputAuthorizer<'a, 'case> {
    pub authorizer: &'a mut Authorizer<'case>,
    pub image: &'a ImageRef,
}

impl InputAuthorizer<'_, '_> {
    /// `env` replaces `invocation.env`, since a variant can add to it.
    pub fn authorize_invocation(
        &mut self,
        invocation: &Invocation,
        env: &IndexMap<String, String>,
    ) -> Result<(), HostCallError> {
        if let Some(name) = env.keys().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
            return Err(HostCallError::invalid(format_args!("{name:?} cannot be the name of an environment variable")));
        }
        invocation.workdir.as_deref().map(normalize_container_path).transpose()?;
        invocation.argv.iter().chain(env.values()).try_for_each(|text| self.authorize_text(text))?;
        invocation.stdin.iter().try_for_each(|bytes| self.authorize_bytes(bytes))
    }

    pub fn authorize_file(&mut self, file: &InputFile) -> Result<(), HostCallError> {
        normalize_container_path(&file.path)?;
        self.authorize_bytes(&file.contents)
    }

    pub fn authorize_text(&mut self, text: &str) -> Result<(), HostCallError> {
        let image = self.image;
        self.authorizer.require_secrets(text, |secret| DockerAccess::Reveal { secret, image })
    }

    fn authorize_bytes(&mut self, InputBytes(bytes): &InputBytes) -> Result<(), HostCallError> {
        match str::from_utf8(bytes) {
            Ok(text) => self.authorize_text(text),
            Err(_) => self.authorizer.case().reject_placeholders(bytes, "in binary data"),
        }
    }
}

pub fn resolve_invocation(permit: &OperationPermit<'_>, invocation: &mut Invocation) -> Result<(), HostCallError> {
    invocation.workdir = invocation.workdir.as_deref().map(normalize_container_path).transpose()?;
    invocation.argv.iter_mut().chain(invocation.env.values_mut()).try_for_each(|text| resolve_text(permit, text))?;
    invocation.stdin.iter_mut().try_for_each(|bytes| resolve_bytes(permit, bytes))
}

pub fn resolve_file(permit: &OperationPermit<'_>, file: &mut InputFile) -> Result<(), HostCallError> {
    file.path = normalize_container_path(&file.path)?;
    resolve_bytes(permit, &mut file.contents)
}

pub fn resolve_text(permit: &OperationPermit<'_>, text: &mut String) -> Result<(), HostCallError> {
    if let Cow::Owned(substituted) = permit.substitute_secrets(text, str::to_owned)? {
        *text = substituted;
    }
    Ok(())
}

fn resolve_bytes(permit: &OperationPermit<'_>, InputBytes(bytes): &mut InputBytes) -> Result<(), HostCallError> {
    if let Ok(text) = str::from_utf8(bytes)
        && let Cow::Owned(substituted) = permit.substitute_secrets(text, str::to_owned)?
    {
        *bytes = substituted.into();
    }
    Ok(())
}
