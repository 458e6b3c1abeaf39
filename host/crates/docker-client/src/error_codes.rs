use tapgate_diagnostics::ErrorCode;

/// The Docker engine is not installed, is too old, or runs containers of another platform.
pub const ENGINE_MISSING: ErrorCode = ErrorCode::new("docker-engine-missing");
/// The connection to the Docker engine failed or timed out.
pub const ENGINE_UNREACHABLE: ErrorCode = ErrorCode::new("docker-engine-unreachable");
/// The Docker context or the `config.json` of the `docker` command cannot be used.
pub const CONFIG_INVALID: ErrorCode = ErrorCode::new("docker-config-invalid");
/// The Docker engine responded to a request with an error.
pub const REQUEST_FAILED: ErrorCode = ErrorCode::new("docker-request-failed");
