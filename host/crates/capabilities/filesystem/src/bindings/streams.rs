//! The `wasi:io` streams of an open file. They never block.

use std::sync::Arc;

use bytes::Bytes;
use tapgate_capability::async_trait;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use crate::node::ErrorCode;
use crate::open_file::OpenFile;

const MAX_WRITE_BYTES: usize = 1 << 20;

pub struct FileReader {
    pub file: Arc<OpenFile>,
    pub offset: u64,
}

impl InputStream for FileReader {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        let bytes = self.file.read_bytes(self.offset, size as u64).map_err(to_stream_error)?;
        self.offset += bytes.len() as u64;
        if bytes.is_empty() && size > 0 { Err(StreamError::Closed) } else { Ok(bytes) }
    }
}

#[async_trait]
impl Pollable for FileReader {
    async fn ready(&mut self) {}
}

pub struct FileWriter {
    pub file: Arc<OpenFile>,
    /// `None` appends.
    pub offset: Option<u64>,
}

impl OutputStream for FileWriter {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.file.write_bytes(self.offset, &bytes).map_err(to_stream_error)?;
        self.offset = self.offset.map(|offset| offset.saturating_add(bytes.len() as u64));
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_WRITE_BYTES)
    }
}

#[async_trait]
impl Pollable for FileWriter {
    async fn ready(&mut self) {}
}

fn to_stream_error(code: ErrorCode) -> StreamError {
    StreamError::LastOperationFailed(code.into())
}
