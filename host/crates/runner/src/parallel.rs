//! Runs the blocking work that precedes a run on every core.

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::thread;

use parking_lot::Mutex;
use tapgate_diagnostics::{CommandError, Diagnostic};

use crate::error_codes;

/// Parsers recurse. With this much, a typical script needs no separate stack segment.
const THREAD_STACK_BYTES: usize = 64 << 20;

/// Keeps the order of `items`. It does not use rayon, because wasmtime compiles on rayon's threads: one that
/// stole a second guest while it held the cache's lock for the first could deadlock.
pub fn map_in_parallel<T: Send, U: Send>(
    items: Vec<T>,
    transform: impl Fn(T) -> U + Sync,
) -> Result<Vec<U>, CommandError> {
    let thread_count = items.len().min(get_core_count());
    let queue = Mutex::new(items.into_iter().enumerate());
    let drain_queue = || {
        let items = std::iter::from_fn(|| queue.lock().next());
        items.map(|(index, item)| (index, transform(item))).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let spawn_thread = |_| thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn_scoped(scope, drain_queue);
        let threads = (0..thread_count).map(spawn_thread).collect::<Result<Vec<_>, _>>().map_err(|error| {
            let message = format!("cannot start a thread: {error}");
            CommandError::unverified(Diagnostic::new(error_codes::SYSTEM_RESOURCE, message))
        })?;
        let mut results: Vec<(usize, U)> =
            threads.into_iter().flat_map(|thread| thread.join().expect("`transform` does not panic")).collect();
        results.sort_by_key(|(index, _)| *index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    })
}

pub fn get_core_count() -> usize {
    // It is cached because each query reads the files of the control group.
    static CORE_COUNT: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));
    *CORE_COUNT
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parallel_map_keeps_the_order() {
        for item_count in [0, 1, 101] {
            let actual = map_in_parallel((0..item_count).collect(), |item| item * 2).unwrap();
            assert_eq!(actual, (0..item_count).map(|item| item * 2).collect::<Vec<_>>());
        }
    }
}
