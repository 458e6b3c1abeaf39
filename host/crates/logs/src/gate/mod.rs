//! The gate: a run is red if the application logs a fatal record during its window.
//!
//! Each [`LogSource`] pushes bytes into a [`LogStream`], which assembles records. The
//! fatal ones and the errors go to [`findings`], and all text goes to the [`store`]. [`completeness`]
//! tracks whether the absence of a fatal record proves anything, and [`report`] gives the verdict.

mod active_cases;
mod case_records;
mod completeness;
mod feed;
mod file;
mod findings;
mod report;
mod source;
mod state;
mod store;
mod stream;
#[cfg(test)]
mod tests;
mod window;

pub use completeness::ApplicationOutput;
pub use feed::Feed;
pub use source::LogSource;
pub use stream::LogStream;
pub use window::Gate;
