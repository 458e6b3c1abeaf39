//! The state that a run's cases share. It is initialized lazily, so a run without containers pays nothing.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tapgate_capability::{CaseContext, OperationError, RunContext};
use tapgate_config::ImageRef;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::{Endpoint, Engine, EngineError, Labels, load_helper_image, verify_helper_platform};
use tapgate_events::{Failure, FailureCause};
use tapgate_logs::Gate;
use tokio::sync::OnceCell;

use crate::images::{Image, ImageCache, convert_prerequisite_error};
use crate::installation::{Installation, RemovedCounts, get_socket_directory};
use crate::reaper::Reaper;

pub struct RunResources {
    pub run: Arc<RunContext>,
    pub gate: Gate,
    pub subnets: SubnetPool,
    engine: OnceCell<Result<Arc<Engine>, EngineError>>,
    reaper: Mutex<Option<Reaper>>,
    images: ImageCache,
    helper_image: OnceCell<String>,
    socket_directory: OnceLock<Result<PathBuf, HostCallError>>,
    /// Makes object names and socket paths unique.
    next_sequence_number: AtomicU64,
    /// The attempts and requests whose objects may still be on the engine.
    pending_cleanup_count: AtomicU64,
    has_reported_warning: AtomicBool,
}

/// The subnets of removed networks, which the run's later cases reuse.
#[derive(Default)]
pub struct SubnetPool {
    pub unused: Mutex<Vec<String>>,
    /// Held from the choice of a subnet until its network exists.
    pub allocation_lock: tokio::sync::Mutex<()>,
}

impl RunResources {
    pub fn new(run: Arc<RunContext>, gate: Gate) -> Self {
        Self {
            run,
            gate,
            subnets: SubnetPool::default(),
            engine: OnceCell::new(),
            reaper: Mutex::default(),
            images: ImageCache::default(),
            helper_image: OnceCell::new(),
            socket_directory: OnceLock::new(),
            next_sequence_number: AtomicU64::new(0),
            pending_cleanup_count: AtomicU64::new(0),
            has_reported_warning: AtomicBool::new(false),
        }
    }

    /// Connects on the first call. A failed connection is not retried.
    pub async fn get_engine(&self) -> Result<Arc<Engine>, EngineError> {
        let connect_engine = || async {
            let engine = Box::pin(Engine::from_environment()).await?;
            tracing::debug!("connected to {}", engine.description());
            Ok(Arc::new(engine))
        };
        self.engine.get_or_init(connect_engine).await.clone()
    }

    /// Removes the objects of earlier runs that were killed together with their reapers.
    pub async fn remove_orphans(&self) {
        let Ok(installation) = Installation::from_state_directory() else { return };
        let Ok(endpoint) = Endpoint::from_environment() else { return };
        if !installation.list_abandoned_runs(&endpoint.host).is_empty()
            && let Ok(engine) = self.get_engine().await
        {
            let events = &self.run.events;
            match installation.remove_orphans(&engine).await {
                Ok(counts) if counts == RemovedCounts::default() => {}
                Ok(counts) => events.emit_notice(format_args!("removed the objects of an earlier run: {counts}")),
                Err(error) => events.emit_notice(format_args!("cannot remove the objects of an earlier run: {error}")),
            }
        }
    }

    /// Every error is a missing prerequisite, which ends the case. Unless the engine or the image is
    /// really absent, a failure is recorded first, and that takes precedence over a skip.
    pub async fn prepare_image(
        &self,
        case: &CaseContext,
        reference: &ImageRef,
    ) -> Result<(Arc<Engine>, Arc<Image>), OperationError> {
        let lookup = async {
            let engine = self.get_engine().await.map_err(convert_prerequisite_error)?;
            verify_helper_platform(&engine).map_err(convert_prerequisite_error)?;
            let image = Box::pin(self.images.get_image(&engine, case, reference)).await?;
            Ok((engine, image))
        };
        lookup.await.map_err(|error| {
            let OperationError::Call(error) = error else { return error };
            let failure = Failure::new(FailureCause::Error, format!("cannot get the image {reference}"));
            case.recorder.record_failure(failure.with_message(&error));
            OperationError::MissingPrerequisite(error.message)
        })
    }

    pub async fn get_helper_image(&self, engine: &Engine) -> Result<String, EngineError> {
        self.helper_image.get_or_try_init(|| load_helper_image(engine)).await.cloned()
    }

    /// Every object needs these labels, so starting the reaper here guarantees that it runs before any exists.
    pub fn create_labels(&self, engine: &Engine) -> Result<Labels, HostCallError> {
        let mut slot = self.reaper.lock();
        let reaper = match slot.take() {
            Some(reaper) => reaper,
            None => Reaper::spawn_process(&self.run.id, engine)?,
        };
        Ok(slot.insert(reaper).create_labels())
    }

    /// Returns a name that is unique on the engine.
    pub fn generate_object_name(&self, suffix: &str) -> String {
        format!("tapgate-{}-{}-{suffix}", self.run.id, self.next_sequence_number.fetch_add(1, Ordering::Relaxed))
    }

    pub fn generate_socket_path(&self) -> Result<PathBuf, HostCallError> {
        let directory = self.socket_directory.get_or_init(|| {
            let directory = get_socket_directory(&self.run.id);
            DirBuilder::new().mode(0o700).create(&directory).map_err(|error| {
                HostErrorCode::Failed.with_message(format_args!("cannot create {}: {error}", directory.display()))
            })?;
            Ok(directory)
        });
        Ok(directory.clone()?.join(self.next_sequence_number.fetch_add(1, Ordering::Relaxed).to_string()))
    }

    /// Reports, once per run, the engine's warnings about limits that it cannot enforce.
    pub fn report_warnings(&self, warnings: &[String]) {
        if !warnings.is_empty() && !self.has_reported_warning.swap(true, Ordering::Relaxed) {
            self.run.events.emit_notice(format_args!("the Docker engine warns: {}", warnings.join(" ")));
        }
    }

    /// Keeps the reaper running after the run, unless `complete_cleanup` follows.
    pub fn require_cleanup(&self) {
        self.pending_cleanup_count.fetch_add(1, Ordering::Relaxed);
    }

    pub fn complete_cleanup(&self) {
        self.pending_cleanup_count.fetch_sub(1, Ordering::Relaxed);
    }

    /// Stops the reaper if no object can be left. Otherwise the reaper starts to remove them.
    pub fn release_reaper(&self) {
        if let Some(reaper) = self.reaper.lock().take()
            && self.pending_cleanup_count.load(Ordering::Relaxed) == 0
        {
            reaper.stop_process();
        }
    }
}
