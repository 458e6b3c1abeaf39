//! Chromium's flags and preferences. They disable all traffic except that of pages through the proxy.

use std::io;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::{self, PemObject};
use serde_json::{Value, json};
use tapgate_config::Suite;
use tapgate_config::text::decode_lossy;
use tapgate_policy::SurfaceUrls;

/// Without this, Chromium sends loopback and link-local requests past any proxy.
pub const PROXY_BYPASS_LIST: &str = "<-loopback>";

const STATIC_FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    "--no-startup-window",
    "--no-first-run",
    "--disable-gpu",
    "--mute-audio",
    "--hide-scrollbars",
    "--lang=en-US",
    "--password-store=basic",
    "--use-mock-keychain",
    "--deny-permission-prompts",
    // An error page would otherwise repeat its request after a second.
    "--disable-auto-reload",
    // These disable Chromium's background traffic.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-sync",
    // UDP would bypass the proxy. Chrome and its headless shell use different names for the WebRTC flag.
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // Traffic outside a case's context goes to a proxy whose name does not resolve.
    "--proxy-server=socks5://nowhere.invalid",
    // These disable the throttling of background tabs.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--allow-pre-commit-input",
];

const DISABLED_FEATURES: &[&str] = &[
    // These cause background traffic.
    "AimServerEligibilityEnabled",
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    "WebRtcHideLocalIpsWithMdns",
    // These would try a different origin from the requested one.
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsFirstModeIncognito",
    "HttpsUpgrades",
    // These show a document without load events, or one that ignores early input.
    "BackForwardCache",
    "PaintHolding",
    // These start a process in every context for the address bar, which headless mode does not show.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
];

#[derive(Debug, thiserror::Error)]
pub enum CertificateError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("cannot read {}: {cause}", path.display())]
    InvalidPem { path: PathBuf, cause: pem::Error },
}

/// `proxy_host` becomes the only host that resolves. The resolver rules apply to IP addresses too.
pub fn build_flags(proxy_host: &str, surfaces: &SurfaceUrls) -> Vec<String> {
    // By default Chromium blocks some ports that an application can use, such as 6000 and 10080.
    let ports: Vec<String> = surfaces.values().filter_map(|url| Some(url.port()?.to_string())).collect();
    let dynamic_flags = [
        format!("--proxy-bypass-list={PROXY_BYPASS_LIST}"),
        format!("--host-resolver-rules=MAP {proxy_host} 127.0.0.1, MAP * ~NOTFOUND"),
        format!("--disable-features={}", DISABLED_FEATURES.join(",")),
        format!("--explicitly-allowed-ports={}", ports.join(",")),
    ];
    STATIC_FLAGS.iter().map(ToString::to_string).chain(dynamic_flags).collect()
}

/// Returns the profile's `Preferences` file, which every context inherits.
pub fn build_preferences(suite: &Suite) -> Result<Value, CertificateError> {
    const NETWORK_PREDICTION_DISABLED: u8 = 2;
    Ok(json!({
        "net": { "network_prediction_options": NETWORK_PREDICTION_DISABLED },
        "alternate_error_pages": { "enabled": false },
        "safebrowsing": { "enabled": false },
        "credentials_enable_service": false,
        "profile": { "password_manager_leak_detection": false },
        // Chromium would open these schemes in an external program without a prompt.
        "policy": { "url_blocklist": ["mailto:*", "news:*", "snews:*"] },
        "certificates": { "ca_certificates": load_ca_certificates(suite)? },
    }))
}

/// Returns the `ca` certificates of the surfaces that any lane may browse, as base64 DER.
fn load_ca_certificates(suite: &Suite) -> Result<Vec<String>, CertificateError> {
    let registry = &suite.registry;
    let surface_names = registry.lanes.values().flat_map(|lane| &lane.browser);
    let mut certificates = Vec::new();
    for path in surface_names.filter_map(|name| registry.surfaces.get(name)?.ca.as_ref()) {
        let contents = std::fs::read(suite.resolve_path(path))
            .map_err(|cause| CertificateError::Unreadable { path: path.clone(), cause })?;
        for certificate in CertificateDer::pem_slice_iter(decode_lossy(&contents).as_bytes()) {
            let certificate =
                certificate.map_err(|cause| CertificateError::InvalidPem { path: path.clone(), cause })?;
            certificates.push(BASE64_STANDARD.encode(certificate));
        }
    }
    Ok(certificates)
}
