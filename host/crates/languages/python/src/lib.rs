//! Python scenarios and pytest files: one CPython engine component, and the modules that the host passes to it.
//!
//! The loader reads a scenario's files without the engine. The engine then translates each module inside
//! the sandbox, and the host verifies the translations before any case starts. No scenario code ever
//! reaches a native Python interpreter.
//!
//! A test file imports from the virtual filesystem instead, and the host only supplies cached bytecode.

mod bindings;
mod bytecode_cache;
mod detection;
mod embedded;
mod engine;
mod error_codes;
mod guest;
mod import_scanner;
mod language;
mod loader;
mod pytest_config;
mod pytest_files;
mod scaffold;
mod script;
mod search_path;
mod translation;
mod translator;
mod verify;

pub use language::PythonLanguage;
