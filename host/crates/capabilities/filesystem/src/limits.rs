//! The bounds of paths and caches. Those of `/tmp` are in `tapgate_config::limits`, since the audit shows them.

/// The redacted file contents that one run caches.
pub const MAX_CACHED_BYTES: usize = 64 << 20;
/// The host directories whose metadata one instance caches.
pub const MAX_CACHED_DIRECTORIES: usize = 10_000;
pub const MAX_PATH_BYTES: usize = 4096;
pub const MAX_NAME_BYTES: usize = 255;
/// The symbolic links that the resolution of one path follows.
pub const MAX_FOLLOWED_LINKS: usize = 40;
