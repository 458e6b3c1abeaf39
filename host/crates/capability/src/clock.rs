//! The time that a scenario can observe.

use std::pin::Pin;
use std::time::{Duration, Instant, SystemTime};

pub trait Clock: Send + Sync {
    /// Returns the monotonic time since the clock was created.
    fn get_elapsed(&self) -> Duration;

    fn get_wall_time(&self) -> SystemTime;

    fn wait_for(&self, duration: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>>;
}

pub struct SystemClock {
    start_time: Instant,
}

impl Default for SystemClock {
    fn default() -> Self {
        Self { start_time: Instant::now() }
    }
}

impl Clock for SystemClock {
    fn get_elapsed(&self) -> Duration {
        self.start_time.elapsed()
    }

    fn get_wall_time(&self) -> SystemTime {
        SystemTime::now()
    }

    fn wait_for(&self, duration: Duration) -> Pin<Box<dyn Future<Output = ()> + Send>> {
        Box::pin(tokio::time::sleep(duration))
    }
}
