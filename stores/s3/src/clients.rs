//! Sets up the SDK's clients from the arguments.

use std::time::Duration;

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_s3::config::{RequestChecksumCalculation, ResponseChecksumValidation, SharedCredentialsProvider};
use aws_types::service_config::ServiceConfigKey;
use yuba_store::{Config, Error, Result};

use crate::arguments::{flag, text, text_or_variable, texts};
use crate::endpoint::Endpoint;
use crate::profiles::Profiles;
use crate::transport::{SILENCE, Transport};
use crate::{credentials, failure};

/// Long enough for a `credential_process` that waits for a touch of a security key.
const CREDENTIALS_TIMEOUT: Duration = Duration::from_secs(45);

/// The S3 client, and its endpoint unless that is the usual one.
pub async fn s3(config: &Config) -> Result<(aws_sdk_s3::Client, Option<Endpoint>)> {
    let profiles = Profiles::read(config).await?;
    let shared = shared(config, &profiles).await?;
    let endpoint = endpoint(config, &shared, "s3", "endpoint")?;
    let sts = Sts::new(config, &shared)?;
    let credentials = credentials::provider(config, &profiles, &shared, &sts)?;
    check_account(config, &sts, &credentials).await?;

    let mut s3 = aws_sdk_s3::config::Builder::from(&shared)
        .credentials_provider(credentials)
        .force_path_style(flag(config, "use_path_style") || flag(config, "force_path_style"));
    s3.set_endpoint_url(endpoint.as_ref().map(Endpoint::url));
    if flag(config, "skip_s3_checksum") {
        s3 = s3
            .request_checksum_calculation(RequestChecksumCalculation::WhenRequired)
            .response_checksum_validation(ResponseChecksumValidation::WhenRequired);
    }
    Ok((aws_sdk_s3::Client::from_conf(s3.build()), endpoint))
}

/// Makes clients of the service that hands out roles.
pub struct Sts {
    pub endpoint: Option<Endpoint>,
    pub region: Option<Region>,
    shared: SdkConfig,
}

impl Sts {
    fn new(config: &Config, shared: &SdkConfig) -> Result<Self> {
        Ok(Self {
            endpoint: endpoint(config, shared, "sts", "sts_endpoint")?,
            region: text(config, "sts_region").map(Region::new).or_else(|| shared.region().cloned()),
            shared: shared.clone(),
        })
    }

    pub fn client(&self, credentials: Option<SharedCredentialsProvider>) -> aws_sdk_sts::Client {
        let mut sts = aws_sdk_sts::config::Builder::from(&self.shared).region(self.region.clone());
        sts.set_endpoint_url(self.endpoint.as_ref().map(Endpoint::url));
        sts.set_credentials_provider(credentials);
        aws_sdk_sts::Client::from_conf(sts.build())
    }
}

async fn shared(config: &Config, profiles: &Profiles) -> Result<SdkConfig> {
    let region = text_or_variable(config, "region", &["AWS_REGION", "AWS_DEFAULT_REGION"])
        .ok_or_else(|| Error::argument("region", "must be set, or else AWS_REGION or AWS_DEFAULT_REGION"))?;
    // Transport watches uploads; this watches downloads.
    let stalls = StalledStreamProtectionConfig::enabled().upload_enabled(false).grace_period(SILENCE).build();
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .region(Region::new(region))
        .profile_files(profiles.files())
        .profile_name(&profiles.name)
        .http_client(Transport::new(config, profiles)?)
        .retry_config(retries(config)?)
        .stalled_stream_protection(stalls)
        .identity_cache(IdentityCache::lazy().load_timeout(CREDENTIALS_TIMEOUT).build())
        .no_credentials();
    if flag(config, "use_fips_endpoint") {
        loader = loader.use_fips(true);
    }
    if flag(config, "use_dualstack_endpoint") {
        loader = loader.use_dual_stack(true);
    }
    Ok(loader.load().await)
}

fn retries(config: &Config) -> Result<RetryConfig> {
    let mode = match text_or_variable(config, "retry_mode", &["AWS_RETRY_MODE"]).as_deref() {
        None | Some("standard") => RetryConfig::standard(),
        Some("adaptive") => RetryConfig::adaptive(),
        Some(_) => return Err(Error::argument("retry_mode", "(or AWS_RETRY_MODE) must be standard or adaptive")),
    };
    let retries = config.number("max_retries").unwrap_or(5.0);
    if retries < 0.0 || retries.fract() != 0.0 {
        return Err(Error::argument("max_retries", "must be a whole number, 0 or more"));
    }
    Ok(mode
        .with_max_attempts((retries as u32).saturating_add(1))
        .with_initial_backoff(Duration::from_millis(200))
        .with_max_backoff(Duration::from_secs(3)))
}

/// The backend's own choice comes first, then what the SDK finds in `AWS_ENDPOINT_URL` and the profile.
fn endpoint(config: &Config, shared: &SdkConfig, service: &str, older: &str) -> Result<Option<Endpoint>> {
    if let Some(endpoint) = Endpoint::configured(config, service, older)? {
        return Ok(Some(endpoint));
    }
    let key = ServiceConfigKey::builder().service_id(service).env("AWS_ENDPOINT_URL").profile("endpoint_url").build();
    let of_service = key.ok().and_then(|key| shared.service_config()?.load_config(key));
    let address = of_service.as_deref().or(shared.endpoint_url()).filter(|address| !address.is_empty());
    address.map(|address| Endpoint::parse("AWS_ENDPOINT_URL", address)).transpose()
}

async fn check_account(config: &Config, sts: &Sts, credentials: &SharedCredentialsProvider) -> Result<()> {
    for (name, must_be_listed) in [("allowed_account_ids", true), ("forbidden_account_ids", false)] {
        let Some(listed) = texts(config, name) else { continue };
        let unknown = |cause| Error::argument(name, format!("cannot be checked with STS: {cause}"));
        let identity = sts.client(Some(credentials.clone())).get_caller_identity().send().await;
        let account = identity.map_err(|error| unknown(failure::of_request(&error)))?.account;
        let account = account.ok_or_else(|| unknown("its answer names none".into()))?;
        if listed.contains(&account) != must_be_listed {
            return Err(Error::argument(name, format!("rules out {account}, the account of these credentials")));
        }
    }
    Ok(())
}
