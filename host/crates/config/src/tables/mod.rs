//! The tables of a registry. The doc comments of their fields are the descriptions in the JSON schema.

mod aliases;
mod application;
mod containers;
mod environment;
mod gate;
mod lane;
mod registry;
mod scenario;
mod secret;
mod services;

pub use aliases::{Argv, Params};
pub use application::{App, Surface};
pub use containers::{DockerGrant, DockerLimits, Mount, MountMode, Network, Variant};
pub use environment::EnvironmentValue;
pub use gate::{AllowEntry, Compose, Gate, GateLevel};
pub use lane::*;
pub use registry::Registry;
pub use scenario::ScenarioConfig;
pub use secret::{Secret, SecretLocation};
pub use services::{Browser, Inbox, Judge, JudgeBackend};
