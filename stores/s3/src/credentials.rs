//! Where credentials are looked for, in OpenTofu's order.

use std::sync::Arc;

use aws_config::SdkConfig;
use aws_config::ecs::EcsCredentialsProvider;
use aws_config::environment::EnvironmentVariableCredentialsProvider;
use aws_config::imds::{self, credentials::ImdsCredentialsProvider};
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_credential_types::Credentials;
use aws_credential_types::credential_fn::provide_credentials_fn;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{self, ProvideCredentials, SharedCredentialsProvider as Provider};
use yuba_store::{Config, Error, Result};

use crate::arguments::{flag, text, text_or_variable};
use crate::clients::Sts;
use crate::endpoint::Endpoint;
use crate::profiles::Profiles;
use crate::{failure, role, transport};

/// Nothing is contacted until the provider is first asked.
pub fn provider(config: &Config, profiles: &Profiles, shared: &SdkConfig, sts: &Sts) -> Result<Provider> {
    let base = match (role::of_web_identity_argument(config, sts)?, keys(config)?) {
        (Some(web_identity), _) => web_identity,
        (None, Some(keys)) => Provider::new(keys),
        (None, None) => chain(config, profiles, shared, sts)?,
    };
    role::assumed(config, sts, base)
}

fn keys(config: &Config) -> Result<Option<Credentials>> {
    match (text(config, "access_key"), text(config, "secret_key"), text(config, "token")) {
        (None, None, None) => Ok(None),
        (Some(id), Some(secret), token) => Ok(Some(Credentials::new(id, secret, token, None, "arguments"))),
        (None, ..) => Err(Error::argument("access_key", "must be set along with secret_key or token")),
        (_, None, _) => Err(Error::argument("secret_key", "must be set along with access_key")),
    }
}

fn chain(config: &Config, profiles: &Profiles, shared: &SdkConfig, sts: &Sts) -> Result<Provider> {
    // The services of a container or an instance are never behind the proxy.
    let nearby = ProviderConfig::without_region().with_http_client(transport::direct());
    let container = Provider::new(EcsCredentialsProvider::builder().configure(&nearby).build());
    let instance = instance(config, &nearby)?;

    let mut remote = ProviderConfig::without_region()
        .with_region(sts.region.clone())
        .with_use_fips(shared.use_fips())
        .with_use_dual_stack(shared.use_dual_stack());
    if let Some(client) = shared.http_client() {
        remote = remote.with_http_client(client);
    }
    let profile = ProfileFileCredentialsProvider::builder()
        .configure(&remote)
        .profile_files(profiles.files_with_sts(sts.endpoint.as_ref()))
        .profile_name(&profiles.name)
        .with_custom_provider("EcsContainer", container.clone())
        .with_custom_provider("Ec2InstanceMetadata", instance.clone())
        .build();

    let mut sources = Vec::new();
    // The `profile` argument outranks the environment; AWS_PROFILE does not.
    if text(config, "profile").is_none() {
        sources.push(("the environment".into(), Provider::new(EnvironmentVariableCredentialsProvider::new())));
        sources.extend(role::of_web_identity_variables(sts)?.map(|role| ("AWS_WEB_IDENTITY_TOKEN_FILE".into(), role)));
    }
    sources.push((format!("profile {:?}", profiles.name), Provider::new(profile)));
    sources.push(("the container".into(), container));
    sources.push(("the instance metadata service".into(), instance));
    let sources = Arc::new(sources);
    Ok(Provider::new(provide_credentials_fn(move || first_of(sources.clone()))))
}

/// A source that is set up but fails ends the search: the next one may be another account.
async fn first_of(sources: Arc<Vec<(String, Provider)>>) -> provider::Result {
    for (name, source) in sources.iter() {
        match source.provide_credentials().await {
            Ok(credentials) => return Ok(credentials),
            Err(CredentialsError::CredentialsNotLoaded(_)) => {}
            Err(error) => {
                let cause = failure::cause(&error);
                return Err(CredentialsError::provider_error(format!("no credentials from {name}: {cause}")));
            }
        }
    }
    Err(CredentialsError::provider_error(
        "no AWS credentials were found in the arguments, the environment, a profile, a container or an instance",
    ))
}

fn instance(config: &Config, nearby: &ProviderConfig) -> Result<Provider> {
    if flag(config, "skip_metadata_api_check") {
        let skipped = || async { Err(CredentialsError::not_loaded("skip_metadata_api_check is set")) };
        return Ok(Provider::new(provide_credentials_fn(skipped)));
    }
    let mut client = imds::Client::builder().configure(nearby);
    let name = "ec2_metadata_service_endpoint";
    if let Some(address) = text_or_variable(config, name, &["AWS_EC2_METADATA_SERVICE_ENDPOINT"]) {
        let url = Endpoint::parse(name, &address)?.url();
        client = client.endpoint(url).map_err(|_| Error::argument(name, "is not an address"))?;
    }
    let name = "ec2_metadata_service_endpoint_mode";
    if let Some(mode) = text(config, name) {
        client = client.endpoint_mode(mode.parse().map_err(|_| Error::argument(name, "must be IPv4 or IPv6"))?);
    }
    Ok(Provider::new(ImdsCredentialsProvider::builder().configure(nearby).imds_client(client.build()).build()))
}
