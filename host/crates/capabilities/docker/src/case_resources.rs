//! The engine objects of one attempt at a case. The name of each is registered before the object is
//! created, so teardown finds it even after a trap or a timeout.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::UNIX_EPOCH;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tapgate_capability::CaseContext;
use tapgate_config::DockerGrant;
use tapgate_diagnostics::HostCallError;
use tapgate_docker_client::models::ContainerCreateBody;
use tapgate_docker_client::{
    Attachment, Engine, EngineContainer, EngineError, EngineErrorKind, FileOwner, Labels, Relay, Upload, VolumeMeter,
    build_relay_request, build_volume_meter_request,
};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::output_volume::OutputVolume;
use crate::run_resources::RunResources;
use crate::spec::VolumeIndex;

/// The limit on the containers and volumes of one attempt, including stopped containers.
const MAX_OBJECTS: usize = 1000;

pub struct CaseResources {
    pub run_resources: Arc<RunResources>,
    pub case: Arc<CaseContext>,
    pub output_volume: OutputVolume,
    /// Cancelled when teardown begins.
    pub teardown_token: CancellationToken,
    output_volume_index: OnceLock<VolumeIndex>,
    object_names: Mutex<ObjectNames>,
    /// Teardown waits for these before it removes any object.
    tasks: TaskTracker,
    /// The total size of the container logs that are stored with the reports.
    stored_log_bytes: AtomicU64,
}

#[derive(Default)]
struct ObjectNames {
    containers: Vec<String>,
    volumes: Vec<String>,
    networks: Vec<String>,
}

impl CaseResources {
    pub fn new(run_resources: Arc<RunResources>, case: Arc<CaseContext>) -> Self {
        Self {
            run_resources,
            case,
            output_volume: OutputVolume::default(),
            teardown_token: CancellationToken::new(),
            output_volume_index: OnceLock::new(),
            object_names: Mutex::default(),
            tasks: TaskTracker::new(),
            stored_log_bytes: AtomicU64::new(0),
        }
    }

    pub fn grant(&self) -> &DockerGrant {
        self.case.lane().docker.as_ref().expect("a container was authorized, so the lane has a `docker` table")
    }

    pub fn create_labels(&self, engine: &Engine) -> Result<Labels, HostCallError> {
        let mut labels = self.run_resources.create_labels(engine)?;
        labels.insert("tapgate.case".into(), self.case.case.name.clone());
        Ok(labels)
    }

