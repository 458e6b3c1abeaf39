//! Inspecting and pulling images.

use std::collections::HashMap;
use std::pin::pin;

use bollard::auth::DockerCredentials;
use bollard::errors::Error;
use bollard::models::ImageInspect;
use bollard::query_parameters::{CreateImageOptions, InspectImageOptions};
use futures_util::TryStreamExt;
use tapgate_config::ImageRef;

use crate::engine::Engine;
use crate::error::{EngineError, EngineErrorKind, ignore_not_found};

/// Sums over the layers whose download has started.
#[derive(Debug, Clone, Copy)]
pub struct PullProgress {
    pub downloaded_bytes: i64,
    pub total_bytes: i64,
}

impl Engine {
    /// Returns `None` if the engine has no image called `name`.
    pub async fn inspect_image(&self, name: &str) -> Result<Option<ImageInspect>, EngineError> {
        let request = self.api.inspect_image(name, None::<InspectImageOptions>);
        ignore_not_found(self.send_request(format!("inspect {name}"), request).await)
    }

    /// Fails with `NotFound` only if the registry does not have `image`.
    pub async fn pull_image(
        &self,
        image: &ImageRef,
        credentials: Option<DockerCredentials>,
        mut report_progress: impl FnMut(PullProgress),
    ) -> Result<(), EngineError> {
        let options = CreateImageOptions { from_image: Some(image.to_qualified_name()), ..Default::default() };
        let mut updates = pin!(self.api.create_image(Some(options), None, credentials));
        let mut layers = HashMap::new();
        let convert_error = |error| classify_pull_error(&format!("pull {image}"), &error);
        while let Some(update) = self.run_with_liveness_check(updates.try_next()).await?.map_err(convert_error)? {
            if let (Some("Downloading"), Some(detail)) = (update.status.as_deref(), update.progress_detail) {
                layers.insert(update.id, detail);
            }
            report_progress(PullProgress {
                downloaded_bytes: layers.values().filter_map(|layer| layer.current).sum(),
                total_bytes: layers.values().filter_map(|layer| layer.total).sum(),
            });
        }
        Ok(())
    }
}

/// The engine responds with 404 both when the registry lacks the image and when it denies access, and only
/// the message differs. The result is `NotFound` only if the message says that the image is absent.
fn classify_pull_error(action: &str, api_error: &Error) -> EngineError {
    const ABSENCE_PHRASES: [&str; 4] = ["manifest unknown", "name unknown", "no matching manifest", "not found"];
    const DENIAL_PHRASES: [&str; 5] = ["denied", "unauthorized", "forbidden", "authorization", "docker login"];
    let error = EngineError::from_api_error(action, api_error);
    let Error::DockerResponseServerError { status_code: 404, message } = api_error else { return error };
    let message = message.to_lowercase();
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    let is_absent = has_any(&ABSENCE_PHRASES) && !has_any(&DENIAL_PHRASES);
    if is_absent { error } else { EngineError { kind: EngineErrorKind::Failed, ..error } }
}
