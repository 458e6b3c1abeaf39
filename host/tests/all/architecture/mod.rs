//! The direction of dependencies between crates and between modules, as docs/architecture.md describes it.

mod crates;
mod modules;
