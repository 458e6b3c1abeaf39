//! The `timers` interface.

use std::pin::Pin;
use std::time::Duration;

use async_trait::async_trait;
use tapgate_sandbox::GuestState;
use wasmtime::component::{HasSelf, Linker, Resource};
use wasmtime_wasi::p2::{DynPollable, Pollable, subscribe};

use self::tapgate::scenario::timers;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/timers@0.1.1;",
    imports: { default: trappable },
    with: { "wasi:io/poll": wasmtime_wasi::p2::bindings::io::poll },
});

/// The future is `None` once the timer has expired.
struct Timer(Option<Pin<Box<dyn Future<Output = ()> + Send>>>);

#[async_trait]
impl Pollable for Timer {
    async fn ready(&mut self) {
        if let Some(expiry) = &mut self.0 {
            expiry.await;
            self.0 = None;
        }
    }
}

pub(crate) fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
    timers::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
}

impl timers::Host for GuestState {
    fn start_timer(&mut self, milliseconds: f64) -> wasmtime::Result<Resource<DynPollable>> {
        let timer = if milliseconds > 0.0 {
            let duration = Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or(Duration::MAX);
            Timer(Some(self.case.clock.wait_for(duration)))
        } else {
            Timer(Some(Box::pin(tokio::task::yield_now())))
        };
        let timer = self.table.push(timer)?;
        subscribe(&mut self.table, timer)
    }
}
