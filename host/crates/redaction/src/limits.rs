//! Bounds on the values that are redacted.

/// The maximum length of an encoded secret or masked value. Code that truncates text before it is
/// redacted must keep this many bytes beyond the part that it shows.
pub const MAX_ENCODED_SECRET_BYTES: usize = 256 << 10;
/// The minimum length of a secret or a masked value. Masking a shorter one, such as the value of the
/// cookie `lang=en`, would replace ordinary words throughout the reports.
pub const MIN_SECRET_BYTES: usize = 8;
