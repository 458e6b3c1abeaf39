//! Text that several formats share.

pub mod failure_details;
pub mod summary;
