//! A cache of compiled patterns or schemas, keyed by their source text.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

/// When it is full, all entries are evicted at once. Only generated sources can fill it.
pub struct Cache<T> {
    capacity: usize,
    state: Mutex<CacheState<T>>,
}

struct CacheState<T> {
    entries: BTreeMap<String, Arc<T>>,
    total_weight: usize,
}

impl<T> Cache<T> {
    pub const fn new(capacity: usize) -> Self {
        Self { capacity, state: Mutex::new(CacheState { entries: BTreeMap::new(), total_weight: 0 }) }
    }

    /// `compile` returns the value and its weight, in the unit of `capacity`.
    pub fn get_or_compile<E>(
        &self,
        source: &str,
        compile: impl FnOnce() -> Result<(T, usize), E>,
    ) -> Result<Arc<T>, E> {
        if let Some(cached) = self.state.lock().entries.get(source) {
            return Ok(cached.clone());
        }
        let (compiled, weight) = compile()?;
        let compiled = Arc::new(compiled);
        let mut state = self.state.lock();
        if state.total_weight + weight > self.capacity {
            state.entries.clear();
            state.total_weight = 0;
        }
        state.total_weight += weight;
        state.entries.insert(source.into(), compiled.clone());
        Ok(compiled)
    }
}
