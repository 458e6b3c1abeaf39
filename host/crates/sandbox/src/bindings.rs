//! The bindings of the `types` interface, which every capability shares.

use tapgate_diagnostics::HostCallError;

wasmtime::component::bindgen!({
    path: "../../../wit",
    interfaces: "import tapgate:scenario/types@0.1.1;",
});

pub use tapgate::scenario::types;

impl From<HostCallError> for types::Error {
    fn from(error: HostCallError) -> Self {
        Self { code: error.code.as_str().into(), message: error.message }
    }
}
