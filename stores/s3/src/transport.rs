//! HTTP for the SDK: certificates, proxies, and giving up on a server that has gone silent.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use aws_sdk_s3::primitives::SdkBody;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{Provider, TlsContext, TrustStore};
use aws_smithy_http_client::{Builder, Connector};
use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient, SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::Notify;
use yuba_store::{Config, Error, Result};

use crate::arguments::{read_file, text_or_variable, variable};
use crate::profiles::Profiles;

/// How long a request may make no progress. A limit on its whole time would fail a large state on a slow line.
pub const SILENCE: Duration = Duration::from_secs(20);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const PIECE: usize = 64 * 1024;
const TLS: Provider = Provider::Rustls(CryptoMode::Ring);

/// A client that uses no proxy.
pub fn direct() -> SharedHttpClient {
    Builder::new().tls_provider(TLS).build_https()
}

#[derive(Clone, Debug)]
pub struct Transport {
    tls: TlsContext,
    http: Arc<Route>,
    https: Arc<Route>,
}

#[derive(Debug)]
struct Route {
    proxy: ProxyConfig,
    connector: OnceLock<Connector>,
}

impl Transport {
    pub fn new(config: &Config, profiles: &Profiles) -> Result<Self> {
        let bundle = text_or_variable(config, "custom_ca_bundle", &["AWS_CA_BUNDLE"]);
        let trusted = match bundle.or_else(|| profiles.setting("ca_bundle")) {
            Some(path) => authorities(&path)?,
            None => TrustStore::default(),
        };
        Ok(Self {
            tls: TlsContext::builder().with_trust_store(trusted).build().map_err(Error::failed)?,
            http: Route::new(config, "http_proxy")?,
            https: Route::new(config, "https_proxy")?,
        })
    }
}

impl Route {
    fn new(config: &Config, name: &str) -> Result<Arc<Self>> {
        // An empty argument turns off the environment's proxy.
        let setting =
            |name: &str| config.string(name).map(str::to_owned).or_else(|| variable(&[&name.to_uppercase(), name]));
        let proxy = match setting(name).filter(|address| !address.is_empty()) {
            None => ProxyConfig::disabled(),
            Some(address) => {
                ProxyConfig::all(if address.contains("://") { address } else { format!("http://{address}") })
                    .map_err(|_| Error::argument(name, "(or its variable) must be an http or https address"))?
                    .no_proxy(format!("localhost,127.0.0.0/8,::1,{}", setting("no_proxy").unwrap_or_default()))
            }
        };
        Ok(Arc::new(Self { proxy, connector: OnceLock::new() }))
    }

    fn connector(&self, tls: &TlsContext) -> &Connector {
        self.connector.get_or_init(|| {
            Connector::builder()
                .connector_settings(HttpConnectorSettings::builder().connect_timeout(CONNECT_TIMEOUT).build())
                .sleep_impl(aws_smithy_async::rt::sleep::TokioSleep::new())
                .proxy_config(self.proxy.clone())
                .tls_provider(TLS)
                .tls_context(tls.clone())
                .build()
        })
    }
}

impl HttpClient for Transport {
    fn http_connector(&self, _: &HttpConnectorSettings, _: &RuntimeComponents) -> SharedHttpConnector {
        SharedHttpConnector::new(self.clone())
    }
}

impl HttpConnector for Transport {
    fn call(&self, mut request: HttpRequest) -> HttpConnectorFuture {
        let progress = Arc::new(Notify::new());
        if request.body().bytes().is_some_and(|bytes| bytes.len() > PIECE) {
            *request.body_mut() = in_pieces(request.take_body(), progress.clone());
        }
        let route = if request.uri().starts_with("https:") { &self.https } else { &self.http };
        let mut answer = route.connector(&self.tls).call(request);
        HttpConnectorFuture::new(async move {
            loop {
                tokio::select! {
                    biased;
                    answer = &mut answer => return answer,
                    () = progress.notified() => {}
                    () = tokio::time::sleep(SILENCE) => {
                        // Of a kind that is not retried, or the wait would be several times as long.
                        let problem = format!("the server has not answered for {} seconds", SILENCE.as_secs());
                        return Err(ConnectorError::other(problem.into(), None));
                    }
                }
            }
        })
    }
}

/// The same body, reporting each piece that the connection takes.
fn in_pieces(body: SdkBody, progress: Arc<Notify>) -> SdkBody {
    let pieces = (0..).map_while(move |index| {
        progress.notify_one();
        let piece = body.bytes()?.chunks(PIECE).nth(index)?;
        Some(Ok::<_, Infallible>(http_body::Frame::data(Bytes::copy_from_slice(piece))))
    });
    SdkBody::from_body_1_x(http_body_util::StreamBody::new(futures::stream::iter(pieces)))
}

/// The usable certificates of a bundle. The SDK panics on any other.
fn authorities(path: &str) -> Result<TrustStore> {
    let problem = |problem: String| Error::argument("custom_ca_bundle", format!("(or AWS_CA_BUNDLE) {problem}"));
    let bundle = read_file(path).map_err(|error| problem(format!("is {path}, which cannot be read: {error}")))?;
    let usable: String = CertificateDer::pem_slice_iter(bundle.as_bytes())
        .map_while(|certificate| certificate.ok())
        .filter(|certificate| rustls::RootCertStore::empty().add(certificate.clone()).is_ok())
        .map(|der| format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der)))
        .collect();
    if usable.is_empty() {
        return Err(problem(format!("is {path}, which holds no certificate in PEM form")));
    }
    Ok(TrustStore::empty().with_pem_certificate(usable))
}
