//! The case's settings from the registry, and its `fixtures` and `out/` directories.

use serde_json::Value;

use crate::bindings::context as wit;
use crate::{Result, json};

#[doc(inline)]
pub use wit::{reference, run_id, unique, variant_name as variant};

/// A value from the `params` of the row, or else of the variant.
#[track_caller]
pub fn param(name: &str) -> Option<Value> {
    let text = wit::param(name)?;
    Some(json::decode_value(&text).expect("the host writes JSON"))
}

/// A placeholder for a secret. The host substitutes the value where the registry allows it.
#[track_caller]
pub fn secret(name: &str) -> Result<String> {
    Ok(wit::secret(name)?)
}

/// A file under the row's `fixtures`, as text.
#[track_caller]
pub fn fixture(path: &str) -> Result<String> {
    Ok(wit::fixture_text(path)?)
}

/// A file under the row's `fixtures`.
#[track_caller]
pub fn fixture_bytes(path: &str) -> Result<Vec<u8>> {
    Ok(wit::fixture(path)?)
}

/// A file under the case's `out/`.
#[track_caller]
pub fn read_out(path: &str) -> Result<Vec<u8>> {
    Ok(wit::read_out(path)?)
}

/// Writes a file under the case's `out/`, which is kept with the reports.
#[track_caller]
pub fn write_out(path: &str, contents: impl AsRef<[u8]>) -> Result {
    Ok(wit::write_out(path, contents.as_ref())?)
}

/// Ends the case as skipped, unless it has already failed.
pub fn skip(reason: &str) -> ! {
    wit::skip(reason);
    unreachable!("the host ends a case that skips")
}
