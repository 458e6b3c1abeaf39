//! The stable codes of the errors of this crate.

use tapgate_diagnostics::ErrorCode;

/// Neither the working directory nor any directory above it has a `registry.toml`.
pub const REGISTRY_NOT_FOUND: ErrorCode = ErrorCode::new("registry-not-found");
/// The registry or an overlay cannot be read, is too large or is not UTF-8.
pub const REGISTRY_UNREADABLE: ErrorCode = ErrorCode::new("registry-unreadable");
/// The registry or an overlay is not valid TOML.
pub const INVALID_SYNTAX: ErrorCode = ErrorCode::new("registry-syntax");
/// The registry's `version` is not one that this tapgate reads.
pub const UNSUPPORTED_VERSION: ErrorCode = ErrorCode::new("registry-unsupported-version");
/// A table of the registry has a key that it does not define.
pub const UNKNOWN_KEY: ErrorCode = ErrorCode::new("registry-unknown-key");
/// A key or a table that the registry requires is absent.
pub const MISSING_KEY: ErrorCode = ErrorCode::new("registry-missing-key");
/// A table of the registry has keys that exclude each other.
pub const CONFLICTING_KEYS: ErrorCode = ErrorCode::new("registry-conflicting-keys");
/// A value of the registry has the wrong TOML type.
pub const INVALID_TYPE: ErrorCode = ErrorCode::new("registry-invalid-type");
/// A value of the registry is empty, malformed or out of range.
pub const INVALID_VALUE: ErrorCode = ErrorCode::new("registry-invalid-value");
/// The name of a scenario, lane, surface, secret, mount or variant is too long or has an invalid character.
pub const INVALID_NAME: ErrorCode = ErrorCode::new("registry-invalid-name");
/// A value of the registry names a scenario, lane, surface, secret, mount or variant that is not declared.
pub const UNKNOWN_NAME: ErrorCode = ErrorCode::new("registry-unknown-name");
/// A `${NAME}` binding is malformed, or is in a lane or a row.
pub const INVALID_BINDING: ErrorCode = ErrorCode::new("registry-invalid-binding");
/// A `${NAME}` binding has no default, and its environment variable is unset or empty.
pub const UNSET_VARIABLE: ErrorCode = ErrorCode::new("registry-unset-variable");
/// A row requires a timeout or a grant that its lane does not allow.
pub const EXCEEDS_LANE: ErrorCode = ErrorCode::new("registry-exceeds-lane");
/// The registry has a surface, but the gate has no log source and is not turned off.
pub const NO_LOG_SOURCE: ErrorCode = ErrorCode::new("registry-no-log-source");
/// A pattern under `[gate]` is not a regular expression, or would not match what its author intends.
pub const INVALID_GATE_PATTERN: ErrorCode = ErrorCode::new("registry-invalid-gate-pattern");
/// A base URL or a proxy URL is not an HTTP or HTTPS URL of the required form.
pub const INVALID_URL: ErrorCode = ErrorCode::new("invalid-base-url");
/// An HTTP method has a character other than a letter or a hyphen.
pub const INVALID_METHOD: ErrorCode = ErrorCode::new("invalid-http-method");
/// An entry of a rule's `paths` is malformed or cannot match any path.
pub const INVALID_PATH_PATTERN: ErrorCode = ErrorCode::new("invalid-path-pattern");
/// An image reference or an image pattern is malformed.
pub const INVALID_IMAGE: ErrorCode = ErrorCode::new("invalid-image-reference");
/// A source, an import or a fixtures directory does not exist or cannot be read.
pub const PATH_UNREADABLE: ErrorCode = ErrorCode::new("source-path-unreadable");
/// A source, an import or a fixtures directory is outside the registry's `roots`.
pub const PATH_OUTSIDE_ROOTS: ErrorCode = ErrorCode::new("source-path-outside-roots");
/// The cache or state directory cannot be created, or another user can write to it.
pub const PRIVATE_DIRECTORY_UNUSABLE: ErrorCode = ErrorCode::new("private-directory-unusable");
