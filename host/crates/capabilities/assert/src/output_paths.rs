//! The path argument of `file-absent`. A path that can never exist would always pass that check.

use tapgate_capability::{CaseCapabilities, CaseContext, FindOutputFile, OperationError};
use tapgate_diagnostics::HostCallError;

const GLOB_CHARACTERS: [char; 6] = ['*', '?', '[', ']', '{', '}'];

/// Returns whether `path` exists under `out/`, on the host or in a capability's part of it. Fails on a
/// path that would be absent whatever `out/` contains.
pub async fn find_output_path(
    case: &CaseContext,
    capabilities: &CaseCapabilities,
    path: &str,
) -> Result<bool, OperationError> {
    if path.trim_start_matches("./").starts_with("out/")
        && case.execute_operation(&(), FindOutputFile { path: "out" }).await == Ok(false)
    {
        return Err(HostCallError::invalid("a path starts inside out/; remove the prefix `out/`").into());
    }
    let path = parse_literal_path(path)?;
    // A secret in a file's name is redacted when the file is written.
    let redacted_path = case.run.redactor.redact_text(&path);
    if case.execute_operation(&(), FindOutputFile { path: &path }).await?
        || case.execute_operation(&(), FindOutputFile { path: &redacted_path }).await?
    {
        return Ok(true);
    }
    for capability in capabilities.iter() {
        if capability.has_output_file(&path).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns `path` without the backslashes that escape glob characters. Fails if one is not escaped.
fn parse_literal_path(path: &str) -> Result<String, HostCallError> {
    let mut literal = String::with_capacity(path.len());
    for character in path.chars() {
        if GLOB_CHARACTERS.contains(&character) && literal.pop() != Some('\\') {
            return Err(HostCallError::invalid(format_args!(
                "a path does not support wildcards, so `{character}` would match only itself\n\
                 check each file by name; if the name contains `{character}`, put a backslash before it"
            )));
        }
        literal.push(character);
    }
    Ok(literal)
}
