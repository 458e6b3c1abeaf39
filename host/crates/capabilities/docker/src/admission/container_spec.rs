//! The admission of a new container.

use std::path::Path;

use tapgate_capability::{Authorizer, CaseContext, OperationPermit};
use tapgate_config::ImageRef;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_policy::DockerAccess;
use tapgate_redaction::truncate_with_byte_count;

use super::inputs::{InputAuthorizer, resolve_file, resolve_invocation, resolve_text};
use crate::container_path::normalize_container_path;
use crate::mounts::is_read_only;
use crate::output_buffer::compile_line_pattern;
use crate::spec::{ContainerSpec, MountSource, ReadinessCondition};
use crate::variant::{apply_variant, merge_environment, resolve_image, resolve_variant_image};

const MAX_MOUNTS: usize = 64;
const MAX_HOSTNAME_BYTES: usize = 63;
const MAX_QUOTED_NAME_BYTES: usize = 80;
const RESERVED_DIRECTORIES: [&str; 3] = ["/proc", "/sys", "/dev"];

enum ImageSource {
    Image(ImageRef),
    Variant(String),
}

/// Requires the grants for the mounts, the image or variant, and the secrets of `spec`.
pub fn authorize_spec(authorizer: &mut Authorizer<'_>, spec: &ContainerSpec) -> Result<(), HostCallError> {
    let case = authorizer.case();
    for mount in &spec.mounts {
        match &mount.source {
            MountSource::Host(name) => authorizer.require_access(DockerAccess::Mount(name))?,
            MountSource::Fixtures(path) => check_fixture_path(case, path)?,
            MountSource::Volume { .. } | MountSource::OutputDirectory => {}
        }
    }
    match select_image_source(case, spec)? {
        ImageSource::Image(image) => {
            authorizer.require_access(DockerAccess::Image(&image))?;
            let mut inputs = InputAuthorizer { authorizer, image: &image };
            inputs.authorize_invocation(&spec.process, &spec.process.env)?;
            authorize_other_inputs(&mut inputs, spec, spec.command.as_deref())
        }
        ImageSource::Variant(name) => {
            authorizer.require_access(DockerAccess::Variant(&name))?;
            let variant = &case.run.suite.registry.variants[&name];
            let mut inputs = InputAuthorizer { authorizer, image: &resolve_variant_image(case, &name)? };
            inputs.authorize_invocation(&spec.process, &merge_environment(case, variant, spec.process.env.clone()))?;
            authorize_other_inputs(&mut inputs, spec, spec.command.as_deref().or(variant.command.as_deref()))
        }
    }
}

/// Applies the variant, substitutes secrets and normalizes names and paths in `spec`. Returns the image.
pub fn resolve_spec(permit: &OperationPermit<'_>, spec: &mut ContainerSpec) -> Result<ImageRef, HostCallError> {
    let case = permit.case();
    let image = match select_image_source(case, spec)? {
        ImageSource::Image(image) => image,
        ImageSource::Variant(name) => {
            apply_variant(case, &case.run.suite.registry.variants[&name], spec);
            resolve_variant_image(case, spec.variant.insert(name))?
        }
    };
    resolve_invocation(permit, &mut spec.process)?;
    spec.command.iter_mut().flatten().try_for_each(|argument| resolve_text(permit, argument))?;
    spec.files.iter_mut().try_for_each(|file| resolve_file(permit, file))?;
    for condition in &mut spec.readiness {
        match condition {
            ReadinessCondition::Port(port) | ReadinessCondition::Http { port, .. } => spec.ports.push(*port),
            ReadinessCondition::Command(argv) => {
                argv.iter_mut().try_for_each(|argument| resolve_text(permit, argument))?
            }
            ReadinessCondition::Log { .. } | ReadinessCondition::Healthy => {}
        }
    }
    if spec.command.as_ref().is_some_and(|command| command.first().is_none_or(String::is_empty)) {
        return Err(HostCallError::invalid("the command is empty; omit `command` to run the image's entry point"));
    }
    if spec.ports.contains(&0) {
        return Err(HostCallError::invalid("0 is not a port"));
    }
    spec.name = spec.name.as_deref().map(normalize_hostname).transpose()?;
    normalize_mounts(case, spec)?;
    Ok(image)
}

fn select_image_source(case: &CaseContext, spec: &ContainerSpec) -> Result<ImageSource, HostCallError> {
    match (&spec.image, &spec.variant) {
        (Some(_), Some(_)) => Err(HostCallError::invalid("a container has an image or a variant, not both")),
        (Some(reference), None) => resolve_image(case, reference).map(ImageSource::Image),
        (None, name) => {
            name.clone().or_else(|| case.case.variant.clone()).map(ImageSource::Variant).ok_or_else(|| {
                HostCallError::invalid("a container needs an image or a variant, and this case has none")
            })
        }
    }
}

