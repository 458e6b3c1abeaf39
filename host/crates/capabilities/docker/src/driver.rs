//! The containers of one attempt at a case: their launch, their shared limits and their teardown.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use futures_util::future::{join_all, try_join_all};
use parking_lot::Mutex;
use tapgate_capability::{CaseContext, OperationError};
use tapgate_config::{ImageRef, Network as NetworkMode};
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_events::{Failure, FailureCause};
use tokio::sync::OnceCell;

use crate::case_resources::CaseResources;
use crate::container::Container;
use crate::network::CaseNetwork;
use crate::outcome::ContainerHandle;
use crate::run_resources::RunResources;
use crate::spec::{ContainerSpec, MountSource};
use crate::variant::{find_mount_error, find_unmet_requirements};

const MAX_DEFAULT_NAME_CHARACTERS: usize = 40;

pub struct DockerDriver {
    pub resources: Arc<CaseResources>,
    network: OnceCell<CaseNetwork>,
    containers: Mutex<Vec<Arc<Container>>>,
    next_container_number: AtomicUsize,
    needs_teardown: AtomicBool,
}

impl DockerDriver {
    pub fn new(run_resources: Arc<RunResources>, case: Arc<CaseContext>) -> Self {
        Self {
            resources: Arc::new(CaseResources::new(run_resources, case)),
            network: OnceCell::new(),
            containers: Mutex::default(),
            next_container_number: AtomicUsize::new(0),
            needs_teardown: AtomicBool::new(false),
        }
    }

    pub fn get_container(&self, handle: &ContainerHandle) -> Arc<Container> {
        let containers = self.containers.lock();
        let container = containers.iter().rfind(|container| container.handle().number == handle.number);
        container.expect("a handle is only used before teardown").clone()
    }

    /// Creates a container without starting it. `image` and `spec` are the results of `resolve_spec`.
    pub async fn create_container(
        &self,
        image: ImageRef,
        spec: ContainerSpec,
    ) -> Result<Arc<Container>, OperationError> {
        let resources = &self.resources;
        resources.check_object_limit()?;
        let name = spec.name.clone().unwrap_or_else(|| self.generate_default_name(&image));
        self.check_capacity(&name, &spec.ports)?;
        if let Some(description) = self.find_missing_requirements(&spec) {
            return Err(OperationError::MissingPrerequisite(description));
        }
        let (engine, engine_image) = resources.run_resources.prepare_image(self.case(), &image).await?;
        if !self.needs_teardown.swap(true, Ordering::Relaxed) {
            resources.run_resources.require_cleanup();
        }

        let network = self.network.get_or_try_init(|| CaseNetwork::create_network(resources, &engine)).await?;
        let attachment = network.add_container(&name)?;
        let handle =
            ContainerHandle { number: self.next_container_number.fetch_add(1, Ordering::Relaxed), name, image };
        let container =
            Container::create_on_engine(resources.clone(), &engine, engine_image, handle, attachment, spec).await?;
        self.containers.lock().push(container.clone());
        Ok(container)
    }

    pub async fn restart_container(&self, container: &Arc<Container>) -> Result<(), HostCallError> {
        container.stop_gracefully(None).await?;
        self.check_capacity(container.name(), container.ports())?;
        container.restore_network().await?;
        container.start_until_ready().await
    }

    /// Returns whether anything exists at `path` in the containers' `out/` volume. That includes what is
    /// never copied to the host, such as a link, and what a running container has written since the last copy.
    pub async fn has_output_volume_entry(&self, path: &str) -> Result<bool, HostCallError> {
        let container = self.containers.lock().iter().rfind(|container| container.has_output_mount()).cloned();
        match container {
            Some(container) => container.has_output_entry(path).await,
            None => Ok(false),
        }
    }

    /// Fails the case for each container that exited with a non-zero code without the scenario's knowledge.
    pub async fn record_unobserved_exits(&self) {
        let recorder = &self.case().recorder;
        // A container that was killed at a limit has failed the case already.
        if recorder.has_fatal_limit() {
            return;
        }
        let containers = self.containers.lock().clone();
        let failures = join_all(containers.iter().map(|container| container.find_unobserved_exit())).await;
        failures.into_iter().flatten().for_each(|failure| recorder.record_failure(failure));
    }

