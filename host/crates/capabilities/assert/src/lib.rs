//! The `assert` interface: checks, steps and polls.

mod attempt_result;
mod bindings;
mod checks;
mod generated;
mod output_paths;
mod polling;

use tapgate_capability::Capability;
use tapgate_sandbox::{GuestState, HostBindings};
use wasmtime::component::{HasSelf, Linker};

pub struct AssertCapability;

impl Capability for AssertCapability {}

impl HostBindings for AssertCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        generated::assert::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}
