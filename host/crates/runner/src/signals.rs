//! The signals that end a run after its teardown.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use tapgate_diagnostics::CommandError;
use tapgate_events::{EventKind, EventSender};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio_util::sync::CancellationToken;

use crate::workers::{convert_system_error, create_runtime};

/// `timeout` and some CI runners signal both a process and its group. Signals this close count as one.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(500);

pub struct SignalListener(Vec<(i32, Signal)>);

impl SignalListener {
    /// Must be called inside a runtime. It replaces the default action of these signals, which ends the process.
    pub fn install_handlers() -> Result<Self, CommandError> {
        static MONITOR: OnceLock<Result<(), CommandError>> = OnceLock::new();
        // This order leaves no moment at which only the monitor would see a signal.
        let signals = Self::register_handlers()?;
        MONITOR.get_or_init(spawn_monitor).clone()?;
        Ok(signals)
    }

    fn register_handlers() -> Result<Self, CommandError> {
        let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate()];
        if !is_hangup_ignored() {
            kinds.push(SignalKind::hangup());
        }
        let listeners = kinds.into_iter().map(|kind| Ok((kind.as_raw_value(), signal(kind)?)));
        listeners.collect::<std::io::Result<_>>().map(Self).map_err(convert_system_error)
    }

    /// The first signal cancels the token.
    pub fn into_cancellation_token(mut self, events: EventSender) -> CancellationToken {
        let token = CancellationToken::new();
        let cancel = token.clone();
        tokio::spawn(async move {
            let signal = self.wait_for_signal().await;
            events.emit(EventKind::Interrupted { signal });
            cancel.cancel();
        });
        token
    }

    /// Returns the number of the next signal.
    pub async fn wait_for_signal(&mut self) -> i32 {
        std::future::poll_fn(|context| {
            let received =
                self.0.iter_mut().find_map(|(number, signal)| signal.poll_recv(context).is_ready().then_some(*number));
            received.map_or(std::task::Poll::Pending, std::task::Poll::Ready)
        })
        .await
    }
}

/// Handles signals on a thread of its own, because the run's threads block while nobody reads
/// standard output. The first signal makes blocked writes time out. A second ends the process, and
/// what the run started is then cleaned up as after SIGKILL.
fn spawn_monitor() -> Result<(), CommandError> {
    let runtime = create_runtime()?;
    let mut signals = {
        let _context = runtime.enter();
        SignalListener::register_handlers()?
    };
    let monitor = async move {
        let signal = signals.wait_for_signal().await;
        tapgate_reporters::interrupt::record_signal(signal);
        let received_at = Instant::now();
        while received_at.elapsed() <= DEBOUNCE_INTERVAL {
            signals.wait_for_signal().await;
        }
        signal
    };
    let thread = std::thread::Builder::new().name("signals".into());
    thread.spawn(move || std::process::exit(128 + runtime.block_on(monitor))).map_err(convert_system_error)?;
    Ok(())
}

/// Whether the parent process, such as `nohup`, set SIGHUP to be ignored.
#[allow(unsafe_code, reason = "rustix has no safe query of a signal's disposition")]
fn is_hangup_ignored() -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with a null new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
