//! `fetch` and the other web APIs.

mod differential;
mod event_loop;
mod fixtures;
mod grants;
mod scenarios;
mod unsupported;
