//! TypeScript and JavaScript scenarios.
//!
//! One engine component runs all of them. The host resolves and compiles a scenario's modules without
//! running any, and the engine evaluates the resulting bundle inside the sandbox.

mod annotate;
mod builtins;
mod compile;
mod compile_error;
mod config_file;
mod detect;
mod entry_file;
mod error_codes;
mod exports;
mod files;
mod framework;
mod graph;
mod guest;
mod language;
mod linked_module;
mod load;
mod loader;
mod module;
mod nesting;
mod node;
mod outline;
mod resolve;
mod rewrite;
mod runtime;
mod scaffold;
mod script;
mod unsupported;
mod web;

pub use language::TypeScriptLanguage;
