//! Every effect that a scenario can request through the `docker` interface.

mod calls;
mod lifecycle;

pub use calls::{
    ContainerCall, ContainerOperation, CopyOut, ExecuteCommand, ForwardPort, ReadFile, ReadLogs, WaitForExit,
    WaitForLog, WriteFile,
};
pub use lifecycle::{ControlAction, ControlContainer, CreateVolume, FindOutputEntry, RunContainer, StartContainer};
