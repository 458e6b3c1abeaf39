//! The list of capabilities.

use std::pin::Pin;
use std::sync::Arc;

use tapgate_application::Adapter;
use tapgate_capability::{Capability, PrerequisiteCheck, RunContext};
use tapgate_config::Suite;
use tapgate_http_client::Transport;
use tapgate_logs::Gate;
use tapgate_sandbox::{GuestState, HostBindings, LinkFunction};
use wasmtime::component::Linker;

/// What a capability can be constructed from.
pub struct RunServices {
    pub run: Arc<RunContext>,
    pub transport: Arc<Transport>,
    pub gate: Gate,
    pub adapter: Option<Arc<Adapter>>,
}

/// Each lifecycle method is called on the capabilities in this order. The browser precedes the
/// containers, so that a failure's screenshot is taken before they are removed.
fn list_capabilities() -> Vec<Registration> {
    vec![
        register_capability(|_| tapgate_log::LogCapability),
        register_capability(|_| tapgate_assert::AssertCapability),
        register_capability(|_| tapgate_context::ContextCapability),
        register_capability(|_| tapgate_tests::TestsCapability),
        register_capability(|_| tapgate_filesystem::FilesystemCapability::default()),
        register_capability(|_| tapgate_crypto::CryptoCapability),
        register_capability(|_| tapgate_inbox::InboxCapability::default()),
        register_capability(|services| tapgate_http::HttpCapability::new(services.transport.clone())),
        register_capability(|services| tapgate_wasi_http::WasiHttpCapability::new(services.transport.clone())),
        register_capability(|services| tapgate_app::AppCapability::new(services.adapter.clone())),
        register_capability(|services| tapgate_judge::JudgeCapability::new(services.transport.clone())),
        register_capability(|_| tapgate_browser::BrowserCapability::default()),
        register_capability(|services| {
            tapgate_docker::DockerCapability::new(services.run.clone(), services.gate.clone())
        }),
    ]
}

type PrerequisiteFuture<'a> = Pin<Box<dyn Future<Output = Vec<PrerequisiteCheck>> + Send + 'a>>;
type Constructor = dyn Fn(&RunServices) -> Box<dyn Capability>;

struct Registration {
    add_to_linker: LinkFunction,
    check_prerequisites: fn(Option<&Suite>) -> PrerequisiteFuture<'_>,
    create: Box<Constructor>,
}

fn register_capability<C: Capability + HostBindings>(create: fn(&RunServices) -> C) -> Registration {
    Registration {
        add_to_linker: C::add_to_linker,
        check_prerequisites: |suite| C::check_prerequisites(suite),
        create: Box::new(move |services| Box::new(create(services))),
    }
}

pub fn link_capabilities(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    list_capabilities().iter().try_for_each(|registration| (registration.add_to_linker)(linker))
}

pub fn create_capabilities(services: &RunServices) -> Arc<[Box<dyn Capability>]> {
    list_capabilities().iter().map(|registration| (registration.create)(services)).collect()
}

/// Returns the capabilities' rows of `tapgate doctor`.
pub async fn check_capability_prerequisites(suite: Option<&Suite>) -> Vec<PrerequisiteCheck> {
    let mut checks = Vec::new();
    for registration in list_capabilities() {
        checks.extend((registration.check_prerequisites)(suite).await);
    }
    checks
}
