//! A client for the Docker Engine API. It knows no WIT interface and no case.
//!
//! [`Engine`] is a connection on which every call has a timeout or a liveness check, and [`EngineContainer`]
//! has the calls on one container. [`Relay`] and [`VolumeMeter`] drive the programs of the helper image.

mod archive;
mod attachment;
mod container;
mod credentials;
mod endpoint;
mod engine;
mod error;
mod error_codes;
mod exec;
mod hardening;
mod helper_image;
mod images;
mod log;
mod objects;
mod relay;
mod user_config;
mod volume_meter;

pub use archive::{ArchiveEntry, Download, EntryKind, FileOwner, Upload};
pub use attachment::{Attachment, OutputChunk, OutputStream, write_stdin_during};
pub use bollard::models;
pub use container::EngineContainer;
pub use credentials::find_credentials;
pub use endpoint::Endpoint;
pub use engine::Engine;
pub use error::{EngineError, EngineErrorKind};
pub use exec::ExecResult;
pub use hardening::{DEFAULT_CAPABILITIES, ResourceLimits, create_hardened_config};
pub use helper_image::{
    POD_HOSTNAME, build_relay_request, build_volume_meter_request, load_helper_image, verify_helper_platform,
};
pub use images::PullProgress;
pub use log::{LogFragment, LogReader, LogStart};
pub use objects::{ContainerIdentity, Labels};
pub use relay::{Relay, RelayConnection};
pub use volume_meter::VolumeMeter;
