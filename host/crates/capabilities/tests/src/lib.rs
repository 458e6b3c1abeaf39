//! The `tests` interface, through which a test file declares its tests and reports their results.
//!
//! A [`TestSession`] enforces the order of the guest's calls, and passes them to the runner's [`TestDriver`].

mod bindings;
mod declaration;
mod session;

pub use bindings::TestsCapability;
pub use declaration::{DeclarationMismatch, DeclaredTest, match_declarations};
pub use session::{TestDriver, TestSession};
