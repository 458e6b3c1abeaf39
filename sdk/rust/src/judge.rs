//! A language model as the judge of text.

use crate::Result;
use crate::bindings::judge as wit;
use crate::checks::handle_check_result;

/// A check: the model finds that `subject`, given in answer to `prompt`, meets `criterion`.
/// Returns whether it passed. The lane must say `judge = true`.
#[track_caller]
pub fn assess(prompt: &str, subject: &str, criterion: &str, name: &str) -> Result<bool> {
    Ok(handle_check_result(wit::assess(prompt, subject, criterion, name)?))
}
