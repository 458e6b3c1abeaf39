//! Request ids, which attribute a log record to the case that caused it.

use crate::plan::CaseId;

/// Returns 32 hexadecimal digits: 16 of `run_id`, 8 of `case` and 8 of `sequence_number`.
pub fn format_request_id(run_id: &str, case: CaseId, sequence_number: u32) -> String {
    format!("{run_id}{case:08x}{sequence_number:08x}")
}

/// Returns the first request id of the run `run_id` in `text`, and the case that it encodes.
pub fn find_request_id<'a>(run_id: &str, text: &'a str) -> Option<(&'a str, CaseId)> {
    text.match_indices(run_id).find_map(|(start, _)| {
        let id = text.get(start..start + 32).filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
        Some((id, CaseId::from_str_radix(&id[16..24], 16).ok()?))
    })
}
