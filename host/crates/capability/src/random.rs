//! The randomness that a scenario can observe.

pub trait RandomSource: Send + Sync {
    fn fill_bytes(&self, buffer: &mut [u8]);

    /// Returns `2 * byte_count` hexadecimal digits.
    fn generate_hex(&self, byte_count: usize) -> String {
        let mut bytes = vec![0; byte_count];
        self.fill_bytes(&mut bytes);
        hex::encode(bytes)
    }
}

/// The operating system's cryptographically secure generator.
pub struct SystemRandom;

impl RandomSource for SystemRandom {
    fn fill_bytes(&self, buffer: &mut [u8]) {
        getrandom::fill(buffer).expect("the operating system provides randomness");
    }
}
