//! The modules that the engine implements. The build script obtains their description from the engine.

use std::sync::LazyLock;

use serde_json::Value;

pub const SDK_SPECIFIER: &str = "tapgate";
pub const NODE_PREFIX: &str = "node:";
/// The name under which `find_unsupported_api` knows the globals.
pub const GLOBAL_OBJECT: &str = "globalThis";

/// The result of `describeBuiltins` in `sdk/typescript/src/builtin-description.js`.
static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/builtins.json"))).expect("the engine writes JSON")
});

/// `name` has the prefix `node:` if it is a module of Node.js.
pub fn is_implemented(name: &str) -> bool {
    DESCRIPTION["exports"].get(name).is_some()
}

pub fn list_exports(name: &str) -> Option<Vec<&'static str>> {
    Some(DESCRIPTION["exports"].get(name)?.as_array()?.iter().filter_map(Value::as_str).collect())
}

/// Returns the remedy, which can be empty, if `member_path` of `module` is unsupported. An example of a path is `vi.mock`.
pub fn find_unsupported_api(module: &str, member_path: &str) -> Option<&'static str> {
    DESCRIPTION["unsupported"].get(module)?.get(member_path)?.as_str()
}

/// Returns what to use in place of a module of Node.js.
pub fn suggest_alternative(specifier: &str) -> String {
    let alternative = match specifier.trim_start_matches(NODE_PREFIX).split('/').next().unwrap_or_default() {
        "fs" => "context.fixture() to read a file and context.writeOut() to write one",
        "http" | "https" | "http2" | "net" | "tls" | "dns" => "`http` from \"tapgate\", or fetch()",
        "child_process" => "app.call() or `docker` from \"tapgate\"",
        "test" => "a file without a default export for tests",
        _ => "the \"tapgate\" module, or a package in pure JavaScript",
    };
    format!("use {alternative}")
}
