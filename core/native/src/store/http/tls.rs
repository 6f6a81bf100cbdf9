//! Which servers to trust, and the certificate to show them.

use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use ureq::tls::{Certificate, ClientCert, PrivateKey, RootCerts, TlsConfig};
use yuba_lang::Diagnostic;

use super::arguments::{Arguments, invalid};

const AUTHORITY: &str = "client_ca_certificate_pem";
const CERTIFICATE: &str = "client_certificate_pem";
const KEY: &str = "client_private_key_pem";

pub fn configure(arguments: &Arguments, client: Option<ClientCert>) -> Result<TlsConfig, Diagnostic> {
    let roots = match pem(arguments, AUTHORITY)? {
        Some(text) => RootCerts::new_with_certs(&for_ureq(&certificates(AUTHORITY, &text)?)),
        None => RootCerts::PlatformVerifier,
    };
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(cryptography()))
        .root_certs(roots)
        .disable_verification(arguments.switch("skip_cert_verification")?)
        .client_cert(client)
        .build())
}

pub fn client_certificate(arguments: &Arguments) -> Result<Option<ClientCert>, Diagnostic> {
    let (chain, key) = match (pem(arguments, CERTIFICATE)?, pem(arguments, KEY)?) {
        (None, None) => return Ok(None),
        (Some(_), None) => return Err(invalid(CERTIFICATE, &format!("needs `{KEY}`"))),
        (None, Some(_)) => return Err(invalid(KEY, &format!("needs `{CERTIFICATE}`"))),
        (Some(chain), Some(key)) => (certificates(CERTIFICATE, &chain)?, key),
    };
    let (Ok(der), Ok(key)) = (PrivateKeyDer::from_pem_slice(key.as_bytes()), PrivateKey::from_pem(key.as_bytes()))
    else {
        return Err(invalid(KEY, "holds no unencrypted private key in PEM"));
    };
    let client = ClientCert::new_with_certs(&for_ureq(&chain), key);
    // ureq panics on a pair that rustls refuses.
    CertifiedKey::from_der(chain, der, &cryptography())
        .map_err(|error| invalid(KEY, &format!("does not go with `{CERTIFICATE}`: {error}")))?;
    Ok(Some(client))
}

#[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is far smaller to build than aws-lc")]
fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn pem(arguments: &Arguments, name: &str) -> Result<Option<String>, Diagnostic> {
    Ok(arguments.text(name)?.map(|text| text.trim_start_matches('\u{feff}').to_owned()))
}

fn certificates(name: &str, text: &str) -> Result<Vec<CertificateDer<'static>>, Diagnostic> {
    let found = CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>();
    found.ok().filter(|found| !found.is_empty()).ok_or_else(|| invalid(name, "holds no certificate in PEM"))
}

fn for_ureq(chain: &[CertificateDer]) -> Vec<Certificate<'static>> {
    chain.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
}
