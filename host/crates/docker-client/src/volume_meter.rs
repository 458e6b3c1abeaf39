//! The client of `programs/disk_usage.c`, which measures another container's volumes.

use tokio::io::AsyncWriteExt;

use crate::attachment::Attachment;
use crate::error::{EngineError, EngineErrorKind};

/// `PATH_SIZE` in `disk_usage.c`.
const PATH_RECORD_BYTES: usize = 4097;

pub struct VolumeMeter {
    attachment: Attachment,
}

impl VolumeMeter {
    /// `attachment` belongs to a container that was created from `build_volume_meter_request`.
    pub fn new(attachment: Attachment) -> Self {
        Self { attachment }
    }

    /// Returns the allocated size of the tree at `path`, in bytes.
    pub async fn measure_directory(&mut self, path: &str) -> Result<u64, EngineError> {
        let mut request = path.as_bytes().to_vec();
        request.resize(PATH_RECORD_BYTES, 0);
        let input = &mut self.attachment.input;
        let write_request = async {
            input.write_all(&request).await?;
            input.flush().await
        };
        write_request
            .await
            .map_err(|error| EngineErrorKind::Failed.with_message(error).with_action("write to the volume meter"))?;
        let mut reply = Vec::new();
        loop {
            if let Some(bytes) = reply.first_chunk() {
                return Ok(u64::from_ne_bytes(*bytes));
            }
            let chunk = self.attachment.output.read_chunk().await?;
            let chunk = chunk.ok_or_else(|| EngineErrorKind::Failed.with_message("the volume meter exited"))?;
            reply.extend_from_slice(&chunk.bytes);
        }
    }
}
