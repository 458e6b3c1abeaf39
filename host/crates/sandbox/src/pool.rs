//! The pooling allocator, which reuses the address space of instances. Mapping new memory and faulting
//! it in costs more than a short case does. Wasmtime resets a slot's memory before it reuses the slot.

use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

// The limits of one component. Each memory reserves 4 GiB of address space, whatever its size.
pub const MAX_MEMORIES: u32 = 4;
pub const MAX_TABLES: u32 = 16;
pub const MAX_CORE_INSTANCES: u32 = 200;
pub const MAX_TABLE_ELEMENTS: usize = 1 << 20;

/// If the address space for `instance_count` instances is unavailable, as under `ulimit -v`, each
/// instance maps only what it uses, and its code has explicit bounds checks.
pub fn create_engine(mut config: Config, instance_count: usize) -> wasmtime::Result<Engine> {
    Engine::new(config.clone().allocation_strategy(create_pool_config(instance_count))).or_else(|_| {
        Engine::new(config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_guard_size(64 << 10))
    })
}

/// Sizes the pool for `instance_count` components at their limits, so that none can starve another.
fn create_pool_config(instance_count: usize) -> PoolingAllocationConfig {
    let instance_count = u32::try_from(instance_count).unwrap_or(u32::MAX).max(1);
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(instance_count).total_stacks(instance_count);
    pool.max_memories_per_component(MAX_MEMORIES).max_memories_per_module(MAX_MEMORIES);
    pool.total_memories(instance_count.saturating_mul(MAX_MEMORIES));
    pool.max_tables_per_component(MAX_TABLES).max_tables_per_module(MAX_TABLES).table_elements(MAX_TABLE_ELEMENTS);
    pool.total_tables(instance_count.saturating_mul(MAX_TABLES));
    pool.max_core_instances_per_component(MAX_CORE_INSTANCES);
    pool.total_core_instances(instance_count.saturating_mul(MAX_CORE_INSTANCES));
    pool.max_core_instance_size(16 << 20).max_component_instance_size(64 << 20);
    // Dirty pages are reset in place, which is cheaper than faulting them in again.
    pool.pagemap_scan(Enabled::Auto).linear_memory_keep_resident(4 << 20).table_keep_resident(64 << 10);
    pool
}
