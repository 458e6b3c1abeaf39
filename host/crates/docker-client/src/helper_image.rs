//! The image of the relay and the volume meter. It is embedded in this binary, so it needs no registry.

use bollard::models::{ContainerCreateBody, HostConfig};
use bollard::query_parameters::ImportImageOptions;
use futures_util::TryStreamExt;
use serde_json::json;
use tapgate_config::text;

use crate::archive::Upload;
use crate::engine::Engine;
use crate::error::{EngineError, EngineErrorKind};
use crate::hardening::{ResourceLimits, create_hardened_config};
use crate::objects::Labels;

/// The host name of every container in a pod.
pub const POD_HOSTNAME: &str = "pod";

const RELAY_PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/relay"));
const DISK_USAGE_PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/disk_usage"));
const ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
const HELPER_LIMITS: ResourceLimits = ResourceLimits { memory_bytes: 64 << 20, cpu_count: 1.0, process_count: 64 };

/// Fails with `EngineMissing` if `engine` cannot run the helper image.
pub fn verify_helper_platform(engine: &Engine) -> Result<(), EngineError> {
    let required_platform = format!("linux/{ARCHITECTURE}");
    let message = if RELAY_PROGRAM.is_empty() {
        "containers need a tapgate that was built for Linux, on x86_64 or aarch64".into()
    } else if engine.platform() != required_platform {
        format!("the engine runs {} containers, and this tapgate needs {required_platform}", engine.platform())
    } else {
        return Ok(());
    };
    Err(EngineErrorKind::EngineMissing.with_message(message))
}

/// Returns the image's name. The archive is deterministic, so two runs can load it concurrently.
pub async fn load_helper_image(engine: &Engine) -> Result<String, EngineError> {
    let name =
        format!("tapgate-relay:{}", &text::compute_sha256_hex([RELAY_PROGRAM, DISK_USAGE_PROGRAM].concat())[..12]);
    if engine.inspect_image(&name).await?.is_some() {
        return Ok(name);
    }
    let layer = build_archive(&[("relay", RELAY_PROGRAM), ("tapgate-disk-usage", DISK_USAGE_PROGRAM)])?;
    let config = json!({
        "os": "linux",
        "architecture": ARCHITECTURE,
        "config": { "Entrypoint": ["/relay"] },
        "rootfs": { "type": "layers", "diff_ids": [format!("sha256:{}", text::compute_sha256_hex(&layer))] },
    });
    let manifest = json!([{ "Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"] }]);
    let image = build_archive(&[
        ("layer.tar", &layer),
        ("config.json", config.to_string().as_bytes()),
        ("manifest.json", manifest.to_string().as_bytes()),
    ])?;
    let updates = engine.api.import_image(ImportImageOptions::default(), bollard::body_full(image.into()), None);
    engine.send_request("load the relay's image", updates.try_collect::<Vec<_>>()).await?;
    Ok(name)
}

/// The relay joins the network namespace of `peer_id`, or else owns a new one that has only a loopback interface.
pub fn build_relay_request(image: String, labels: Labels, peer_id: Option<&str>) -> ContainerCreateBody {
    let network_mode = peer_id.map_or("none".into(), |id| format!("container:{id}"));
    let host_config = create_hardened_config(network_mode, &HELPER_LIMITS, &["NET_BIND_SERVICE"]);
    ContainerCreateBody {
        image: Some(image),
        labels: Some(labels),
        hostname: peer_id.is_none().then(|| POD_HOSTNAME.into()),
        // The engine then skips its network setup, which dominates a container's startup time.
        network_disabled: Some(peer_id.is_none()),
        open_stdin: Some(true),
        stdin_once: Some(true),
        host_config: Some(HostConfig { readonly_rootfs: Some(true), ..host_config }),
        ..Default::default()
    }
}

/// The volume meter mounts the volumes of `container_id` read-only, and has no network.
pub fn build_volume_meter_request(image: String, labels: Labels, container_id: &str) -> ContainerCreateBody {
    let host_config = create_hardened_config("none".into(), &HELPER_LIMITS, &["DAC_OVERRIDE"]);
    let volumes_from = Some(vec![format!("{container_id}:ro")]);
    ContainerCreateBody {
        entrypoint: Some(vec!["/tapgate-disk-usage".into()]),
        host_config: Some(HostConfig { readonly_rootfs: Some(true), volumes_from, ..host_config }),
        ..build_relay_request(image, labels, None)
    }
}

fn build_archive(files: &[(&str, &[u8])]) -> Result<Vec<u8>, EngineError> {
    let mut archive = Upload::new(0);
    files.iter().try_for_each(|(path, contents)| archive.add_file(path, 0o755, contents))?;
    archive.into_bytes()
}
