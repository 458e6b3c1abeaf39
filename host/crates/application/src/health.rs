//! Resolves the URLs of the surfaces, and checks their health.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use humantime::format_duration;
use tapgate_capability::RunContext;
use tapgate_config::{Surface, text};
use tapgate_http_client::Transport;
use tapgate_logs::Gate;
use tapgate_net::connect_to_surface;
use tapgate_policy::SurfaceUrls;
use tapgate_process::{JobError, Launcher, ProcessRole};
use tokio::time::{Instant, sleep};
use url::Url;

const MIN_POLL_INTERVAL: Duration = Duration::from_millis(2);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Without a notice, a wrong port would be reported only at the end of `start_timeout`.
const NOTICE_DELAY: Duration = Duration::from_secs(10);
/// A wrong path is reported sooner, but not immediately, because some servers answer 404 while they start.
const WRONG_PATH_NOTICE_DELAY: Duration = Duration::from_secs(1);
const WRONG_PATH_HELP: &str =
    "the application is up, but does not serve this path; check the surface's `health` and `url`";

type BoxError = Box<dyn Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("the surface `{surface}` is not healthy: {cause}")]
pub struct UnhealthySurface {
    surface: String,
    cause: HealthCheckError,
}

impl UnhealthySurface {
    /// Returns whether the application responded, with a status that indicates a wrong request.
    pub fn is_wrong_path(&self) -> bool {
        matches!(self.cause, HealthCheckError::WrongPath { .. })
    }
}

