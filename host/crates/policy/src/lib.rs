//! Decides whether a lane grants an access. Enforcement and the audit use the same evaluator, [`Grants`].
//!
//! Each capability has one file under `capabilities/`, with its access type, its decision, its rules, its audit
//! entries and the validation of its key.

mod address;
mod allowlist;
mod capabilities;
mod capability_policy;
mod decision;
mod endpoint;
mod grants;
mod http_grant;
mod lane_entry;
#[cfg(test)]
mod tests;

pub use address::{AddressScope, LOOPBACK_ADDRESSES, is_localhost_name, is_public_address};
pub use allowlist::{AllowMatch, Allowlist};
pub use capabilities::*;
pub use decision::{AccessResult, ConnectionOptions, Denial, Permit};
pub use endpoint::{Endpoint, SurfaceUrls, collect_declared_urls};
pub use grants::{AccessRequest, Grants};
pub use http_grant::HttpGrant;
pub use lane_entry::{Comparison, LaneEntry};
