//! Resolves the engine's address in the same way as the `docker` command.

use std::fs;
use std::path::PathBuf;

use bollard::{API_DEFAULT_VERSION, Docker};
use tapgate_config::text;
use tapgate_diagnostics::format_error_chain;

use crate::error::{EngineError, EngineErrorKind};
use crate::user_config::{get_config_directory, read_json, read_user_config, read_variable};

const DEFAULT_HOST: &str = "unix:///var/run/docker.sock";
/// In effect no timeout. bollard's covers only the head of a response, so `Engine` applies its own.
const CLIENT_TIMEOUT_SECONDS: u64 = 24 * 3600;

#[derive(Debug, Clone)]
pub struct Endpoint {
    pub host: String,
    /// Contains `ca.pem`, `cert.pem` and `key.pem`.
    certificate_directory: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ConnectError {
    #[error("TLS is enabled, but the CA certificate {} does not exist", .0.display())]
    MissingCaCertificate(PathBuf),
    #[error("TLS is enabled, which requires a tcp:// host")]
    TlsWithoutTcp,
    #[error("only unix:// and tcp:// are supported; forward a remote socket with `ssh -L`")]
    UnsupportedScheme,
    #[error("the connection timed out")]
    Timeout,
    #[error("{}", format_error_chain(.0))]
    Api(#[from] bollard::errors::Error),
}

impl Endpoint {
    pub fn from_environment() -> Result<Self, EngineError> {
        if let Some(host) = read_variable("DOCKER_HOST") {
            return Ok(Self::from_host(if host.contains("://") { host } else { format!("tcp://{host}") }));
        }
        let context_name = match read_variable("DOCKER_CONTEXT") {
            None => read_user_config()?["currentContext"].as_str().map(String::from),
            name => name,
        };
        match context_name.filter(|name| !name.is_empty() && name != "default") {
            Some(name) => Self::from_context(&name),
            None => Ok(Self::from_host(DEFAULT_HOST.into())),
        }
    }

    /// Returns whether the engine shares this machine's file system.
    pub fn is_local(&self) -> bool {
        self.host.starts_with("unix://")
    }

    pub(crate) fn is_socket_missing(&self) -> bool {
        self.host.strip_prefix("unix://").is_some_and(|path| matches!(fs::exists(path), Ok(false)))
    }

    pub(crate) fn create_client(&self) -> Result<Docker, ConnectError> {
        let host = self.host.as_str();
        let scheme = host.split_once("://").map(|(scheme, _)| scheme);
        Ok(match (scheme, &self.certificate_directory) {
            (Some("unix"), None) => Docker::connect_with_unix(host, CLIENT_TIMEOUT_SECONDS, API_DEFAULT_VERSION)?,
            (Some("tcp" | "http"), None) => {
                Docker::connect_with_http(host, CLIENT_TIMEOUT_SECONDS, API_DEFAULT_VERSION)?
            }
            (Some("tcp" | "https"), Some(directory)) => {
                let [key, certificate, ca] = ["key.pem", "cert.pem", "ca.pem"].map(|name| directory.join(name));
                if !ca.exists() {
                    return Err(ConnectError::MissingCaCertificate(ca));
                }
                Docker::connect_with_ssl(host, &key, &certificate, &ca, CLIENT_TIMEOUT_SECONDS, API_DEFAULT_VERSION)?
            }
            (Some("unix" | "http"), Some(_)) => return Err(ConnectError::TlsWithoutTcp),
            _ => return Err(ConnectError::UnsupportedScheme),
        })
    }

    fn from_host(host: String) -> Self {
        let uses_tls = read_variable("DOCKER_TLS_VERIFY").or(read_variable("DOCKER_TLS")).is_some()
            || host.starts_with("https://");
        let certificate_directory =
            uses_tls.then(|| read_variable("DOCKER_CERT_PATH").map_or_else(get_config_directory, PathBuf::from));
        Self { host, certificate_directory }
    }

    fn from_context(name: &str) -> Result<Self, EngineError> {
        let contexts_directory = get_config_directory().join("contexts");
        let context_id = text::compute_sha256_hex(name);
        let metadata = read_json(&contexts_directory.join("meta").join(&context_id).join("meta.json"))?;
        let endpoint = &metadata["Endpoints"]["docker"];
        let Some(host) = endpoint["Host"].as_str() else {
            let message = format!("there is no Docker context `{name}`\n`docker context ls` lists the contexts");
            return Err(EngineErrorKind::Invalid.with_message(message));
        };
        if endpoint["SkipTLSVerify"] == true {
            let message = format!("the Docker context `{name}` sets `SkipTLSVerify`, which tapgate does not support");
            return Err(EngineErrorKind::Invalid.with_message(message));
        }
        let certificate_directory =
            Some(contexts_directory.join("tls").join(context_id).join("docker")).filter(|directory| directory.exists());
        Ok(Self { host: host.into(), certificate_directory })
    }
}
