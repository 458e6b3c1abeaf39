//! Finds the containers that the gate's configuration selects, and reports the sources that have none.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::pin::pin;
use std::sync::Arc;

use futures_util::StreamExt;
use jiff::Timestamp;
use tapgate_config::Gate as GateConfig;
use tapgate_docker_client::{ContainerIdentity, Engine, EngineContainer, EngineError, EngineErrorKind};
use tapgate_logs::Gate;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::tail::{ContainerExitResult, LogTail, SourceError};
use crate::installation::RUN_LABEL;

const PROJECT_LABEL: &str = "com.docker.compose.project";
const SERVICE_LABEL: &str = "com.docker.compose.service";
const ONE_OFF_LABEL: &str = "com.docker.compose.oneoff";

pub struct LogFollower {
    window_closed: CancellationToken,
    task: JoinHandle<()>,
}

/// One log source of the gate. Any number of containers can belong to it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SourceName {
    Container(String),
    Service(String),
    Project(String),
}

struct ContainerWatcher {
    engine: Arc<Engine>,
    gate: Gate,
    config: GateConfig,
    /// According to the engine's clock.
    window_start: Timestamp,
    /// By container id.
    tails: HashMap<String, (SourceName, LogTail)>,
}

impl LogFollower {
    pub async fn start_following(engine: Arc<Engine>, gate: Gate, config: GateConfig) -> Result<Self, EngineError> {
        let window_start = engine.read_system_time().await?;
        let mut watcher = ContainerWatcher { engine, gate, config, window_start, tails: HashMap::new() };
        watcher.discover_containers().await?;
        let window_closed = CancellationToken::new();
        Ok(Self { task: tokio::spawn(watcher.watch_until_closed(window_closed.clone())), window_closed })
    }

    /// Reads the logs to their current ends.
    pub async fn drain_logs(self) {
        self.window_closed.cancel();
        // If the task has panicked, its unfinished feeds make the gate incomplete.
        let _ = self.task.await;
    }
}

impl ContainerWatcher {
    async fn watch_until_closed(mut self, window_closed: CancellationToken) {
        let event_error = window_closed.run_until_cancelled(self.watch_start_events()).await;
        if let Some(error) = event_error.or(self.discover_containers().await.err()) {
            self.gate.report_broken_source("the engine's containers", &error.message);
        }
        self.tails.values().for_each(|(_, tail)| tail.close_window());

        // A source is complete if at least one of its containers is still running or exited with 0.
        let mut results: BTreeMap<SourceName, ContainerExitResult> =
            list_named_sources(&self.config).map(|source| (source, Err(SourceError::NoContainer))).collect();
        for (source, tail) in self.tails.into_values() {
            if let Some(result) = tail.wait_for_result().await
                && results.get(&source).is_none_or(Result::is_err)
            {
                results.insert(source, result);
            }
        }
        if let Some(compose) = &self.config.compose
            && !results.keys().any(|source| matches!(source, SourceName::Service(_)))
        {
            results.insert(SourceName::Project(compose.project.clone()), Err(SourceError::NoContainer));
        }
        for (source, result) in results {
            if let Err(error) = result {
                self.gate.report_broken_source(&source.to_string(), &error.to_string());
            }
        }
    }

    /// Returns only if the event stream fails. It begins at the start of the window, so no event is missed.
    async fn watch_start_events(&mut self) -> EngineError {
        let engine = self.engine.clone();
        let mut events = pin!(engine.stream_container_starts(self.window_start));
        loop {
            let container = match events.next().await {
                Some(Ok(container)) => container,
                Some(Err(error)) => return error,
                None => return EngineErrorKind::Unreachable.with_message("the engine closed its event stream"),
            };
            if let Some(tail) = self.get_or_start_tail(container) {
                tail.notify_start();
            }
        }
    }

    async fn discover_containers(&mut self) -> Result<(), EngineError> {
        for container in self.engine.list_containers(None).await? {
            self.get_or_start_tail(container);
        }
        Ok(())
    }

    /// Returns `None` if `container` belongs to no source.
    fn get_or_start_tail(&mut self, container: ContainerIdentity) -> Option<&LogTail> {
        let source = match_source(&self.config, &container)?;
        let ContainerIdentity { id, name, .. } = container;
        let (_, tail) = self.tails.entry(id).or_insert_with_key(|id| {
            let feed_name = SourceName::Container(name.clone()).to_string();
            let feeds = std::array::from_fn(|_| self.gate.create_feed(&feed_name));
            let client = EngineContainer { engine: self.engine.clone(), id: id.clone(), display_name: name };
            (source, LogTail::spawn_reader(client, self.window_start, feeds))
        });
        Some(tail)
    }
}

impl fmt::Display for SourceName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Container(name) => write!(formatter, "container {name}"),
            Self::Service(name) => write!(formatter, "service {name}"),
            Self::Project(name) => write!(formatter, "the Compose project {name}"),
        }
    }
}

fn list_named_sources(config: &GateConfig) -> impl Iterator<Item = SourceName> {
    let services = config.compose.iter().flat_map(|compose| compose.services.iter().flatten());
    config.containers.iter().cloned().map(SourceName::Container).chain(services.cloned().map(SourceName::Service))
}

fn match_source(config: &GateConfig, ContainerIdentity { name, labels, .. }: &ContainerIdentity) -> Option<SourceName> {
    if config.containers.contains(name) {
        return Some(SourceName::Container(name.clone()));
    }
    let compose = config.compose.as_ref()?;
    let service = labels.get(SERVICE_LABEL)?;
    let is_selected = labels.get(PROJECT_LABEL)?.eq_ignore_ascii_case(&compose.project)
        && compose.services.as_ref().is_none_or(|services| services.contains(service))
        // Compose also sets the project and service labels on the images that it builds, but not this one.
        && labels.get(ONE_OFF_LABEL).is_some_and(|one_off| one_off == "False")
        // An image that was committed from a service has all three labels, and a scenario may run it.
        && !labels.contains_key(RUN_LABEL);
    is_selected.then(|| SourceName::Service(service.clone()))
}
