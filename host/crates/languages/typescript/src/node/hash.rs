//! Digests, HMACs and key derivation. Algorithms have their Node.js names.

use std::num::NonZeroU32;

use aws_lc_rs::error::Unspecified;
use aws_lc_rs::{digest, hkdf, hmac, pbkdf2};

use super::error::{PrimitiveError, PrimitiveResult, check_limit};

/// The iteration count multiplied by the number of output blocks.
const MAX_PBKDF2_ROUNDS: usize = 2_000_000;
const MAX_DERIVED_BYTES: usize = 16 << 10;

pub fn find_digest(name: &str) -> PrimitiveResult<&'static digest::Algorithm> {
    Ok(match name {
        "sha1" => &digest::SHA1_FOR_LEGACY_USE_ONLY,
        "sha224" => &digest::SHA224,
        "sha256" => &digest::SHA256,
        "sha384" => &digest::SHA384,
        "sha512" => &digest::SHA512,
        "sha512-256" => &digest::SHA512_256,
        "sha3-256" => &digest::SHA3_256,
        "sha3-384" => &digest::SHA3_384,
        "sha3-512" => &digest::SHA3_512,
        _ => return Err(PrimitiveError::Unsupported(format!("the digest {name}"))),
    })
}

pub fn compute_digest(name: &str, message: &[u8]) -> PrimitiveResult<Vec<u8>> {
    if name == "md5" {
        return Ok(md5::compute(message).to_vec());
    }
    Ok(digest::digest(find_digest(name)?, message).as_ref().into())
}

pub fn compute_hmac(name: &str, key: &[u8], message: &[u8]) -> PrimitiveResult<Vec<u8>> {
    let algorithm = match name {
        "sha1" => hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY,
        "sha224" => hmac::HMAC_SHA224,
        "sha256" => hmac::HMAC_SHA256,
        "sha384" => hmac::HMAC_SHA384,
        "sha512" => hmac::HMAC_SHA512,
        _ => return Err(PrimitiveError::Unsupported(format!("HMAC with {name}"))),
    };
    Ok(hmac::sign(&hmac::Key::new(algorithm, key), message).as_ref().into())
}

pub fn derive_pbkdf2(
    name: &str,
    password: &[u8],
    salt: &[u8],
    iterations: u32,
    length: usize,
) -> PrimitiveResult<Vec<u8>> {
    let algorithm = match name {
        "sha1" => pbkdf2::PBKDF2_HMAC_SHA1,
        "sha256" => pbkdf2::PBKDF2_HMAC_SHA256,
        "sha384" => pbkdf2::PBKDF2_HMAC_SHA384,
        "sha512" => pbkdf2::PBKDF2_HMAC_SHA512,
        _ => return Err(PrimitiveError::Unsupported(format!("PBKDF2 with {name}"))),
    };
    let mut output = allocate_derived_key(length)?;
    let round_count = length.div_ceil(find_digest(name)?.output_len()) * iterations as usize;
    check_limit("PBKDF2's iteration count times its number of output blocks", round_count, MAX_PBKDF2_ROUNDS)?;
    let iterations = NonZeroU32::new(iterations).ok_or(Unspecified)?;
    if length > 0 {
        pbkdf2::derive(algorithm, iterations, salt, password, &mut output);
    }
    Ok(output)
}

struct OutputLength(usize);

impl hkdf::KeyType for OutputLength {
    fn len(&self) -> usize {
        self.0
    }
}

pub fn derive_hkdf(name: &str, key: &[u8], salt: &[u8], info: &[u8], length: usize) -> PrimitiveResult<Vec<u8>> {
    let algorithm = match name {
        "sha1" => hkdf::HKDF_SHA1_FOR_LEGACY_USE_ONLY,
        "sha256" => hkdf::HKDF_SHA256,
        "sha384" => hkdf::HKDF_SHA384,
        "sha512" => hkdf::HKDF_SHA512,
        _ => return Err(PrimitiveError::Unsupported(format!("HKDF with {name}"))),
    };
    let mut output = allocate_derived_key(length)?;
    if length > 0 {
        hkdf::Salt::new(algorithm, salt).extract(key).expand(&[info], OutputLength(length))?.fill(&mut output)?;
    }
    Ok(output)
}

fn allocate_derived_key(length: usize) -> PrimitiveResult<Vec<u8>> {
    check_limit("the byte length of a derived key", length, MAX_DERIVED_BYTES)?;
    Ok(vec![0; length])
}
