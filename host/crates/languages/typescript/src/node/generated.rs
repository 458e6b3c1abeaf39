//! The types and the trait of `wit/node.wit`.

pub use self::tapgate::javascript::node::{AesMode, CompressionFormat, Host, SignatureScheme, add_to_linker};

wasmtime::component::bindgen!({
    path: ["../../../../wit", "wit"],
    interfaces: "import tapgate:javascript/node;",
    imports: { default: trappable },
    with: {
        "tapgate:scenario/types": tapgate_sandbox::types,
    },
});
