//! A container's mounts. Only a read-only entry of `[mounts]` is a bind mount. The others are volumes
//! that are filled through the engine, so no container can write to the host.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use tapgate_capability::{CaseContext, OperationError};
use tapgate_config::MountMode;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::models::{Mount, MountBindOptions, MountType, MountVolumeOptions};
use tapgate_docker_client::{Engine, Labels, Upload};
use walkdir::WalkDir;

use crate::case_resources::CaseResources;
use crate::spec::{MountSource, MountSpec};

/// Returns `None` for the copy of a single file, which is uploaded without a mount.
pub fn build_mount(
    resources: &CaseResources,
    engine: &Engine,
    labels: &Labels,
    MountSpec { target, source }: &MountSpec,
) -> Result<Option<Mount>, OperationError> {
    let read_only = is_read_only(&resources.case, source);
    let create_mount = |typ, source| Mount {
        typ: Some(typ),
        source,
        target: Some(target.clone()),
        read_only: Some(read_only),
        ..Default::default()
    };
    // An anonymous volume is removed with its container. `no_copy` makes a volume start empty, and not
    // with the image's files at `target`.
    let create_volume_mount = |name: Option<String>, no_copy: bool| {
        let options = MountVolumeOptions { labels: Some(labels.clone()), no_copy: Some(no_copy), ..Default::default() };
        Mount { volume_options: Some(options), ..create_mount(MountType::VOLUME, name) }
    };
    Ok(match (source, resolve_host_path(&resources.case, source)) {
        (MountSource::Volume { volume, .. }, _) => {
            Some(create_volume_mount(Some(resources.get_volume_name(*volume)), false))
        }
        (_, None) => Some(create_volume_mount(Some(resources.get_output_volume_name()), true)),
        (_, Some(path)) if !read_only => path.is_dir().then(|| create_volume_mount(None, true)),
        (_, Some(_)) if !engine.endpoint().is_local() => {
            return Err(OperationError::MissingPrerequisite(format!(
                "{target} is a read-only mount, which the remote engine at {} cannot bind; use `mode = \"copy\"`",
                engine.endpoint().host
            )));
        }
        (_, Some(path)) => {
            reject_ipc_files(&path, target)?;
            // In a recursive bind, the host's mounts below `path` would stay writable.
            let options = MountBindOptions { non_recursive: Some(true), ..Default::default() };
            Some(Mount {
                bind_options: Some(options),
                ..create_mount(MountType::BIND, Some(path.display().to_string()))
            })
        }
    })
}

/// Adds the contents of `mount` to `upload`, if it is a disposable copy of host files.
pub fn copy_mount_contents(case: &CaseContext, upload: &mut Upload, mount: &MountSpec) -> Result<(), HostCallError> {
    let source = &mount.source;
    let Some(root) = resolve_host_path(case, source).filter(|_| !is_read_only(case, source)) else { return Ok(()) };
    upload.add_tree(&mount.target, &root, |path| {
        match (source, case.fixtures_directory.as_ref().map(|directory| path.strip_prefix(directory))) {
            (MountSource::Fixtures(_), Some(Ok(relative_path))) => case.read_fixture(&relative_path.to_string_lossy()),
            _ => std::fs::read(path).map_err(|error| {
                HostErrorCode::Failed.with_message(format_args!("cannot read {}: {error}", path.display()))
            }),
        }
    })
}

pub fn is_read_only(case: &CaseContext, source: &MountSource) -> bool {
    match source {
        MountSource::Volume { is_read_only, .. } => *is_read_only,
        MountSource::Host(name) => case.run.suite.registry.mounts[name].mode == MountMode::ReadOnly,
        MountSource::Fixtures(_) | MountSource::OutputDirectory => false,
    }
}

/// A read-only bind does not prevent a connection to a socket or a write to a FIFO, so either would give the
/// container access to a host process. A `source` that is itself one is an explicit grant in the registry.
fn reject_ipc_files(source: &Path, target: &str) -> Result<(), HostCallError> {
    let entries = WalkDir::new(source).min_depth(1).same_file_system(true).into_iter().flatten();
    let is_ipc_file = |path: &Path| {
        path.symlink_metadata().is_ok_and(|metadata| metadata.file_type().is_socket() || metadata.file_type().is_fifo())
    };
    match entries.filter(|entry| !entry.file_type().is_file()).find(|entry| is_ipc_file(entry.path())) {
        Some(entry) => Err(HostCallError::invalid(format_args!(
            "the read-only mount at {target} contains the socket or FIFO {}, through which the container could \
             reach a host process\nuse `mode = \"copy\"`, or a `source` that does not contain it",
            entry.path().strip_prefix(source).unwrap_or(entry.path()).display()
        ))),
        None => Ok(()),
    }
}

fn resolve_host_path(case: &CaseContext, source: &MountSource) -> Option<PathBuf> {
    let suite = &case.run.suite;
    match source {
        MountSource::Fixtures(path) => Some(case.fixtures_directory.as_ref()?.join(path)),
        MountSource::Host(name) => Some(suite.resolve_path(&suite.registry.mounts[name].source)),
        MountSource::Volume { .. } | MountSource::OutputDirectory => None,
    }
}
