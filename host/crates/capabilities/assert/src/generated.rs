//! The types and the host trait that are generated from the `assert` interface.

pub use self::tapgate::scenario::assert;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/assert@0.1.1;",
    imports: {
        "tapgate:scenario/assert.end-attempt": async | trappable,
        "tapgate:scenario/assert.file-exists": async | trappable,
        "tapgate:scenario/assert.file-absent": async | trappable,
        "tapgate:scenario/assert.file-matches": async | trappable,
        default: trappable,
    },
    with: {
        "tapgate:scenario/types": tapgate_sandbox::types,
        "tapgate:scenario/http.response": tapgate_http_client::ResponseHandle,
    },
});
