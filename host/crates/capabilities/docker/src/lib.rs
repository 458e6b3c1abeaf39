//! The `docker` interface: containers for scenarios, and containers' logs for the gate.
//!
//! Each layer uses only those below it:
//!
//! | Modules | Responsibility |
//! |---|---|
//! | `capability`, `bindings`, `command_scenario`, `doctor` | Entry points for the runner and the guest |
//! | `operations`, `admission` | Serializable requests, their authorization and their validation |
//! | `driver` | The containers of one attempt, their limits and their teardown |
//! | `container`, `network`, `mounts` | One container, and the request that creates it |
//! | `case_resources`, `output_volume` | The engine objects of one attempt |
//! | `run_resources`, `images`, `log_follower` | The state that a run's cases share |
//! | `reaper`, `installation` | Removal of the objects of a run that was killed |

mod admission;
mod bindings;
mod capability;
mod case_resources;
mod command_scenario;
mod container;
mod container_path;
mod doctor;
mod driver;
mod error_codes;
mod images;
mod installation;
mod log_follower;
mod mounts;
mod network;
mod operations;
mod outcome;
mod output_buffer;
mod output_volume;
mod reaper;
mod run_resources;
mod spec;
mod variant;

pub use capability::DockerCapability;
pub use command_scenario::run_command_scenario;
pub use installation::{RemovedCounts, remove_orphans};
pub use reaper::run_helper_process;
pub use variant::{MountError, find_mount_error};
