//! The unit of I/O that a scenario can request.

use serde::Serialize;
use tapgate_diagnostics::HostCallError;

use crate::authorizer::Authorizer;
use crate::output::{OperationError, OperationOutput};
use crate::permit::OperationPermit;

/// Plain data that describes one effect. It holds placeholders and never a secret's value, and it
/// refers to live objects, such as containers and pages, by name or index.
///
/// Only `CaseContext::execute_operation` can call the two methods, since nothing else can construct
/// their arguments.
pub trait Operation: Serialize + Send + Sized {
    /// Identifies the type in traces and operation logs, such as `http.send`.
    const NAME: &'static str;

    /// Whether it acts on the application or its surroundings. Such an operation, like any that requires
    /// a connection, counts as a host call of the current test.
    const IS_EXTERNAL: bool = false;

    /// The live state that performs the operation, such as a connection pool.
    type Driver: Sync + ?Sized;
    type Output: OperationOutput;

    /// Requests every grant and secret that `perform_io` needs. It also runs in a replay, so it has no effect.
    fn authorize_io(&self, driver: &Self::Driver, authorizer: &mut Authorizer<'_>) -> Result<(), HostCallError>;

    /// Performs the effect. The future can be dropped at any point, which is how a case times out.
    fn perform_io(
        self,
        driver: &Self::Driver,
        permit: &OperationPermit<'_>,
    ) -> impl Future<Output = Result<Self::Output, OperationError>> + Send;
}