#[derive(Debug, thiserror::Error)]
enum HealthCheckError {
    #[error("no answer within {} (`health_timeout`)", format_duration(*.0))]
    Timeout(Duration),
    #[error("{address}: {cause}")]
    Connect { address: String, cause: io::Error },
    #[error("{url}: {cause}")]
    InvalidHealthUrl { url: String, cause: url::ParseError },
    #[error("GET {url}: {cause}")]
    Request { url: Box<Url>, cause: tapgate_http_client::ProbeError },
    #[error("GET {url} answered {status}")]
    Status { url: Box<Url>, status: u16 },
    #[error("GET {url} answered {status}\n{WRONG_PATH_HELP}")]
    WrongPath { url: Box<Url>, status: u16 },
    #[error("cannot run `{key}`: {cause}")]
    CommandSpawn { key: &'static str, cause: io::Error },
    #[error("its `{key}` {cause}")]
    CommandFailed { key: &'static str, cause: JobError },
    #[error("its `url_command` printed nothing")]
    MissingAddress,
    #[error("its `url_command` printed neither a URL nor host:port: {0}")]
    InvalidAddress(BoxError),
}

pub struct HealthChecker {
    pub run: Arc<RunContext>,
    pub transport: Arc<Transport>,
    pub launcher: Launcher,
    pub gate: Gate,
    /// The names of the surfaces that must be healthy.
    pub required_surfaces: Vec<String>,
}

impl HealthChecker {
    /// Checks each required surface once, and returns their URLs. One that is not in `known_urls` is resolved first.
    pub async fn check_surfaces(&self, known_urls: &SurfaceUrls) -> Result<SurfaceUrls, UnhealthySurface> {
        let check_surface = async |name: &String| {
            let result = self.run_with_timeout(async {
                let url = self.resolve_url(name, known_urls).await?;
                self.probe_surface(name, &url).await.map(|()| (name.clone(), url))
            });
            result.await.map_err(|cause| UnhealthySurface { surface: name.clone(), cause })
        };
        let checks: Vec<_> = self.required_surfaces.iter().map(check_surface).collect();
        Ok(try_join_all(checks).await?.into_iter().collect())
    }

    /// Polls until all required surfaces are healthy at the same time, or `timeout` has expired.
    pub async fn wait_until_healthy(
        &self,
        known_urls: &SurfaceUrls,
        timeout: Duration,
    ) -> Result<SurfaceUrls, UnhealthySurface> {
        let start_time = Instant::now();
        let mut has_reported_wrong_path = false;
        let mut has_reported_other_error = false;
        loop {
            match self.check_surfaces(known_urls).await {
                Err(error) if start_time.elapsed() < timeout => {
                    let (delay, has_reported) = match error.is_wrong_path() {
                        true => (WRONG_PATH_NOTICE_DELAY, &mut has_reported_wrong_path),
                        false => (NOTICE_DELAY, &mut has_reported_other_error),
                    };
                    if start_time.elapsed() > delay && !std::mem::replace(has_reported, true) {
                        self.run.events.emit_notice(format_args!("still waiting: {error}"));
                    }
                    // The interval grows, so that a fast start is detected promptly and a slow one gets few requests.
                    sleep((start_time.elapsed() / 10).clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL)).await;
                }
                result => return result,
            }
        }
    }

    /// Returns the URLs of all surfaces. One that cannot be resolved is omitted, since no case may need it.
    pub async fn resolve_all_urls(&self, known_urls: &SurfaceUrls) -> SurfaceUrls {
        let mut urls = SurfaceUrls::new();
        for name in self.run.suite.registry.surfaces.keys() {
            match self.run_with_timeout(self.resolve_url(name, known_urls)).await {
                Ok(url) => drop(urls.insert(name.clone(), url)),
                Err(error) => self.run.events.emit_notice(format_args!("the surface `{name}` has no URL: {error}")),
            }
        }
        urls
    }

    /// Sends each health request only so that its marker is logged. The responses are ignored.
    pub async fn send_markers(&self, urls: &SurfaceUrls) {
        let requests = self.required_surfaces.iter().filter_map(|name| {
            let path = self.get_surface(name).health.as_ref()?;
            Some(self.run_with_timeout(self.send_health_request(name, urls.get(name)?, path)))
        });
        join_all(requests.collect::<Vec<_>>()).await;
    }

    async fn resolve_url(&self, name: &str, known_urls: &SurfaceUrls) -> Result<Url, HealthCheckError> {
        if let Some(url) = known_urls.get(name) {
            return Ok(url.clone());
        }
        let argv = self.get_surface(name).url_command.as_deref().unwrap_or_default();
        parse_address(&text::decode_lossy(&self.run_command("url_command", argv).await?))
    }

    async fn probe_surface(&self, name: &str, url: &Url) -> Result<(), HealthCheckError> {
        match self.get_surface(name) {
            Surface { health: Some(path), .. } => self.send_health_request(name, url, path).await,
            Surface { health_command: Some(argv), .. } => self.run_command("health_command", argv).await.map(drop),
            Surface { proxy, .. } => {
                let proxy_url = proxy.as_ref().and_then(|proxy| Url::parse(proxy).ok());
                let url = proxy_url.as_ref().unwrap_or(url);
                let host = url.host_str().unwrap_or_default();
                let address = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
                connect_to_surface(&self.run.suite, name, url)
                    .await
                    .map(drop)
                    .map_err(|cause| HealthCheckError::Connect { address, cause })
            }
        }
    }

    async fn send_health_request(&self, name: &str, base_url: &Url, path: &str) -> Result<(), HealthCheckError> {
        let url = format!("{}/{}", base_url.as_str().trim_end_matches('/'), path.trim_start_matches('/'));
        let url = Url::parse(&url).map_err(|cause| HealthCheckError::InvalidHealthUrl { url, cause })?;
        match self.transport.probe_status(name, &url, &self.gate.create_marker(name, url.path())).await {
            Ok(200..300) => Ok(()),
            Ok(status @ (300..=401 | 403..=405)) => Err(HealthCheckError::WrongPath { url: url.into(), status }),
            Ok(status) => Err(HealthCheckError::Status { url: url.into(), status }),
            Err(cause) => Err(HealthCheckError::Request { url: url.into(), cause }),
        }
    }

    /// `key` is the registry key that holds `argv`.
    async fn run_command(&self, key: &'static str, argv: &[String]) -> Result<Vec<u8>, HealthCheckError> {
        let job = self.launcher.spawn_job(argv, ProcessRole::Plain);
        let job = job.map_err(|cause| HealthCheckError::CommandSpawn { key, cause })?;
        job.wait_for_output(&self.run.redactor).await.map_err(|cause| HealthCheckError::CommandFailed { key, cause })
    }

    async fn run_with_timeout<T>(
        &self,
        probe: impl Future<Output = Result<T, HealthCheckError>>,
    ) -> Result<T, HealthCheckError> {
        let timeout = self.run.suite.registry.app.health_timeout.0;
        tokio::time::timeout(timeout, probe).await.unwrap_or(Err(HealthCheckError::Timeout(timeout)))
    }

    fn get_surface(&self, name: &str) -> &Surface {
        &self.run.suite.registry.surfaces[name]
    }
}

/// Parses the first line of a `url_command`'s output: a URL, or `host:port` as `docker compose port` prints it.
fn parse_address(output: &str) -> Result<Url, HealthCheckError> {
    let line = output.lines().map(str::trim).find(|line| !line.is_empty()).ok_or(HealthCheckError::MissingAddress)?;
    let has_port = line.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let url_text = if has_port && !line.contains("://") { format!("http://{line}") } else { line.into() };
    let mut url =
        tapgate_config::parse_base_url(&url_text).map_err(|cause| HealthCheckError::InvalidAddress(cause.into()))?;
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        url.set_host(Some("127.0.0.1")).map_err(|cause| HealthCheckError::InvalidAddress(cause.into()))?;
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_parsed_as_tools_print_them() {
        let parse_to_string = |output| parse_address(output).map(String::from);
        assert_eq!(parse_to_string("0.0.0.0:49153\n[::]:49153\n").unwrap(), "http://127.0.0.1:49153/");
        assert_eq!(parse_to_string("\r\n localhost:81\r\n").unwrap(), "http://localhost:81/");
        assert_eq!(parse_to_string("https://shop.test:8443/v1").unwrap(), "https://shop.test:8443/v1");
        for invalid_output in ["", "8080", ":0", "pending", "no such service: web"] {
            assert!(parse_to_string(invalid_output).is_err(), "{invalid_output}");
        }
    }
}
