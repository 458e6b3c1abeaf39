//! Enforces `docker.limits.output` and `docker.limits.disk`. An ordinary engine has no disk quota, so
//! disk usage is sampled while the container runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tapgate_config::Size;
use tapgate_diagnostics::HostCallError;
use tapgate_docker_client::VolumeMeter;
use tapgate_docker_client::models::MountPoint;
use tokio::time::sleep;

use super::instance::Container;

/// A container that exits sooner is never measured.
const FIRST_SAMPLE_DELAY: Duration = Duration::from_secs(2);
const MIN_SAMPLE_INTERVAL: Duration = Duration::from_secs(1);
/// The interval is at least this multiple of a sample's duration, which bounds the load on the engine.
const SAMPLE_INTERVAL_FACTOR: u32 = 4;
/// A volume whose archive is smaller than this is measured by that archive, which needs no helper container.
const SMALL_VOLUME_BYTES: u64 = 1 << 20;

impl Container {
    /// Kills the container and fails the case when a limit is exceeded. Returns when the container has exited.
    pub(super) async fn enforce_write_limits(self: Arc<Self>) {
        let limits = &self.resources.grant().limits;
        let mut receiver = self.state.subscribe();
        let is_over_output_limit = async {
            let state =
                receiver.wait_for(|state| state.output_byte_count > limits.output.0 || state.has_exited()).await;
            state.is_ok_and(|state| state.output_byte_count > limits.output.0)
        };
        let (description, key) = tokio::select! {
            biased;
            is_exceeded = is_over_output_limit => {
                if !is_exceeded {
                    return;
                }
                (format!("printed more than {}", limits.output), "docker.limits.output")
            }
            () = self.wait_for_disk_usage(limits.disk) => {
                (format!("used more than {} of disk space", limits.disk), "docker.limits.disk")
            }
        };
        let key = self.case().grants.format_key(key);
        self.case().recorder.record_fatal_limit(format_args!("the container `{}` {description} ({key})", self.name()));
        self.kill_after_error().await;
    }

    /// Waits until the writable layer and the writable volumes together exceed `limit`.
    async fn wait_for_disk_usage(&self, limit: Size) {
        let mut meter = None;
        let mut has_reported_error = false;
        sleep(FIRST_SAMPLE_DELAY).await;
        loop {
            let mut interval = MIN_SAMPLE_INTERVAL;
            match self.measure_disk_usage(&mut meter).await {
                Ok((byte_count, _)) if byte_count > limit.0 => return,
                Ok((_, duration)) => interval = interval.max(duration * SAMPLE_INTERVAL_FACTOR),
                Err(error) if !std::mem::replace(&mut has_reported_error, true) => {
                    let title = format!("the disk usage of the container `{}` could not be measured", self.name());
                    self.case().recorder.record_evidence(title, error.message);
                }
                Err(_) => {}
            }
            sleep(interval).await;
        }
    }

    /// Returns the usage in bytes and the time that measuring took. `meter` is started at most once.
    async fn measure_disk_usage(
        &self,
        meter: &mut Option<Result<VolumeMeter, HostCallError>>,
    ) -> Result<(u64, Duration), HostCallError> {
        let start_time = Instant::now();
        let details = self.client.inspect_with_size().await?;
        let mut duration = start_time.elapsed();
        let mut byte_count = details.size_rw.and_then(|size| u64::try_from(size).ok()).unwrap_or(0);

        // The engine's list includes the volumes that the image declares.
        let is_writable_volume = |mount: &MountPoint| mount.typ.as_deref() == Some("volume") && mount.rw == Some(true);
        for mount in details.mounts.into_iter().flatten().filter(is_writable_volume) {
            let path = mount.destination.unwrap_or_default();
            if meter.is_none() {
                if let Ok(archive) = self.client.download_archive(&path, SMALL_VOLUME_BYTES).await
                    && !archive.is_truncated
                {
                    byte_count += archive.get_size();
                    continue;
                }
                *meter = Some(self.resources.start_volume_meter(&self.client).await);
            }
            let meter = meter.as_mut().expect("it was started above").as_mut().map_err(|error| error.clone())?;
            let start_time = Instant::now();
            byte_count += meter.measure_directory(&path).await?;
            duration += start_time.elapsed();
        }
        Ok((byte_count, duration))
    }
}
