//! The generated bindings, and the host types of their resources.

use tapgate_capability::{MemoryReservation, Tracked};

use crate::outcome::Outcome;
use crate::spec::{ContainerSpec, Invocation};

pub use tapgate::scenario::docker;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/docker@0.1.1;",
    imports: { default: async | trappable },
    with: {
        "tapgate:scenario/types": tapgate_sandbox::types,
        "tapgate:scenario/http.client": tapgate_http_client::ClientHandle,
        "tapgate:scenario/docker.volume": crate::spec::VolumeIndex,
        "tapgate:scenario/docker.spec": SpecBuilder,
        "tapgate:scenario/docker.invocation": InvocationBuilder,
        "tapgate:scenario/docker.outcome": TrackedOutcome,
        "tapgate:scenario/docker.container": crate::outcome::ContainerHandle,
    },
});

pub type SpecBuilder = Builder<ContainerSpec>;
pub type InvocationBuilder = Builder<Invocation>;
pub type TrackedOutcome = Tracked<Outcome>;

/// A value that the guest builds with setters. Its size counts against the lane's `memory`.
#[derive(Default)]
pub struct Builder<T> {
    pub value: T,
    pub reservation: MemoryReservation,
}
