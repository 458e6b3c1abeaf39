//! What a variant contributes to a container, and whether this machine has its secrets and mounts.

use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use tapgate_capability::CaseContext;
use tapgate_config::{ImageRef, Suite, Variant};
use tapgate_diagnostics::HostCallError;

use crate::spec::{ContainerSpec, MountSource};

/// The source of an entry of `[mounts]` cannot be mounted.
#[derive(Debug, thiserror::Error)]
#[error("the mount `{name}` is missing: {}: {cause}", path.display())]
pub struct MountError {
    name: String,
    path: PathBuf,
    cause: MountErrorCause,
}

#[derive(Debug, thiserror::Error)]
enum MountErrorCause {
    #[error("a relative `source` must not contain a symbolic link; use the path of the link's target")]
    Symlink,
    #[error("it is neither a directory nor a file")]
    SpecialFile,
    #[error(transparent)]
    Io(io::Error),
}

/// Parses `reference`, and applies the digest that the lane pins it to, if any.
pub fn resolve_image(case: &CaseContext, reference: &str) -> Result<ImageRef, HostCallError> {
    Ok(case.grants.resolve_pinned_image(reference.parse().map_err(HostCallError::invalid)?))
}

pub fn resolve_variant_image(case: &CaseContext, name: &str) -> Result<ImageRef, HostCallError> {
    let reference = case.run.suite.registry.variants[name].image.as_ref().ok_or_else(|| {
        HostCallError::invalid(format_args!("the variant `{name}` has no image; add `image` under [variants.{name}]"))
    })?;
    resolve_image(case, reference)
}

/// Describes the secrets and mounts that the variant `name` requires and this machine lacks.
pub fn find_unmet_requirements(case: &CaseContext, name: &str) -> Option<String> {
    let suite = &case.run.suite;
    let variant = &suite.registry.variants[name];
    let secrets = variant
        .secrets
        .values()
        .map(|secret| (secret, case.run.secrets.verify_present(secret).err().map(|error| error.to_string())));
    let mounts =
        variant.mounts.values().map(|mount| (mount, find_mount_error(suite, mount).map(|error| error.to_string())));
    let (alternatives, required): (Vec<_>, Vec<_>) =
        secrets.chain(mounts).partition(|(name, _)| variant.requires_any.contains(name));
    let join_errors = |requirements: Vec<(_, Option<String>)>| {
        requirements.into_iter().filter_map(|(_, error)| error).collect::<Vec<_>>().join("; ")
    };
    if !alternatives.is_empty() && alternatives.iter().all(|(_, error)| error.is_some()) {
        return Some(format!("the variant `{name}` needs one of these: {}", join_errors(alternatives)));
    }
    Some(join_errors(required)).filter(|description| !description.is_empty())
}

/// `name` must be a key of `[mounts]`.
pub fn find_mount_error(suite: &Suite, name: &str) -> Option<MountError> {
    let source = &suite.registry.mounts[name].source;
    let path = suite.resolve_path(source);
    let is_symlink =
        |path: &Path| !path.as_os_str().is_empty() && suite.resolve_path(path.components().as_path()).is_symlink();
    let cause = match path.metadata() {
        // Otherwise, adding a link to the checkout would redirect the mount without a change to the registry.
        Ok(_) if source.is_relative() && source.ancestors().any(is_symlink) => MountErrorCause::Symlink,
        Ok(metadata) if metadata.is_dir() || metadata.is_file() => return None,
        // A read-only mount does not prevent connections to a socket.
        Ok(_) => MountErrorCause::SpecialFile,
        Err(error) => MountErrorCause::Io(error),
    };
    Some(MountError { name: name.into(), path, cause })
}

/// Returns the variant's `env`, the placeholders of its available secrets, and `overrides`. Later entries win.
pub fn merge_environment(
    case: &CaseContext,
    variant: &Variant,
    overrides: IndexMap<String, String>,
) -> IndexMap<String, String> {
    let secrets = &case.run.secrets;
    let available_secrets = variant.secrets.iter().filter(|(_, secret)| secrets.verify_present(secret).is_ok());
    let placeholders =
        available_secrets.filter_map(|(name, secret)| Some((name.clone(), secrets.get_placeholder(secret)?)));
    variant.env.clone().into_iter().chain(placeholders).chain(overrides).collect()
}

/// Adds the available parts of `variant` to `spec`. [`find_unmet_requirements`] determines whether they suffice.
pub fn apply_variant(case: &CaseContext, variant: &Variant, spec: &mut ContainerSpec) {
    spec.process.env = merge_environment(case, variant, std::mem::take(&mut spec.process.env));
    for (target, name) in variant.mounts.iter().filter(|(_, name)| find_mount_error(&case.run.suite, name).is_none()) {
        spec.add_mount(target.clone(), MountSource::Host(name.clone()));
    }
    spec.command = spec.command.take().or_else(|| variant.command.clone());
}
