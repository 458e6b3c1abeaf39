//! The trust anchors and the client certificate of a TLS connection.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use rustls::ClientConfig;
use rustls::client::danger::ServerCertVerifier;
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tapgate_config::{Suite, Surface, text};

use crate::error::RouteErrorKind;
use crate::permit::ConnectionPermit;
use crate::verifier::CaFileVerifier;

type Verifier = Arc<dyn ServerCertVerifier>;

static CRYPTO_PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| aws_lc_rs::default_provider().into());

/// It is created on first use, because loading the system's trust store is slow and fails if that is empty.
static SYSTEM_VERIFIER: LazyLock<Result<Verifier, rustls::Error>> =
    LazyLock::new(|| Ok(Arc::new(rustls_platform_verifier::Verifier::new(CRYPTO_PROVIDER.clone())?)));

/// By default, the connection uses the system's trust store and presents no client certificate.
pub(crate) fn build_client_config(
    permit: &ConnectionPermit<'_>,
    alpn_protocols: &[&str],
) -> Result<Arc<ClientConfig>, RouteErrorKind> {
    let suite = permit.suite;
    let surface = permit.get_surface();
    let ca_path = match surface {
        Some(surface) => surface.ca.as_ref(),
        None => permit.options().and_then(|options| options.ca.as_ref()),
    };
    let verifier: Verifier = match ca_path {
        Some(path) => Arc::new(CaFileVerifier::new(read_certificates(suite, path)?, CRYPTO_PROVIDER.clone())?),
        None => SYSTEM_VERIFIER.clone()?,
    };
    let builder = ClientConfig::builder_with_provider(CRYPTO_PROVIDER.clone()).with_safe_default_protocol_versions()?;
    let builder = builder.dangerous().with_custom_certificate_verifier(verifier);
    let mut config = match surface {
        Some(Surface { client_cert: Some(chain_path), client_key, .. }) => {
            let key = read_private_key(suite, client_key.as_ref().unwrap_or(chain_path))?;
            builder.with_client_auth_cert(read_certificates(suite, chain_path)?, key)?
        }
        _ => builder.with_no_client_auth(),
    };
    config.alpn_protocols = alpn_protocols.iter().map(|name| name.as_bytes().into()).collect();
    Ok(Arc::new(config))
}

fn read_certificates(suite: &Suite, path: &Path) -> Result<Vec<CertificateDer<'static>>, RouteErrorKind> {
    match CertificateDer::pem_slice_iter(read_pem(suite, path)?.as_bytes()).collect::<Result<Vec<_>, _>>() {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(RouteErrorKind::MissingCertificate(path.into())),
    }
}

fn read_private_key(suite: &Suite, path: &Path) -> Result<PrivateKeyDer<'static>, RouteErrorKind> {
    PrivateKeyDer::from_pem_slice(read_pem(suite, path)?.as_bytes())
        .map_err(|_| RouteErrorKind::MissingPrivateKey(path.into()))
}

fn read_pem(suite: &Suite, path: &Path) -> Result<String, RouteErrorKind> {
    match std::fs::read(suite.resolve_path(path)) {
        Ok(bytes) => Ok(text::decode_lossy(&bytes)),
        Err(error) => Err(RouteErrorKind::UnreadableFile { path: path.into(), error }),
    }
}
