//! Decodes compressed bodies.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use http::header::{CONTENT_ENCODING, TRANSFER_ENCODING};
use http::{HeaderMap, HeaderValue};

use crate::headers::decode_header;

pub(crate) const ACCEPTED_CODINGS: HeaderValue = HeaderValue::from_static("gzip, deflate, br, zstd");

/// No server applies more codings. A body with more is not decoded.
const MAX_CODING_COUNT: usize = 4;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Returns the codings of a body, in the order in which they were applied.
pub(crate) fn list_codings(headers: &HeaderMap) -> Vec<String> {
    let mut codings = Vec::new();
    for value in headers.get_all(CONTENT_ENCODING).iter().chain(headers.get_all(TRANSFER_ENCODING)) {
        let is_coding = |name: &String| !["", "identity", "chunked"].contains(&name.as_str());
        codings.extend(decode_header(value).split(',').map(|name| name.trim().to_ascii_lowercase()).filter(is_coding));
    }
    codings
}

/// Decodes `body` to at most `max_bytes`. Returns `None` if a coding is unknown.
pub(crate) fn decode_body(codings: &[String], body: &[u8], max_bytes: u64) -> Option<io::Result<Vec<u8>>> {
    if codings.len() > MAX_CODING_COUNT {
        return None;
    }
    let mut input = Cow::Borrowed(body);
    for coding in codings.iter().rev() {
        let result = match coding.as_str() {
            "gzip" | "x-gzip" => decode_gzip(&input, max_bytes),
            "deflate" => decode_deflate(&input, max_bytes),
            "br" => read_limited(brotli::Decompressor::new(&*input, 32 << 10), max_bytes),
            "zstd" => zstd::Decoder::new(&*input).and_then(|decoder| read_limited(decoder, max_bytes)),
            _ => return None,
        };
        match result {
            Ok(output) if (output.len() as u64) < max_bytes => input = output.into(),
            // The caller reports either the error or the size.
            result => return Some(result),
        }
    }
    Some(Ok(input.into_owned()))
}

/// Decodes every member, and ignores trailing bytes that do not start another.
fn decode_gzip(mut input: &[u8], max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut output = Vec::new();
    loop {
        GzDecoder::new(&mut input).take(max_bytes - output.len() as u64).read_to_end(&mut output)?;
        if output.len() as u64 == max_bytes || !input.starts_with(&GZIP_MAGIC) {
            return Ok(output);
        }
    }
}

/// The standard requires a zlib header, which some servers omit.
fn decode_deflate(input: &[u8], max_bytes: u64) -> io::Result<Vec<u8>> {
    // RFC 1950: the compression method is 8, and the first two bytes are a multiple of 31.
    let has_zlib_header = input
        .first_chunk::<2>()
        .is_some_and(|header| header[0] & 0x0f == 8 && u16::from_be_bytes(*header).is_multiple_of(31));
    if has_zlib_header {
        read_limited(ZlibDecoder::new(input), max_bytes)
    } else {
        read_limited(DeflateDecoder::new(input), max_bytes)
    }
}

fn read_limited(reader: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut output = Vec::new();
    reader.take(max_bytes).read_to_end(&mut output).map(|_| output)
}
