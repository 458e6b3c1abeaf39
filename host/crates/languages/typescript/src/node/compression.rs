//! The gzip, zlib and raw DEFLATE formats.

use std::io::{ErrorKind, Read};

use flate2::Compression;
use flate2::bufread::{DeflateDecoder, DeflateEncoder, GzEncoder, MultiGzDecoder, ZlibDecoder, ZlibEncoder};

use super::error::{PrimitiveError, PrimitiveResult, check_limit};
use super::generated::CompressionFormat;

const MAX_INPUT_BYTES: usize = 16 << 20;
const MAX_OUTPUT_BYTES: usize = 64 << 20;

pub fn compress_bytes(format: CompressionFormat, level: u32, data: &[u8]) -> PrimitiveResult<Vec<u8>> {
    check_limit("the byte length of zlib's input", data.len(), MAX_INPUT_BYTES)?;
    let level = Compression::new(level.min(Compression::best().level()));
    match format {
        CompressionFormat::Gzip => read_output(GzEncoder::new(data, level)),
        CompressionFormat::Zlib => read_output(ZlibEncoder::new(data, level)),
        CompressionFormat::Raw => read_output(DeflateEncoder::new(data, level)),
    }
}

pub fn decompress_bytes(format: CompressionFormat, data: &[u8]) -> PrimitiveResult<Vec<u8>> {
    check_limit("the byte length of zlib's input", data.len(), MAX_INPUT_BYTES)?;
    match format {
        CompressionFormat::Gzip => read_output(MultiGzDecoder::new(data)),
        CompressionFormat::Zlib => read_output(ZlibDecoder::new(data)),
        CompressionFormat::Raw => read_output(DeflateDecoder::new(data)),
    }
}

fn read_output(reader: impl Read) -> PrimitiveResult<Vec<u8>> {
    let mut output = Vec::new();
    reader.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut output).map_err(|error| match error.kind() {
        ErrorKind::UnexpectedEof => PrimitiveError::TruncatedData,
        _ => PrimitiveError::CorruptData(error),
    })?;
    check_limit("the byte length of zlib's output", output.len(), MAX_OUTPUT_BYTES)?;
    Ok(output)
}

pub fn compute_crc32(data: &[u8], initial_value: u32) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(initial_value);
    hasher.update(data);
    hasher.finalize()
}
