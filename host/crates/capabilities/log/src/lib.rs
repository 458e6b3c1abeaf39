//! The `log` interface: a scenario's messages for the reports.

use tapgate_capability::Capability;
use tapgate_events::{EventKind, LogLevel};
use tapgate_sandbox::{GuestState, HostBindings};
use wasmtime::component::{HasSelf, Linker};

use self::tapgate::scenario::log;

wasmtime::component::bindgen!({
    path: "../../../../wit",
    interfaces: "import tapgate:scenario/log@0.1.1;",
    imports: { default: trappable },
});

/// Counted for each message in addition to its text, so that the number of empty messages is limited too.
const MESSAGE_OVERHEAD_BYTES: usize = 16;

pub struct LogCapability;

impl Capability for LogCapability {}

impl HostBindings for LogCapability {
    fn add_to_linker(linker: &mut Linker<GuestState>) -> wasmtime::Result<()> {
        log::add_to_linker::<_, HasSelf<_>>(linker, |state| state)
    }
}

impl log::Host for GuestState {
    fn write(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        self.count_output(message.len() + MESSAGE_OVERHEAD_BYTES)?;
        let level = match level {
            log::Level::Debug => LogLevel::Debug,
            log::Level::Info => LogLevel::Info,
            log::Level::Warn => LogLevel::Warn,
            log::Level::Error => LogLevel::Error,
        };
        self.case.recorder.record_event(EventKind::Log { level, message });
        self.check_limits()
    }
}
