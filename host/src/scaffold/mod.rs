//! What `tapgate init` and `tapgate new` share.

pub mod adoption;
pub mod editor;
pub mod files;
