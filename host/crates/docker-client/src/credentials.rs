//! Reads the credentials for an image registry that `docker login` stored.

use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bollard::auth::DockerCredentials;
use serde_json::Value;
use tapgate_config::{ImageRef, text};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::error::{EngineError, EngineErrorKind};
use crate::user_config::read_user_config;

const DOCKER_HUB_SERVER: &str = "https://index.docker.io/v1/";
/// The credential helper protocol specifies this output for a server without an entry.
const NO_CREDENTIALS_MESSAGE: &str = "credentials not found in native keychain";
const HELPER_TIMEOUT: Duration = Duration::from_secs(60);

/// Returns the credentials for pulling `image`. Every error has the kind `Failed`.
pub async fn find_credentials(image: &ImageRef) -> Result<Option<DockerCredentials>, EngineError> {
    let server = if image.is_on_docker_hub() { DOCKER_HUB_SERVER } else { &image.registry };
    let credentials = find_server_credentials(server)
        .await
        .map_err(|error| EngineErrorKind::Failed.with_message(error).with_action(format_args!("pull {image}")))?;
    Ok(credentials.map(|credentials| DockerCredentials { serveraddress: Some(server.into()), ..credentials }))
}

async fn find_server_credentials(server: &str) -> Result<Option<DockerCredentials>, EngineError> {
    let config = read_user_config()?;
    let helper_name = config["credHelpers"][server].as_str().or(config["credsStore"].as_str());
    match helper_name.filter(|name| !name.is_empty()) {
        Some(name) => run_helper(&format!("docker-credential-{name}"), server).await,
        None => Ok(find_inline_credentials(&config, server)),
    }
}

fn find_inline_credentials(config: &Value, server: &str) -> Option<DockerCredentials> {
    let extract_host = |url: &str| url.rsplit("://").next()?.split('/').next().map(String::from);
    let (_, entry) = config["auths"].as_object()?.iter().find(|(url, _)| extract_host(url) == extract_host(server))?;
    let get_field = |name: &str| entry[name].as_str().map(String::from);
    let decoded = get_field("auth").and_then(|auth| String::from_utf8(BASE64_STANDARD.decode(auth).ok()?).ok());
    let pair = decoded.as_ref().and_then(|pair| pair.split_once(':'));
    Some(DockerCredentials {
        username: pair.map(|(username, _)| username.into()).or_else(|| get_field("username")),
        password: pair.map(|(_, password)| password.into()).or_else(|| get_field("password")),
        identitytoken: get_field("identitytoken"),
        registrytoken: get_field("registrytoken"),
        ..Default::default()
    })
}

async fn run_helper(program: &str, server: &str) -> Result<Option<DockerCredentials>, EngineError> {
    let create_error = |message: String| EngineErrorKind::Failed.with_message(message);
    let execution = async {
        let mut command = Command::new(program);
        command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut helper = command.spawn()?;
        // A helper may respond without reading its input, so a write error is not a failure.
        let _ = helper.stdin.take().expect("stdin is piped").write_all(server.as_bytes()).await;
        helper.wait_with_output().await
    };
    let output = tokio::time::timeout(HELPER_TIMEOUT, execution)
        .await
        .map_err(|_| create_error(format!("{program} timed out after {HELPER_TIMEOUT:?}")))?
        .map_err(|error| create_error(format!("cannot run {program}: {error}")))?;
    if !output.status.success() {
        let stdout = text::decode_lossy(&output.stdout);
        if stdout.trim() == NO_CREDENTIALS_MESSAGE {
            return Ok(None);
        }
        // The protocol puts an error message on standard output. JSON there may contain the credentials.
        let stdout = if stdout.contains('{') { "" } else { stdout.trim() };
        let details = [stdout, text::decode_lossy(&output.stderr).trim()].join(" ");
        return Err(create_error(format!("{program} failed ({}): {}", output.status, details.trim())));
    }
    let response = serde_json::from_slice::<Value>(&output.stdout)
        .map_err(|_| create_error(format!("{program} failed: its output is not JSON")))?;
    let [username, secret] = ["Username", "Secret"].map(|name| response[name].as_str().map(String::from));
    Ok(Some(match username.as_deref() {
        Some("<token>") => DockerCredentials { identitytoken: secret, ..Default::default() },
        _ => DockerCredentials { username, password: secret, ..Default::default() },
    }))
}
