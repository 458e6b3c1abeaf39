//! The ownership of engine objects, and the removal of those whose run has ended.
//!
//! Every container, volume and network has a label for this installation and one for its run. A run is
//! alive while it holds the lock on its liveness file. An object's name and age are never considered.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;

use futures_util::future::join_all;
use tapgate_config::{directories, text};
use tapgate_diagnostics::Diagnostic;
use tapgate_docker_client::{Engine, EngineError, Labels};
use tempfile::NamedTempFile;

use crate::error_codes;

const INSTALLATION_LABEL: &str = "tapgate.installation";
pub const RUN_LABEL: &str = "tapgate.run";
const LIVENESS_EXTENSION: &str = "live";
/// The path of a Unix socket is limited to about 100 bytes.
const MAX_SOCKET_BASE_BYTES: usize = 60;

/// The tapgate state directory of one user on one machine.
pub struct Installation {
    directory: PathBuf,
    id: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RemovedCounts {
    pub containers: usize,
    pub volumes: usize,
    pub networks: usize,
}

/// Removes the objects of this installation's ended runs from the engine that the environment selects.
pub async fn remove_orphans() -> Result<RemovedCounts, Diagnostic> {
    let installation = Installation::from_state_directory()?;
    Ok(installation.remove_orphans(&Engine::from_environment().await?).await?)
}

impl Installation {
    pub fn from_state_directory() -> Result<Self, Diagnostic> {
        let directory = directories::create_state_directory("containers")
            .map_err(|error| Diagnostic::new(error_codes::STATE_UNUSABLE, error))?;
        let path = directory.join("installation");
        let read_or_create_id = || match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let mut file = NamedTempFile::new_in(&directory)?;
                file.write_all(text::generate_random_hex::<8>().as_bytes())?;
                // If two runs race to create the file, one succeeds and both read its id.
                let _ = file.persist_noclobber(&path);
                fs::read_to_string(&path)
            }
            result => result,
        };
        let id = read_or_create_id().map_err(|error| {
            Diagnostic::new(error_codes::STATE_UNUSABLE, format_args!("cannot use {}: {error}", path.display()))
        })?;
        Ok(Self { directory, id })
    }

    pub fn create_labels(&self, run_id: &str) -> Labels {
        [(INSTALLATION_LABEL.into(), self.id.clone()), (RUN_LABEL.into(), run_id.into())].into()
    }

    /// The run is alive while the returned file is open. The file is locked before it gets its name.
    pub fn register_run(&self, run_id: &str, engine: &Engine) -> io::Result<File> {
        let mut file = NamedTempFile::new_in(&self.directory)?;
        file.as_file().lock()?;
        file.write_all(engine.endpoint().host.as_bytes())?;
        Ok(file.persist(self.get_liveness_path(run_id))?)
    }

    /// Records that the run has no object left on its engine.
    pub fn unregister_run(&self, run_id: &str) {
        // If the liveness file remains, a later run queries the engine once more.
        let _ = fs::remove_dir_all(get_socket_directory(run_id));
        let _ = fs::remove_file(self.get_liveness_path(run_id));
    }

    /// Returns the ids of the runs on `engine_host` that ended without cleaning up.
    pub fn list_abandoned_runs(&self, engine_host: &str) -> Vec<String> {
        let entries = fs::read_dir(&self.directory).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == LIVENESS_EXTENSION))
            .filter(|path| fs::read(path).is_ok_and(|host| host == engine_host.as_bytes()))
            .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()))
            .filter(|run_id| !self.is_run_alive(run_id))
            .collect()
    }

    pub async fn remove_orphans(&self, engine: &Engine) -> Result<RemovedCounts, EngineError> {
        let abandoned_runs = self.list_abandoned_runs(&engine.endpoint().host);
        let counts = self.remove_objects(engine, |run_id| !self.is_run_alive(run_id)).await?;
        abandoned_runs.iter().for_each(|run_id| self.unregister_run(run_id));
        Ok(counts)
    }

    /// Removes the objects of each run whose id satisfies `has_ended`.
    pub async fn remove_objects(
        &self,
        engine: &Engine,
        has_ended: impl Fn(&str) -> bool,
    ) -> Result<RemovedCounts, EngineError> {
        let filter = format!("{INSTALLATION_LABEL}={}", self.id);
        let is_orphan = |labels: &Labels| labels.get(RUN_LABEL).is_some_and(|run_id| has_ended(run_id));

        let mut containers = engine.list_containers(Some(&filter)).await?;
        containers.retain(|container| is_orphan(&container.labels));
        let mut results = join_all(containers.iter().map(|container| engine.remove_container(&container.id))).await;

        let mut networks = engine.list_networks(&filter).await?;
        networks.retain(|(_, labels)| is_orphan(labels));
        results.extend(join_all(networks.iter().map(|(id, _)| engine.remove_network(id))).await);

        let mut volumes = engine.list_volumes(&filter).await?;
        volumes.retain(|(_, labels)| is_orphan(labels));
        results.extend(join_all(volumes.iter().map(|(name, _)| engine.remove_volume(name))).await);

        results.into_iter().collect::<Result<(), _>>()?;
        Ok(RemovedCounts { containers: containers.len(), volumes: volumes.len(), networks: networks.len() })
    }

    /// Returns true if the state cannot be determined.
    fn is_run_alive(&self, run_id: &str) -> bool {
        match File::open(self.get_liveness_path(run_id)) {
            Ok(file) => file.try_lock_shared().is_err(),
            Err(error) => error.kind() != ErrorKind::NotFound,
        }
    }

    fn get_liveness_path(&self, run_id: &str) -> PathBuf {
        self.directory.join(format!("{run_id}.{LIVENESS_EXTENSION}"))
    }
}

/// Returns the directory of the sockets that forward to a run's containers.
pub fn get_socket_directory(run_id: &str) -> PathBuf {
    let base =
        Some(std::env::temp_dir()).filter(|base| base.is_absolute() && base.as_os_str().len() <= MAX_SOCKET_BASE_BYTES);
    base.unwrap_or("/tmp".into()).join(format!("tapgate-{run_id}"))
}

impl Display for RemovedCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [(self.containers, "container"), (self.volumes, "volume"), (self.networks, "network")];
        let parts = counts.map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        formatter.write_str(&parts.join(", "))
    }
}
