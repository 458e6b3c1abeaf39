//! The data that the reporters read, built from the events of a run.

pub mod case_evidence;
pub mod excerpt;
pub mod matrix;
pub mod run;
mod trace;
