//! The AES primitives from which the SDK assembles padding, GCM and key wrapping.

use aws_lc_rs::aead::{self, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::cipher::{self, DecryptingKey, DecryptionContext, EncryptingKey, EncryptionContext, UnboundCipherKey};
use aws_lc_rs::error::Unspecified;

use super::error::PrimitiveResult;
use super::generated::AesMode;

const BLOCK_BYTES: usize = 16;

fn find_algorithms(key: &[u8]) -> Result<(&'static cipher::Algorithm, &'static aead::Algorithm), Unspecified> {
    match key.len() {
        cipher::AES_128_KEY_LEN => Ok((&cipher::AES_128, &aead::AES_128_GCM)),
        cipher::AES_192_KEY_LEN => Ok((&cipher::AES_192, &aead::AES_192_GCM)),
        cipher::AES_256_KEY_LEN => Ok((&cipher::AES_256, &aead::AES_256_GCM)),
        _ => Err(Unspecified),
    }
}

pub fn apply_aes(
    mode: AesMode,
    is_encryption: bool,
    key: &[u8],
    iv: &[u8],
    mut data: Vec<u8>,
) -> PrimitiveResult<Vec<u8>> {
    let key = UnboundCipherKey::new(find_algorithms(key)?.0, key)?;
    if is_encryption {
        let (key, context) = match mode {
            AesMode::Ecb => (EncryptingKey::ecb(key)?, EncryptionContext::None),
            AesMode::Cbc => (EncryptingKey::cbc(key)?, EncryptionContext::Iv128(iv.try_into()?)),
            AesMode::Ctr => (EncryptingKey::ctr(key)?, EncryptionContext::Iv128(iv.try_into()?)),
        };
        key.less_safe_encrypt(&mut data, context)?;
    } else {
        let (key, context) = match mode {
            AesMode::Ecb => (DecryptingKey::ecb(key)?, DecryptionContext::None),
            AesMode::Cbc => (DecryptingKey::cbc(key)?, DecryptionContext::Iv128(iv.try_into()?)),
            AesMode::Ctr => (DecryptingKey::ctr(key)?, DecryptionContext::Iv128(iv.try_into()?)),
        };
        key.decrypt(&mut data, context)?;
    }
    Ok(data)
}

/// aws-lc-rs implements GCM only with a 12-byte nonce and a 16-byte tag, and does not export GHASH. This seals the
/// plaintext that produces `ciphertext` under a zero nonce, and removes the mask from the resulting tag.
pub fn compute_ghash(key: &[u8], additional_data: &[u8], ciphertext: &[u8]) -> PrimitiveResult<Vec<u8>> {
    // Counter block 1 masks the tag, and the following ones encrypt the message.
    let input = [&[0; BLOCK_BYTES], ciphertext].concat();
    let mut output = apply_aes(AesMode::Ctr, true, key, &1_u128.to_be_bytes(), input)?;
    let (tag_mask, plaintext) = output.split_at_mut(BLOCK_BYTES);
    let key = LessSafeKey::new(UnboundKey::new(find_algorithms(key)?.1, key)?);
    let nonce = Nonce::assume_unique_for_key([0; NONCE_LEN]);
    let tag = key.seal_in_place_separate_tag(nonce, Aad::from(additional_data), plaintext)?;
    Ok(tag.as_ref().iter().zip(tag_mask.iter()).map(|(tag_byte, mask_byte)| tag_byte ^ mask_byte).collect())
}
