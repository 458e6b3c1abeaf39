//! The images of a run. Each is inspected once and pulled at most once.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;
use tapgate_capability::{Authorizer, CaseContext, Operation, OperationError, OperationPermit};
use tapgate_config::ImageRef;
use tapgate_diagnostics::{HostCallError, HostErrorCode};
use tapgate_docker_client::models::{ImageConfig, ImageInspect};
use tapgate_docker_client::{Engine, EngineError, EngineErrorKind, PullProgress, find_credentials};
use tapgate_policy::DockerAccess;
use tokio::sync::OnceCell;

use crate::outcome::image_as_string;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
const MEGABYTE: i64 = 1_000_000;

pub struct Image {
    pub reference: ImageRef,
    /// Containers are created from the id, so a tag that moves during a run has no effect.
    pub id: String,
    pub config: ImageConfig,
}

#[derive(Default)]
pub struct ImageCache {
    entries: Mutex<HashMap<ImageRef, Arc<OnceCell<Arc<Image>>>>>,
}

/// It is an operation of its own because it needs a grant only if the engine lacks the image.
#[derive(Serialize)]
struct PullImage {
    #[serde(with = "image_as_string")]
    image: ImageRef,
}

impl ImageCache {
    /// `case` must be authorized to run `reference`. Only an image that does not exist is a missing prerequisite.
    pub async fn get_image(
        &self,
        engine: &Engine,
        case: &CaseContext,
        reference: &ImageRef,
    ) -> Result<Arc<Image>, OperationError> {
        let entry = self.entries.lock().entry(reference.clone()).or_default().clone();
        let load_image = || async {
            let details = match inspect_image(engine, reference).await? {
                Some(details) => details,
                None => pull_missing_image(engine, case, reference).await?,
            };
            Ok(Arc::new(Image {
                reference: reference.clone(),
                id: details.id.unwrap_or_else(|| reference.to_qualified_name()),
                config: details.config.unwrap_or_default(),
            }))
        };
        entry.get_or_try_init(load_image).await.cloned()
    }
}

impl Operation for PullImage {
    const NAME: &'static str = "docker.pull";
    const IS_EXTERNAL: bool = true;
    type Driver = Engine;
    type Output = ();

    fn authorize_io(&self, _: &Engine, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError> {
        authorizer.require_access(DockerAccess::Pull(&self.image))
    }

    async fn perform_io(self, engine: &Engine, permit: &OperationPermit<'_>) -> Result<(), OperationError> {
        let image = &self.image;
        let events = &permit.case().run.events;
        let credentials = find_credentials(image).await.map_err(HostCallError::from)?;
        events.emit_notice(format_args!("pulling {image}"));
        let mut last_notice_time = Instant::now();
        let report_progress = |progress: PullProgress| {
            if last_notice_time.elapsed() >= PROGRESS_INTERVAL {
                let downloaded = progress.downloaded_bytes / MEGABYTE;
                let total = progress.total_bytes / MEGABYTE;
                events.emit_notice(format_args!("pulling {image}: {downloaded} of {total} MB"));
                last_notice_time = Instant::now();
            }
        };
        engine.pull_image(image, credentials, report_progress).await.map_err(convert_prerequisite_error)?;
        events.emit_notice(format_args!("pulled {image}"));
        Ok(())
    }
}

/// Converts an error that occurred while connecting to the engine or obtaining an image.
pub fn convert_prerequisite_error(error: EngineError) -> OperationError {
    match error.kind {
        EngineErrorKind::EngineMissing | EngineErrorKind::NotFound => {
            OperationError::MissingPrerequisite(error.message)
        }
        _ => OperationError::Call(error.into()),
    }
}

async fn inspect_image(engine: &Engine, reference: &ImageRef) -> Result<Option<ImageInspect>, HostCallError> {
    Ok(engine.inspect_image(&reference.to_qualified_name()).await?)
}

async fn pull_missing_image(
    engine: &Engine,
    case: &CaseContext,
    reference: &ImageRef,
) -> Result<ImageInspect, OperationError> {
    // The scenario did not request the pull, so a lane without that grant is not a denial.
    if let Err(denial) = case.grants.decide(DockerAccess::Pull(reference)) {
        let remedy = format!("build it, run `docker pull {reference}`, or set {} = true", denial.rule);
        return Err(OperationError::MissingPrerequisite(format!("the engine has no image {reference}\n{remedy}")));
    }
    case.execute_operation(engine, PullImage { image: reference.clone() }).await?;
    inspect_image(engine, reference).await?.ok_or_else(|| {
        let message = format!("the pull of {reference} finished, but the engine does not have the image");
        HostErrorCode::Failed.with_message(message).into()
    })
}
