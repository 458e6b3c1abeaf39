//! Creating, listing and removing containers, networks and volumes.

use std::collections::HashMap;

use bollard::errors::Error;
use bollard::models::{ContainerCreateBody, NetworkCreateRequest, NetworkInspect};
use bollard::query_parameters::{
    CreateContainerOptions, EventsOptions, ListContainersOptions, ListNetworksOptions, ListVolumesOptions,
    RemoveContainerOptions, RemoveVolumeOptions,
};
use futures_util::{Stream, StreamExt};
use jiff::Timestamp;

use crate::engine::Engine;
use crate::error::{EngineError, ignore_not_found};

pub type Labels = HashMap<String, String>;

pub struct ContainerIdentity {
    pub id: String,
    pub name: String,
    pub labels: Labels,
}

impl Engine {
    /// Returns the engine's warnings, for example about a limit that it cannot enforce.
    pub async fn create_container(&self, name: String, body: ContainerCreateBody) -> Result<Vec<String>, EngineError> {
        let options = CreateContainerOptions { name: Some(name), ..Default::default() };
        Ok(self.send_request("create the container", self.api.create_container(Some(options), body)).await?.warnings)
    }

    pub async fn create_network(&self, request: NetworkCreateRequest) -> Result<(), EngineError> {
        let add_remedy = |mut error| {
            // The engine identifies exhausted address pools only in the text of its response.
            if let Error::DockerResponseServerError { message, .. } = &mut error
                && message.contains("address pool")
            {
                let remedy = "the engine has no subnet left; `docker network prune` frees unused ones";
                *message = format!("{}\n{remedy}", message.trim_end());
            }
            error
        };
        let creation = async { self.api.create_network(request).await.map_err(add_remedy) };
        self.send_request("create a network", creation).await.map(drop)
    }

    pub async fn inspect_network(&self, name: &str) -> Result<NetworkInspect, EngineError> {
        self.send_request("inspect the network", self.api.inspect_network(name, None)).await
    }

    /// Includes stopped containers. `label_filter` has the form `key=value`.
    pub async fn list_containers(&self, label_filter: Option<&str>) -> Result<Vec<ContainerIdentity>, EngineError> {
        let options =
            ListContainersOptions { all: true, filters: label_filter.map(create_filters), ..Default::default() };
        let summaries = self.send_request("list containers", self.api.list_containers(Some(options))).await?;
        let identities = summaries.into_iter().filter_map(|summary| {
            // A name with a second slash belongs to a link.
            let mut names = summary.names.iter().flatten().filter_map(|name| name.strip_prefix('/'));
            let name = names.find(|name| !name.contains('/')).unwrap_or_default().to_owned();
            Some(ContainerIdentity { id: summary.id?, name, labels: summary.labels.unwrap_or_default() })
        });
        Ok(identities.collect())
    }

    /// Returns the id and the labels of each network that matches `label_filter`.
    pub async fn list_networks(&self, label_filter: &str) -> Result<Vec<(String, Labels)>, EngineError> {
        let options = ListNetworksOptions { filters: Some(create_filters(label_filter)) };
        let networks = self.send_request("list networks", self.api.list_networks(Some(options))).await?;
        Ok(networks.into_iter().filter_map(|network| network.id.zip(network.labels)).collect())
    }

    /// Returns the name and the labels of each volume that matches `label_filter`.
    pub async fn list_volumes(&self, label_filter: &str) -> Result<Vec<(String, Labels)>, EngineError> {
        let options = ListVolumesOptions { filters: Some(create_filters(label_filter)) };
        let response = self.send_request("list volumes", self.api.list_volumes(Some(options))).await?;
        Ok(response.volumes.into_iter().flatten().map(|volume| (volume.name, volume.labels)).collect())
    }

    /// Yields the container of each start event, beginning with past events at `start_time`.
    pub fn stream_container_starts(
        &self,
        start_time: Timestamp,
    ) -> impl Stream<Item = Result<ContainerIdentity, EngineError>> {
        let filters = [("type".into(), vec!["container".into()]), ("event".into(), vec!["start".into()])].into();
        let since = format!("{}.{:09}", start_time.as_second(), start_time.subsec_nanosecond());
        let options = EventsOptions { since: Some(since), until: None, filters: Some(filters) };
        self.api.events(Some(options)).map(|event| {
            let event = event.map_err(|error| EngineError::from_api_error("read the engine's start events", &error))?;
            let actor = event.actor.unwrap_or_default();
            let labels = actor.attributes.unwrap_or_default();
            let name = labels.get("name").cloned().unwrap_or_default();
            Ok(ContainerIdentity { id: actor.id.unwrap_or_default(), name, labels })
        })
    }

    /// Also kills the container and removes its anonymous volumes.
    pub async fn remove_container(&self, name: &str) -> Result<(), EngineError> {
        let options = RemoveContainerOptions { force: true, v: true, link: false };
        self.remove_object("container", name, self.api.remove_container(name, Some(options))).await
    }

    pub async fn remove_volume(&self, name: &str) -> Result<(), EngineError> {
        self.remove_object("volume", name, self.api.remove_volume(name, None::<RemoveVolumeOptions>)).await
    }

    pub async fn remove_network(&self, name: &str) -> Result<(), EngineError> {
        self.remove_object("network", name, self.api.remove_network(name)).await
    }

    /// Succeeds if the object does not exist.
    async fn remove_object(
        &self,
        kind: &str,
        name: &str,
        request: impl Future<Output = Result<(), Error>>,
    ) -> Result<(), EngineError> {
        ignore_not_found(self.send_request(format!("remove the {kind} {name}"), request).await).map(drop)
    }
}

fn create_filters(label_filter: &str) -> HashMap<String, Vec<String>> {
    [("label".into(), vec![label_filter.into()])].into()
}
