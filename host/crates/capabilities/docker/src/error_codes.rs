use tapgate_diagnostics::ErrorCode;

/// The file in the state directory that identifies tapgate's Docker objects cannot be read or created.
pub const STATE_UNUSABLE: ErrorCode = ErrorCode::new("docker-state-unusable");
