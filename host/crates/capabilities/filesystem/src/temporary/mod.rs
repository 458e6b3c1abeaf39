//! The private `/tmp` of one instance, which exists only in memory.

mod contents;
mod entries;
mod inodes;

pub use inodes::{Content, ROOT_INODE, TemporaryDirectory};