/// Authorizes `command`, and the files and readiness conditions of `spec`.
fn authorize_other_inputs(
    inputs: &mut InputAuthorizer<'_, '_>,
    spec: &ContainerSpec,
    command: Option<&[String]>,
) -> Result<(), HostCallError> {
    command.into_iter().flatten().try_for_each(|argument| inputs.authorize_text(argument))?;
    spec.files.iter().try_for_each(|file| inputs.authorize_file(file))?;
    spec.readiness.iter().try_for_each(|condition| match condition {
        ReadinessCondition::Log { pattern, .. } => compile_line_pattern(pattern).map(drop),
        ReadinessCondition::Http { path, .. }
            if path.starts_with('/') && path.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            inputs.authorizer.case().reject_placeholders(path.as_bytes(), "in a URL")
        }
        ReadinessCondition::Http { path, .. } => {
            Err(HostCallError::invalid(format_args!("{path:?} is not a URL path, such as \"/healthz\"")))
        }
        ReadinessCondition::Command(argv) if argv.is_empty() => {
            Err(HostCallError::invalid("the readiness command is empty"))
        }
        ReadinessCondition::Command(argv) => argv.iter().try_for_each(|argument| inputs.authorize_text(argument)),
        ReadinessCondition::Port(_) | ReadinessCondition::Healthy => Ok(()),
    })
}

/// Denies a `path` that leaves the fixtures directory.
fn check_fixture_path(case: &CaseContext, path: &str) -> Result<(), HostCallError> {
    match case.read_fixture(if path.is_empty() { "." } else { path }) {
        // The path is inside the directory, and is not a regular file.
        Err(error) if error.code == HostErrorCode::Failed => Ok(()),
        result => result.map(drop),
    }
}

fn normalize_mounts(case: &CaseContext, spec: &mut ContainerSpec) -> Result<(), HostCallError> {
    if spec.mounts.len() > MAX_MOUNTS {
        return Err(case.recorder.record_limit_error(format_args!("a container has at most {MAX_MOUNTS} mounts")));
    }
    for mount in &mut spec.mounts {
        let target = normalize_container_path(&mount.target)?;
        if target == "/" || RESERVED_DIRECTORIES.iter().any(|directory| Path::new(&target).starts_with(directory)) {
            return Err(HostCallError::invalid(format_args!("nothing can be mounted at {target}")));
        }
        mount.target = target;
    }
    // Outer mounts are filled first, so that they do not overwrite the contents of inner ones.
    spec.mounts.sort_by(|left, right| left.target.cmp(&right.target));
    if let Some([duplicate, _]) = spec.mounts.array_windows().find(|[left, right]| left.target == right.target) {
        let message = format!("two mounts have the target {}; each target must be unique", duplicate.target);
        return Err(HostCallError::invalid(message));
    }
    for mount in spec.mounts.iter().filter(|mount| is_read_only(case, &mount.source)) {
        let target = &mount.target;
        let other_targets = spec.mounts.iter().map(|other| &other.target).filter(|path| *path != target);
        let mut paths = other_targets.chain(spec.files.iter().map(|file| &file.path));
        if let Some(path) = paths.find(|path| Path::new(path).starts_with(target)) {
            return Err(HostCallError::invalid(format_args!("{path} is inside {target}, which is mounted read-only")));
        }
    }
    Ok(())
}

fn normalize_hostname(name: &str) -> Result<String, HostCallError> {
    let is_label = |label: &str| {
        label.starts_with(|character: char| character.is_ascii_alphanumeric())
            && label.chars().all(|character| character.is_ascii_alphanumeric() || "-_".contains(character))
    };
    // A URL parser reads a name that ends in a number as an IP address.
    if name.len() <= MAX_HOSTNAME_BYTES
        && name.split('.').all(is_label)
        && matches!(url::Host::parse(name), Ok(url::Host::Domain(_)))
    {
        return Ok(name.to_ascii_lowercase());
    }
    let mut name = name.to_owned();
    truncate_with_byte_count(&mut name, MAX_QUOTED_NAME_BYTES);
    Err(HostCallError::invalid(format_args!(
        "{name:?} cannot be a host name; use up to {MAX_HOSTNAME_BYTES} letters, digits and hyphens"
    )))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hostname_is_lowercased_and_must_be_a_domain() {
        assert_eq!(normalize_hostname("DB-1.eu").unwrap(), "db-1.eu");
        for name in ["", "a b", "-a", "a..b", "10.0.0.1", "node.1", &"a".repeat(64)] {
            assert!(normalize_hostname(name).is_err(), "{name}");
        }
    }
}
