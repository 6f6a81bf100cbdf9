//! `sslmode` and its companions.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres_rustls::MakeRustlsConnect;
use yuba_store::{Error, Result};

use crate::conn_str::{Settings, invalid};

type Certificates = Vec<CertificateDer<'static>>;
type Verdict<T> = std::result::Result<T, rustls::Error>;

/// `None` for a connection without TLS, which one through a Unix socket always is.
pub fn connector(settings: &mut Settings, is_socket: bool) -> Result<Option<MakeRustlsConnect>> {
    let [mode, root, certificate, key, inline, sni] =
        ["sslmode", "sslrootcert", "sslcert", "sslkey", "sslinline", "sslsni"].map(|key| settings.take(key));
    let check = match mode.as_deref().unwrap_or("require") {
        _ if is_socket => return Ok(None),
        "disable" => return Ok(None),
        "require" if root.is_none() => Check::Nothing,
        "require" | "verify-ca" => Check::Issuer,
        "verify-full" => Check::IssuerAndName,
        _ => return Err(invalid("sslmode or PGSSLMODE must be disable, require, verify-ca or verify-full.")),
    };
    let source = if inline.as_deref() == Some("true") { Source::Inline } else { Source::File };
    let trusted = match root {
        Some(root) => source.certificates("sslrootcert", &root)?,
        None if check == Check::Nothing => Vec::new(),
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(trusted.iter().cloned());

    #[expect(deprecated, reason = "the alternative, AWS-LC, is a large C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = Verifier { check, trusted, roots, algorithms: provider.signature_verification_algorithms };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(Error::failed)?.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
    let mut config = match identity(source, certificate, key)? {
        Some((chain, key)) => builder
            .with_client_auth_cert(chain, key)
            .map_err(|error| invalid(format!("sslcert and sslkey cannot be used: {error}.")))?,
        None => builder.with_no_client_auth(),
    };
    config.enable_sni = sni.is_none_or(|sni| sni.starts_with('1'));
    Ok(Some(MakeRustlsConnect::new(config)))
}

/// The client's own certificate and key, by default from `~/.postgresql`.
fn identity(
    source: Source,
    certificate: Option<String>,
    key: Option<String>,
) -> Result<Option<(Certificates, PrivateKeyDer<'static>)>> {
    let in_home = |name: &str| {
        let path = std::env::home_dir()?.join(".postgresql").join(name);
        (source == Source::File && path.exists()).then(|| path.to_string_lossy().into_owned())
    };
    let Some(certificate) = certificate.or_else(|| in_home("postgresql.crt")) else { return Ok(None) };
    let key = key.or_else(|| in_home("postgresql.key")).ok_or_else(|| invalid("sslcert needs an sslkey."))?;
    let key = PrivateKeyDer::from_pem_slice(&source.pem("sslkey", &key)?);
    let key = key.map_err(|_| invalid("sslkey holds no unencrypted key in PEM form."))?;
    Ok(Some((source.certificates("sslcert", &certificate)?, key)))
}

/// Whether settings name PEM files or hold their text.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    File,
    Inline,
}

impl Source {
    fn pem(self, key: &str, value: &str) -> Result<Vec<u8>> {
        let bytes = match self {
            Source::File => std::fs::read(value),
            Source::Inline => Ok(value.into()),
        };
        let bytes = bytes.map_err(|error| invalid(format!("The file that {key} names cannot be read: {error}.")))?;
        Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
    }

    fn certificates(self, key: &str, value: &str) -> Result<Certificates> {
        let found: Certificates = CertificateDer::pem_slice_iter(&self.pem(key, value)?).flatten().collect();
        if found.is_empty() { Err(invalid(format!("{key} holds no certificate in PEM form."))) } else { Ok(found) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Check {
    Nothing,
    Issuer,
    IssuerAndName,
}

#[derive(Debug)]
struct Verifier {
    check: Check,
    trusted: Certificates,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        if self.check == Check::Nothing {
            return Ok(ServerCertVerified::assertion());
        }
        let parsed = ParsedCertificate::try_from(certificate)?;
        match verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, intermediates, now, self.algorithms.all) {
            // A self-signed certificate that is its own sslrootcert. Its dates are checked before this fault.
            Err(error) if is_authority(&error) && self.trusted.contains(certificate) => {}
            verdict => verdict?,
        }
        if self.check == Check::IssuerAndName {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.signed(|| verify_tls12_signature(message, certificate, signature, &self.algorithms))
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        self.signed(|| verify_tls13_signature(message, certificate, signature, &self.algorithms))
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

impl Verifier {
    /// Where any certificate will do, its signature proves nothing, and rustls could not read one of version 1.
    fn signed(&self, verify: impl FnOnce() -> Verdict<HandshakeSignatureValid>) -> Verdict<HandshakeSignatureValid> {
        if self.check == Check::Nothing { Ok(HandshakeSignatureValid::assertion()) } else { verify() }
    }
}

fn is_authority(error: &rustls::Error) -> bool {
    let rustls::Error::InvalidCertificate(CertificateError::Other(other)) = error else { return false };
    matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
}
