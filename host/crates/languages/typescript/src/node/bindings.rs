//! The WIT bindings. They validate the inputs of each primitive, which is not an operation because it has no effect.

use tapgate_sandbox::{GuestState, HostResult};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};

use super::error::{PrimitiveResult, check_limit};
use super::generated::{self, AesMode, CompressionFormat, SignatureScheme};
use super::{aes, compression, elliptic, hash, rsa};

/// For a key, a password, a salt or a label.
const MAX_PARAMETER_BYTES: usize = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 64 << 20;

type Bytes = Vec<u8>;

pub fn add_to_linker(linker: &mut Linker<GuestState>) -> Result<()> {
    generated::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}

/// Calls `primitive` unless an input is too large, or contains a placeholder that it would mistake for the secret.
fn call_primitive<T>(
    state: &GuestState,
    parameters: &[&[u8]],
    messages: &[&[u8]],
    primitive: impl FnOnce() -> PrimitiveResult<T>,
) -> HostResult<T> {
    let case = &state.case;
    let validate_and_call = || {
        for parameter in parameters {
            check_limit("the byte length of a key, a salt or a label", parameter.len(), MAX_PARAMETER_BYTES)
                .map_err(|error| error.into_call_error(case))?;
            case.reject_placeholders(parameter, "in a key of an algorithm other than a signature")?;
        }
        for message in messages {
            check_limit("the byte length of a message", message.len(), MAX_MESSAGE_BYTES)
                .map_err(|error| error.into_call_error(case))?;
            case.reject_placeholders(message, "in a hashed, signed, encrypted or compressed message")?;
        }
        primitive().map_err(|error| error.into_call_error(case))
    };
    state.to_host_result(validate_and_call())
}

impl generated::Host for GuestState {
    fn has_placeholder(&mut self, bytes: Bytes) -> Result<bool> {
        Ok(self.case.run.secrets.find_placeholder(&bytes).is_some())
    }

    fn reject_encoded_placeholder(&mut self, text: String) -> HostResult<()> {
        self.to_host_result(self.case.reject_placeholders(text.as_bytes(), "through a hexadecimal or base64 decoder"))
    }

    fn compute_digest(&mut self, digest: String, message: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[], &[&message], || hash::compute_digest(&digest, &message))
    }

    fn compute_hmac(&mut self, digest: String, key: Bytes, message: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[&key], &[&message], || hash::compute_hmac(&digest, &key, &message))
    }

    fn derive_pbkdf2(
        &mut self,
        digest: String,
        password: Bytes,
        salt: Bytes,
        iterations: u32,
        length: u32,
    ) -> HostResult<Bytes> {
        let derive_key = || hash::derive_pbkdf2(&digest, &password, &salt, iterations, length as usize);
        call_primitive(self, &[&password, &salt], &[], derive_key)
    }

    fn derive_hkdf(&mut self, digest: String, key: Bytes, salt: Bytes, info: Bytes, length: u32) -> HostResult<Bytes> {
        let derive_key = || hash::derive_hkdf(&digest, &key, &salt, &info, length as usize);
        call_primitive(self, &[&key, &salt, &info], &[], derive_key)
    }

    fn apply_aes(
        &mut self,
        mode: AesMode,
        is_encryption: bool,
        key: Bytes,
        iv: Bytes,
        data: Bytes,
    ) -> HostResult<Bytes> {
        call_primitive(self, &[&key, &iv], &[&data], || aes::apply_aes(mode, is_encryption, &key, &iv, data.clone()))
    }

    fn compute_ghash(&mut self, key: Bytes, additional_data: Bytes, ciphertext: Bytes) -> HostResult<Bytes> {
        let compute_hash = || aes::compute_ghash(&key, &additional_data, &ciphertext);
        call_primitive(self, &[&key], &[&additional_data, &ciphertext], compute_hash)
    }

    fn generate_rsa_key(&mut self, modulus_bits: u32) -> HostResult<Bytes> {
        call_primitive(self, &[], &[], || rsa::generate_key(modulus_bits))
    }

    fn derive_public_point(&mut self, curve: String, private_key: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[&private_key], &[], || elliptic::derive_public_point(&curve, &private_key))
    }

    fn is_valid_point(&mut self, curve: String, public_key: Bytes) -> Result<bool> {
        Ok(public_key.len() <= MAX_PARAMETER_BYTES && elliptic::is_valid_point(&curve, &public_key))
    }

    fn derive_shared_secret(&mut self, curve: String, private_key: Bytes, public_key: Bytes) -> HostResult<Bytes> {
        let derive_secret = || elliptic::derive_shared_secret(&curve, &private_key, &public_key);
        call_primitive(self, &[&private_key, &public_key], &[], derive_secret)
    }

    fn sign(&mut self, scheme: SignatureScheme, private_key: Bytes, message: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[&private_key], &[&message], || match rsa::find_padding(&scheme) {
            Some(padding) => rsa::sign_message(&scheme, padding, &private_key, &message),
            None => elliptic::sign_message(&scheme, &private_key, &message),
        })
    }

    fn verify(
        &mut self,
        scheme: SignatureScheme,
        public_key: Bytes,
        message: Bytes,
        signature: Bytes,
    ) -> HostResult<bool> {
        call_primitive(self, &[&public_key], &[&message, &signature], || match rsa::find_padding(&scheme) {
            Some(padding) => rsa::verify_signature(&scheme, padding, &public_key, &message, &signature),
            None => elliptic::verify_signature(&scheme, &public_key, &message, &signature),
        })
    }

    fn encrypt_rsa_oaep(&mut self, digest: String, key: Bytes, label: Bytes, plaintext: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[&key, &label], &[&plaintext], || rsa::encrypt_oaep(&digest, &key, &label, &plaintext))
    }

    fn decrypt_rsa_oaep(&mut self, digest: String, key: Bytes, label: Bytes, ciphertext: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[&key, &label], &[&ciphertext], || rsa::decrypt_oaep(&digest, &key, &label, &ciphertext))
    }

    fn compress(&mut self, format: CompressionFormat, level: u32, data: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[], &[&data], || compression::compress_bytes(format, level, &data))
    }

    fn decompress(&mut self, format: CompressionFormat, data: Bytes) -> HostResult<Bytes> {
        call_primitive(self, &[], &[], || compression::decompress_bytes(format, &data))
    }

    fn compute_crc32(&mut self, data: Bytes, initial_value: u32) -> Result<u32> {
        Ok(compression::compute_crc32(&data, initial_value))
    }
}
