//! The WebAssembly engine, its cache, its limits and WASI. It knows no capability and no language.
//!
//! A [`Sandbox`] compiles and links guests. A [`Guest`] runs once for each attempt, on a new instance
//! whose imports are backed by a [`GuestState`].

mod bindings;
mod cache;
mod engine;
mod engine_config;
mod error_codes;
mod extensions;
mod guest;
mod imports;
mod language;
mod limiter;
mod output;
mod pending;
mod pool;
mod scaffold;
mod source;
mod state;
mod termination;
mod wasi;

pub use bindings::types;
pub use engine::{LinkFunction, Sandbox};
pub use engine_config::create_compiler_config;
pub use extensions::Extensions;
pub use guest::{EntryPoint, Guest, GuestExit};
pub use imports::{list_exports, list_imports};
pub use language::{
    FileKind, GuestCompileError, Language, LanguageInfo, LanguageKind, LoadContext, ScenarioCode, read_for_detection,
};
pub use pending::PendingOperation;
pub use scaffold::{CreateFile, EditorPaths, EditorSetup, Scaffold, Template, TemplateOptions};
pub use source::{LanguageList, ScenarioSource};
pub use state::{GuestState, HostBindings, HostResult};
pub use termination::GuestTermination;
