//! The source files of the engine, which the build script embeds.

/// Each file's path in the engine's build directory, and its contents.
pub const ENGINE_SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/inputs.rs"));