    /// Collects `out/` and removes every object. The case fails if one remains.
    pub async fn remove_all(&self) {
        if !self.needs_teardown.load(Ordering::Relaxed) {
            return;
        }
        let run_resources = &self.resources.run_resources;
        let Ok(engine) = run_resources.get_engine().await else { return };
        let record_failure = |name: &str, message: String| {
            self.case().recorder.record_failure(Failure::new(FailureCause::Teardown, name).with_message(message));
        };
        self.resources.begin_teardown().await;

        let containers = std::mem::take(&mut *self.containers.lock());
        if let Err(error) = collect_final_output(&containers).await
            && error.code != HostErrorCode::Limit
        {
            record_failure("out/ could not be collected", error.message);
        }
        let removal_result = self.resources.remove_objects(&engine).await;
        join_all(containers.iter().map(|container| container.flush_output())).await;
        match removal_result {
            Ok(()) => {
                self.network.get().inspect(|network| network.release_subnet(&run_resources.subnets));
                run_resources.complete_cleanup();
            }
            Err(error) => record_failure(
                "its containers were not removed",
                format!("{error}\ntapgate retries in the background; if the containers remain, run `tapgate clean`"),
            ),
        }
    }

    fn case(&self) -> &CaseContext {
        &self.resources.case
    }

    /// Fails unless one more container with this `name` and these `ports` may run now.
    fn check_capacity(&self, name: &str, ports: &[u16]) -> Result<(), HostCallError> {
        let case = self.case();
        let grant = self.resources.grant();
        let containers = self.containers.lock();
        let (running, stopped): (Vec<_>, Vec<_>) = containers.iter().partition(|container| container.is_running());
        if running.len() >= grant.limits.count as usize {
            let key = case.grants.format_key("docker.limits.count");
            let message = format!("a case runs at most {} containers at once ({key})", grant.limits.count);
            return Err(case.recorder.record_limit_error(message));
        }
        let memory = case.lane().memory;
        if stopped.iter().map(|container| container.count_retained_bytes()).sum::<u64>() > memory.0 {
            let message = format!("stopped containers' output is over {memory}, the lane's `memory`");
            return Err(case.recorder.record_limit_error(message));
        }
        if running.iter().any(|container| container.name() == name) {
            return Err(HostCallError::invalid(format_args!("a container named `{name}` is running already")));
        }
        for other in running.iter().filter(|_| grant.network == NetworkMode::Pod) {
            if let Some(port) = other.ports().iter().find(|port| ports.contains(port)) {
                return Err(HostCallError::invalid(format_args!(
                    "`{name}` and `{}` both declare port {port}, and a pod has one loopback interface\n\
                     change a port, or set {} = \"private\"",
                    other.name(),
                    case.grants.format_key("docker.network"),
                )));
            }
        }
        Ok(())
    }

    fn find_missing_requirements(&self, spec: &ContainerSpec) -> Option<String> {
        let case = self.case();
        spec.variant.as_ref().and_then(|name| find_unmet_requirements(case, name)).or_else(|| {
            spec.mounts.iter().find_map(|mount| match &mount.source {
                MountSource::Host(name) => find_mount_error(&case.run.suite, name).map(|error| error.to_string()),
                _ => None,
            })
        })
    }

    /// Returns a name such as `redis-1`.
    fn generate_default_name(&self, image: &ImageRef) -> String {
        let characters = image.path.rsplit('/').next().unwrap_or_default().chars().take(MAX_DEFAULT_NAME_CHARACTERS);
        let prefix: String =
            characters.map(|character| if character.is_ascii_alphanumeric() { character } else { '-' }).collect();
        format!("{prefix}-{}", self.containers.lock().len() + 1)
    }
}

/// Kills the containers that can still write to `out/`, and then copies the volume to the host.
async fn collect_final_output(containers: &[Arc<Container>]) -> Result<(), HostCallError> {
    let writers: Vec<_> = containers.iter().filter(|container| container.has_uncollected_output()).collect();
    try_join_all(writers.iter().map(|writer| writer.kill_and_wait())).await?;
    if let Some(writer) = writers.first() { writer.collect_output_volume().await } else { Ok(()) }
}
