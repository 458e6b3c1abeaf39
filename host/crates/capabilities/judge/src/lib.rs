//! The `judge` interface: a language model decides a check by a quorum of votes, within one call budget for the run.

mod assessment;
mod bindings;
mod capability;
mod judge;
mod model_client;
mod operation;
mod protocol;
mod question;
mod retry;
mod vote;

pub use capability::JudgeCapability;
