//! The foundation of every capability.
//!
//! A [`Capability`] takes part in the lifecycle of a run and of each case. It performs I/O for a
//! scenario only as an [`Operation`], through [`CaseContext::execute_operation`].

mod application_error;
mod authorizer;
mod case;
mod case_context;
mod clock;
mod deferred;
mod error_codes;
mod exchange;
mod files;
mod lifecycle;
mod memory;
mod operation;
mod operation_log;
mod output;
mod permit;
mod pipeline;
mod polls;
mod prerequisite;
mod random;
mod recorder;
mod run_context;
mod secrets;
mod truncation;

pub use application_error::{ApplicationError, ApplicationErrorKind};
pub use async_trait::async_trait;
pub use authorizer::Authorizer;
pub use case::Case;
pub use case_context::{CaseContext, FileAccess, MAX_TEST_TEXT_BYTES, MAX_TESTS};
pub use clock::{Clock, SystemClock};
pub use deferred::{DeferredFailure, DeferredFailures, DeferredId, Tracked};
pub use exchange::FormatExchange;
pub use files::{FindOutputFile, ReadFixture, ReadOutputFile, WriteOutputFile};
pub use lifecycle::{Capability, CaseCapabilities, CaseCapability};
pub use memory::MemoryReservation;
pub use operation::Operation;
pub use operation_log::{OperationLog, RecordedOperation};
pub use output::{OperationError, OperationOutput, base64_bytes};
pub use permit::OperationPermit;
pub use polls::{DiscardAction, Poll};
pub use prerequisite::{PrerequisiteCheck, iterate_required_lanes, iterate_required_variants};
pub use random::{RandomSource, SystemRandom};
pub use recorder::{CaseCounts, PollAttemptStatus, Recorder};
pub use run_context::RunContext;
pub use secrets::{MissingSecretError, Secrets};
