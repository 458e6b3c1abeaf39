//! Verifies a server against a `ca` file, which may hold the server's own certificate.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::error::RouteErrorKind;

/// The DER encoding of the object identifier 2.5.4.3, `commonName`.
const COMMON_NAME_OID: &[u8] = &[0x06, 0x03, 0x55, 0x04, 0x03];

/// Accepts a chain to one of `certificates`, or one of `certificates` itself.
///
/// `openssl req -x509` marks its certificate as a CA and gives it no subject alternative name. OpenSSL
/// accepts such a certificate from a server; web PKI rules do not.
#[derive(Debug)]
pub(crate) struct CaFileVerifier {
    chain_verifier: Arc<WebPkiServerVerifier>,
    certificates: Vec<CertificateDer<'static>>,
    /// The trust anchor of each of `certificates`, at the same index.
    roots: Arc<RootCertStore>,
}

impl CaFileVerifier {
    pub fn new(
        certificates: Vec<CertificateDer<'static>>,
        provider: Arc<CryptoProvider>,
    ) -> Result<Self, RouteErrorKind> {
        let mut roots = RootCertStore::empty();
        certificates.iter().try_for_each(|certificate| roots.add(certificate.clone()))?;
        let roots = Arc::new(roots);
        let chain_verifier = WebPkiServerVerifier::builder_with_provider(roots.clone(), provider).build()?;
        Ok(Self { chain_verifier, certificates, roots })
    }

    /// The common name counts only if the certificate has no subject alternative name.
    fn verify_name(&self, certificate_index: usize, server_name: &ServerName<'_>) -> Result<(), Error> {
        let certificate = ParsedCertificate::try_from(&self.certificates[certificate_index])?;
        let common_name = find_common_name(&self.roots.roots[certificate_index].subject);
        match verify_server_name(&certificate, server_name) {
            Err(Error::InvalidCertificate(CertificateError::NotValidForNameContext { presented, .. }))
                if presented.is_empty()
                    && common_name.is_some_and(|name| name.eq_ignore_ascii_case(server_name.to_str().as_bytes())) =>
            {
                Ok(())
            }
            result => result,
        }
    }
}

impl ServerCertVerifier for CaFileVerifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let result = self.chain_verifier.verify_server_cert(end_entity, intermediates, server_name, ocsp_response, now);
        let certificate_index = self.certificates.iter().position(|certificate| certificate[..] == end_entity[..]);
        match (certificate_index, result) {
            // The validity period is checked before any of these errors can occur. `Other` covers a CA used as a server.
            (
                Some(index),
                Err(Error::InvalidCertificate(
                    CertificateError::Other(_)
                    | CertificateError::UnknownIssuer
                    | CertificateError::NotValidForNameContext { .. },
                )),
            ) => self.verify_name(index, server_name).map(|()| ServerCertVerified::assertion()),
            (_, result) => result,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chain_verifier.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chain_verifier.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chain_verifier.supported_verify_schemes()
    }
}

/// Returns the common name in a DER-encoded `subject`. It has at most 64 bytes, so its length takes one byte.
fn find_common_name(subject: &[u8]) -> Option<&[u8]> {
    let offset = memchr::memmem::rfind(subject, COMMON_NAME_OID)? + COMMON_NAME_OID.len();
    let [_tag, length, rest @ ..] = &subject[offset..] else { return None };
    rest.get(..usize::from(*length))
}
