//! RSA key generation, signatures and OAEP encryption.

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::rsa::{
    self, KeyPair, KeySize, OaepAlgorithm, OaepPrivateDecryptingKey, OaepPublicEncryptingKey, PrivateDecryptingKey,
    PublicEncryptingKey, RsaParameters, RsaPssSaltLength, RsaSignaturePadding,
};
use aws_lc_rs::signature::{
    ParsedPublicKey, RSA_PKCS1_2048_8192_SHA1_FOR_LEGACY_USE_ONLY, RsaSignatureEncoding, VerificationAlgorithm,
};

use super::error::{PrimitiveError, PrimitiveResult};
use super::generated::SignatureScheme;
use super::hash::find_digest;

/// The library takes its randomness from the operating system. An 8192-bit key would take tens of seconds.
pub fn generate_key(modulus_bits: u32) -> PrimitiveResult<Vec<u8>> {
    let size = match modulus_bits {
        2048 => KeySize::Rsa2048,
        3072 => KeySize::Rsa3072,
        4096 => KeySize::Rsa4096,
        _ => return Err(PrimitiveError::Unsupported(format!("generating an RSA key of {modulus_bits} bits"))),
    };
    Ok(KeyPair::generate(size)?.as_der()?.as_ref().to_vec())
}

/// Returns `None` unless `scheme` is an RSA scheme.
pub fn find_padding(scheme: &SignatureScheme) -> Option<RsaSignaturePadding> {
    match scheme.name.as_str() {
        "RSA" => Some(RsaSignaturePadding::PKCS1),
        "RSA-PSS" => Some(RsaSignaturePadding::PSS),
        _ => None,
    }
}

pub fn sign_message(
    scheme: &SignatureScheme,
    padding: RsaSignaturePadding,
    private_key: &[u8],
    message: &[u8],
) -> PrimitiveResult<Vec<u8>> {
    let encoding = RsaSignatureEncoding::get(padding, find_digest(&scheme.digest)?)
        .ok_or_else(|| PrimitiveError::Unsupported(format!("signing with {} and {}", scheme.name, scheme.digest)))?
        .copy_with_pss_salt_length(RsaPssSaltLength::Custom(scheme.salt_length));
    let key = KeyPair::from_pkcs8(private_key)?;
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(&encoding, &SystemRandom::new(), message, &mut signature)?;
    Ok(signature)
}

pub fn verify_signature(
    scheme: &SignatureScheme,
    padding: RsaSignaturePadding,
    public_key: &[u8],
    message: &[u8],
    signature: &[u8],
) -> PrimitiveResult<bool> {
    if scheme.name == "RSA" && scheme.digest == "sha1" {
        let key = ParsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA1_FOR_LEGACY_USE_ONLY, public_key)?;
        return Ok(key.verify_sig(message, signature).is_ok());
    }
    let parameters = RsaParameters::get(padding, find_digest(&scheme.digest)?, KeySize::Rsa2048)
        .ok_or_else(|| PrimitiveError::Unsupported(format!("verifying with {} and {}", scheme.name, scheme.digest)))?
        .copy_with_pss_salt_length(RsaPssSaltLength::Custom(scheme.salt_length));
    Ok(parameters.verify_sig(public_key, message, signature).is_ok())
}

fn find_oaep_algorithm(digest: &str) -> PrimitiveResult<&'static OaepAlgorithm> {
    match digest {
        "sha1" => Ok(&rsa::OAEP_SHA1_MGF1SHA1),
        "sha256" => Ok(&rsa::OAEP_SHA256_MGF1SHA256),
        "sha384" => Ok(&rsa::OAEP_SHA384_MGF1SHA384),
        "sha512" => Ok(&rsa::OAEP_SHA512_MGF1SHA512),
        _ => Err(PrimitiveError::Unsupported(format!("RSA-OAEP with {digest}"))),
    }
}

pub fn encrypt_oaep(digest: &str, public_key: &[u8], label: &[u8], plaintext: &[u8]) -> PrimitiveResult<Vec<u8>> {
    let key = OaepPublicEncryptingKey::new(PublicEncryptingKey::from_der(public_key)?)?;
    let mut output = vec![0; key.ciphertext_size()];
    Ok(key.encrypt(find_oaep_algorithm(digest)?, plaintext, &mut output, Some(label))?.to_vec())
}

pub fn decrypt_oaep(digest: &str, private_key: &[u8], label: &[u8], ciphertext: &[u8]) -> PrimitiveResult<Vec<u8>> {
    let key = OaepPrivateDecryptingKey::new(PrivateDecryptingKey::from_pkcs8(private_key)?)?;
    let mut output = vec![0; key.min_output_size()];
    Ok(key.decrypt(find_oaep_algorithm(digest)?, ciphertext, &mut output, Some(label))?.to_vec())
}