    /// Returns an empty archive whose entries have the current time of the case's clock.
    pub fn create_upload(&self, owner: FileOwner) -> Upload {
        let mut upload =
            Upload::new(self.case.clock.get_wall_time().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
        upload.owner = owner;
        upload
    }

    /// Fails the case if it may not create another container or volume.
    pub fn check_object_limit(&self) -> Result<(), HostCallError> {
        let names = self.object_names.lock();
        if names.containers.len() + names.volumes.len() >= MAX_OBJECTS {
            let message = format!("a case can create at most {MAX_OBJECTS} containers and volumes");
            return Err(self.case.recorder.record_limit_error(message));
        }
        Ok(())
    }

    /// Returns how many of `requested_bytes` of one more log may be stored. A case's logs share its `max_output`.
    pub fn reserve_log_bytes(&self, requested_bytes: usize) -> usize {
        let remaining_bytes =
            self.case.lane().max_output.0.saturating_sub(self.stored_log_bytes.load(Ordering::Relaxed));
        let reserved_bytes = (requested_bytes as u64).min(remaining_bytes / 2);
        self.stored_log_bytes.fetch_add(reserved_bytes, Ordering::Relaxed);
        reserved_bytes as usize
    }

    /// The engine creates the volume when it is first mounted.
    pub fn register_volume(&self) -> VolumeIndex {
        let volumes = &mut self.object_names.lock().volumes;
        volumes.push(self.run_resources.generate_object_name("volume"));
        VolumeIndex(volumes.len() - 1)
    }

    pub fn get_volume_name(&self, index: VolumeIndex) -> String {
        self.object_names.lock().volumes[index.0].clone()
    }

    pub fn get_output_volume_name(&self) -> String {
        self.get_volume_name(*self.output_volume_index.get_or_init(|| self.register_volume()))
    }

    pub fn register_network(&self) -> String {
        let name = self.run_resources.generate_object_name("network");
        self.object_names.lock().networks.push(name.clone());
        name
    }

    pub async fn create_container(
        &self,
        engine: &Arc<Engine>,
        display_name: &str,
        request: ContainerCreateBody,
    ) -> Result<EngineContainer, EngineError> {
        let id = self.run_resources.generate_object_name(display_name);
        self.object_names.lock().containers.push(id.clone());
        let creation = {
            let engine = engine.clone();
            let id = id.clone();
            async move { engine.create_container(id, request).await }
        };
        self.run_resources.report_warnings(&self.run_to_completion(Box::pin(creation)).await?);
        Ok(EngineContainer { engine: engine.clone(), id, display_name: display_name.into() })
    }

    /// Starts a relay in the network namespace of `peer_id`, or else in a new one. Also returns its container's id.
    pub async fn start_relay(
        &self,
        engine: &Arc<Engine>,
        peer_id: Option<&str>,
    ) -> Result<(String, Arc<Relay>), HostCallError> {
        let (id, attachment) =
            self.start_helper(engine, "relay", |image, labels| build_relay_request(image, labels, peer_id)).await?;
        Ok((id, Relay::new(attachment)))
    }

    pub async fn start_volume_meter(&self, container: &EngineContainer) -> Result<VolumeMeter, HostCallError> {
        let build_request = |image, labels| build_volume_meter_request(image, labels, &container.id);
        let (_, attachment) = self.start_helper(&container.engine, "meter", build_request).await?;
        Ok(VolumeMeter::new(attachment))
    }

    /// Completes `request` even if the caller is dropped, so that teardown cannot run before it takes effect.
    pub async fn run_to_completion<T: Send + 'static>(
        &self,
        request: impl Future<Output = Result<T, EngineError>> + Send + 'static,
    ) -> Result<T, EngineError> {
        let run_resources = self.run_resources.clone();
        let task = self.tasks.spawn(async move {
            let result = request.await;
            // The engine may still create the object after teardown, so the reaper must look for it.
            if result.as_ref().is_err_and(|error| error.kind == EngineErrorKind::Unreachable) {
                run_resources.require_cleanup();
            }
            result
        });
        task.await.map_err(|error| EngineErrorKind::Failed.with_message(error))?
    }

    /// Runs `task` in the background. Teardown cancels it before it removes any object.
    pub fn spawn_until_teardown(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.teardown_token.clone().run_until_cancelled_owned(Box::pin(task)));
    }

    /// Cancels the background tasks, and waits for the requests in progress.
    pub async fn begin_teardown(&self) {
        self.teardown_token.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }

    pub async fn remove_objects(&self, engine: &Engine) -> Result<(), EngineError> {
        let names = std::mem::take(&mut *self.object_names.lock());
        let container_results = join_all(names.containers.iter().map(|name| engine.remove_container(name))).await;
        container_results.into_iter().collect::<Result<(), _>>()?;
        let (volume_results, network_results) = tokio::join!(
            join_all(names.volumes.iter().map(|name| engine.remove_volume(name))),
            join_all(names.networks.iter().map(|name| engine.remove_network(name))),
        );
        volume_results.into_iter().chain(network_results).collect()
    }

    /// `build_request` receives the helper image's name and the labels.
    async fn start_helper(
        &self,
        engine: &Arc<Engine>,
        display_name: &str,
        build_request: impl FnOnce(String, Labels) -> ContainerCreateBody,
    ) -> Result<(String, Attachment), HostCallError> {
        let image = self.run_resources.get_helper_image(engine).await?;
        let request = build_request(image.clone(), self.create_labels(engine)?);
        let container = self.create_container(engine, display_name, request).await?;
        let attachment = container.attach_streams(true).await?;
        container.start_process(image).await?;
        Ok((container.id, attachment))
    }
}
