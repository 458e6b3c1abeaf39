//! Prevents other runs on this machine from using the same stack.
//!
//! Each run's lease is a file in one private directory. Leases are compared and created only while
//! a guard file is locked, and that file is never deleted.

mod keys;
mod lease;
mod stack_lock;

pub use stack_lock::StackLock;
