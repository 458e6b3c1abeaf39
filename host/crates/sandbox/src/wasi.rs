//! WASI, reduced to the case's clock, its random source and captured output.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use rand::rngs::{SmallRng, StdRng};
use rand::{RngExt, SeedableRng};
use tapgate_capability::{CaseContext, Clock};
use tapgate_config::GUEST_PROJECT_DIRECTORY;
use tapgate_policy::Denial;
use wasmtime::component::Linker;
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtx, WasiCtxView, WasiView};

use crate::output::GuestOutput;
use crate::state::GuestState;
use crate::termination::GuestTermination;

/// A guest must call one of these before it can use a socket or look up a name.
const SOCKET_CONSTRUCTORS: [(&str, &str); 3] = [
    ("wasi:sockets/tcp-create-socket@0.2.12", "create-tcp-socket"),
    ("wasi:sockets/udp-create-socket@0.2.12", "create-udp-socket"),
    ("wasi:sockets/instance-network@0.2.12", "instance-network"),
];
const MAX_RANDOM_BYTES: u64 = 1 << 20;

/// The guest gets no arguments. The filesystem capability defines its directories and its environment.
pub fn create_wasi_context(case: &CaseContext, output: &GuestOutput) -> WasiCtx {
    let mut seed = [0; 32];
    case.random.fill_bytes(&mut seed);
    let mut generator = StdRng::from_seed(seed);
    let mut builder = WasiCtx::builder();
    if case.file_access.is_some() {
        builder.initial_cwd(GUEST_PROJECT_DIRECTORY);
    }
    builder
        .stdout(output.stdout())
        .stderr(output.stderr())
        .wall_clock(WasiClock(case.clock.clone()))
        .monotonic_clock(WasiClock(case.clock.clone()))
        .insecure_random_seed(generator.random())
        .insecure_random(SmallRng::from_rng(&mut generator))
        .secure_random(generator)
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        .max_random_size(MAX_RANDOM_BYTES)
        .build()
}

/// The socket interfaces link, since language runtimes import them even if they are unused. Calling one
/// is a denial, and not an error that the guest could catch.
pub fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    linker.allow_shadowing(true);
    for (interface, function) in SOCKET_CONSTRUCTORS {
        linker.instance(interface)?.func_new(function, |store, _, _, _| {
            let case = &store.data().case;
            let reason = "the sandbox offers no sockets; use `http`, or a container".into();
            case.deny_access("sockets", "open a socket", Denial { rule: case.grants.format_key("http"), reason });
            Err(GuestTermination::FailureRecorded.into())
        })?;
    }
    linker.allow_shadowing(false);
    Ok(())
}

impl WasiView for GuestState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}

struct WasiClock(Arc<dyn Clock>);

impl HostWallClock for WasiClock {
    fn resolution(&self) -> Duration {
        Duration::from_nanos(1)
    }

    fn now(&self) -> Duration {
        self.0.get_wall_time().duration_since(UNIX_EPOCH).unwrap_or_default()
    }
}

impl HostMonotonicClock for WasiClock {
    fn resolution(&self) -> u64 {
        1
    }

    fn now(&self) -> u64 {
        self.0.get_elapsed().as_nanos() as u64
    }
}
