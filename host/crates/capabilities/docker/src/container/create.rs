//! The request that creates a container, and the files that are uploaded before it starts.

use std::sync::Arc;

use tapgate_capability::OperationError;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::models::{ContainerCreateBody, HostConfig, NetworkingConfig};
use tapgate_docker_client::{DEFAULT_CAPABILITIES, Engine, FileOwner, ResourceLimits, Upload, create_hardened_config};
use tokio::sync::watch;

use super::instance::Container;
use super::state::ProcessState;
use crate::case_resources::CaseResources;
use crate::images::Image;
use crate::mounts::{build_mount, copy_mount_contents};
use crate::network::NetworkAttachment;
use crate::outcome::ContainerHandle;
use crate::spec::{ContainerSpec, InputFile, MountSource, MountSpec};

impl Container {
    pub async fn create_on_engine(
        resources: Arc<CaseResources>,
        engine: &Arc<Engine>,
        image: Arc<Image>,
        handle: ContainerHandle,
        network: NetworkAttachment,
        mut spec: ContainerSpec,
    ) -> Result<Arc<Self>, OperationError> {
        let request = build_create_request(&resources, engine, &image, &handle.name, &network, &spec)?;
        let client = resources.create_container(engine, &handle.name, request).await.map_err(HostCallError::from)?;
        tracing::debug!("created the container {} from {}", client.id, image.reference);
        let files = std::mem::take(&mut spec.files);
        let container = Arc::new(Self {
            state: watch::Sender::new(ProcessState::new(&resources.case)),
            resources,
            client,
            image,
            handle,
            network,
            spec,
            gate_feeds: Default::default(),
            socket_paths: Default::default(),
            relay: Default::default(),
            file_owner: Default::default(),
            is_disconnected: false.into(),
            is_output_dirty: false.into(),
            exit_tracker: Default::default(),
        });

        if !files.is_empty() || !container.spec.mounts.is_empty() {
            container.upload_initial_files(&files).await?;
        }
        if container.spec.is_gated {
            let source_name = format!("{}: container {}", container.case().case.name, container.name());
            let gate = &container.resources.run_resources.gate;
            *container.gate_feeds.lock() = Some(std::array::from_fn(|_| gate.create_sidecar_feed(&source_name)));
        }
        Ok(container)
    }

    async fn upload_initial_files(self: &Arc<Self>, files: &[InputFile]) -> Result<(), HostCallError> {
        let owner = self.get_file_owner().await?;
        let mut upload = self.resources.create_upload(FileOwner::default());
        for mount in &self.spec.mounts {
            if self.needs_world_writable_root(mount, owner).await? {
                upload.add_directory(&mount.target, 0o777)?;
            }
        }
        upload.owner = owner;
        let container = self.clone();
        let mut upload = tokio::task::spawn_blocking(move || container.add_mount_contents(upload))
            .await
            .map_err(|error| HostErrorCode::Failed.with_message(error))??;
        files.iter().try_for_each(|file| upload.add_file(&file.path, file.get_effective_mode(), &file.contents.0))?;
        self.upload_with_staged_output(upload).await
    }

    async fn needs_world_writable_root(&self, mount: &MountSpec, owner: FileOwner) -> Result<bool, HostCallError> {
        match mount.source {
            MountSource::OutputDirectory => Ok(true),
            // If the image has no directory at the target, the engine creates one that only root can write to.
            MountSource::Volume { is_read_only: false, .. } if owner.uid != 0 => {
                let download = self.client.download_archive(&mount.target, 0).await?;
                let root = download.parse_root_entry()?;
                Ok(root.uid == 0 && root.mode & 0o777 == 0o755)
            }
            _ => Ok(false),
        }
    }

    /// Blocks while it reads the host's files.
    fn add_mount_contents(&self, mut upload: Upload) -> Result<Upload, HostCallError> {
        for mount in &self.spec.mounts {
            match mount.source {
                MountSource::OutputDirectory => {
                    self.resources.output_volume.stage_changes(self.case(), &mut upload, &mount.target)?;
                }
                _ => copy_mount_contents(self.case(), &mut upload, mount)?,
            }
        }
        Ok(upload)
    }
}

fn build_create_request(
    resources: &CaseResources,
    engine: &Engine,
    image: &Image,
    hostname: &str,
    network: &NetworkAttachment,
    spec: &ContainerSpec,
) -> Result<ContainerCreateBody, OperationError> {
    let labels = resources.create_labels(engine)?;
    let limits = &resources.grant().limits;
    let limits =
        ResourceLimits { memory_bytes: limits.memory.0, cpu_count: limits.cpus, process_count: limits.processes };
    let mounts = spec.mounts.iter().filter_map(|mount| build_mount(resources, engine, &labels, mount).transpose());
    let host_config = HostConfig {
        mounts: Some(mounts.collect::<Result<_, _>>()?),
        dns: network.get_dns_servers(),
        ..create_hardened_config(network.get_network_mode(), &limits, DEFAULT_CAPABILITIES)
    };
    let endpoints = network.build_endpoint(hostname).map(|(name, settings)| [(name.into(), settings)].into());
    let process = &spec.process;
    Ok(ContainerCreateBody {
        image: Some(image.id.clone()),
        entrypoint: spec.command.clone(),
        cmd: Some(process.argv.clone()).filter(|args| !args.is_empty()),
        env: Some(process.format_environment()),
        user: process.user.clone(),
        working_dir: process.workdir.clone(),
        open_stdin: Some(process.stdin.is_some()),
        stdin_once: Some(process.stdin.is_some()),
        labels: Some(labels),
        hostname: endpoints.is_some().then(|| hostname.into()),
        networking_config: endpoints.map(|endpoints| NetworkingConfig { endpoints_config: Some(endpoints) }),
        host_config: Some(host_config),
        ..Default::default()
    })
}
