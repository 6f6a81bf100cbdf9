//! Credentials of a role, from STS.

use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_credential_types::credential_fn::provide_credentials_fn;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{self, SharedCredentialsProvider as Provider};
use aws_sdk_sts::types::{self, PolicyDescriptorType, Tag};
use yuba_store::{Config, Error, Result};

use crate::arguments::{conflict, read_file, text, text_or_variable, texts, variable};
use crate::clients::Sts;
use crate::failure;

const DEFAULT_SESSION: &str = "yuba";
const WEB_IDENTITY: &str = "assume_role_with_web_identity";

/// The role that `assume_role` or its older spellings ask for, else `base` itself.
pub fn assumed(config: &Config, sts: &Sts, base: Provider) -> Result<Provider> {
    let nested = config.object("assume_role");
    let (role, prefix, seconds) = match &nested {
        Some(role) => (role, "", duration(role, "assume_role")?),
        None => (config, "assume_role_", config.number("assume_role_duration_seconds").map(|seconds| seconds as i32)),
    };
    let arn = match text(role, "role_arn") {
        Some(arn) => arn,
        None if nested.is_some() => return Err(Error::argument("assume_role.role_arn", "must be set")),
        None => return Ok(base),
    };
    let tags = role
        .map(&format!("{prefix}tags"))
        .filter(|tags| !tags.is_empty())
        .map(|tags| tags.into_iter().map(|(key, value)| Tag::builder().key(key).value(value).build()).collect());
    let request = sts
        .client(Some(base))
        .assume_role()
        .role_arn(&arn)
        .role_session_name(text(role, "session_name").unwrap_or(DEFAULT_SESSION.into()))
        .set_external_id(text(role, "external_id"))
        .set_duration_seconds(seconds.filter(|seconds| *seconds != 0))
        .set_policy(policy(role, &format!("{prefix}policy")))
        .set_policy_arns(policy_arns(role, &format!("{prefix}policy_arns")))
        .set_tags(tags.transpose().map_err(Error::failed)?)
        .set_transitive_tag_keys(texts(role, &format!("{prefix}transitive_tag_keys")));
    Ok(Provider::new(provide_credentials_fn(move || {
        let (request, arn) = (request.clone(), arn.clone());
        async move {
            let answer = request.send().await.map_err(|error| refused(&arn, failure::of_request(&error)))?;
            granted(&arn, answer.credentials)
        }
    })))
}

pub fn of_web_identity_argument(config: &Config, sts: &Sts) -> Result<Option<Provider>> {
    let Some(role) = config.object(WEB_IDENTITY) else { return Ok(None) };
    let token = match (text(&role, "web_identity_token"), text(&role, "web_identity_token_file")) {
        (Some(_), Some(_)) => {
            return Err(conflict(&format!("{WEB_IDENTITY}.web_identity_token"), "web_identity_token_file"));
        }
        (Some(token), None) => Token::Given(token),
        (None, Some(path)) => Token::InFile(path),
        (None, None) => (variable(&["AWS_WEB_IDENTITY_TOKEN"]).map(Token::Given))
            .or_else(|| variable(&["AWS_WEB_IDENTITY_TOKEN_FILE"]).map(Token::InFile))
            .ok_or_else(|| Error::argument(WEB_IDENTITY, "needs web_identity_token or web_identity_token_file"))?,
    };
    let arn = text_or_variable(&role, "role_arn", &["AWS_ROLE_ARN"])
        .ok_or_else(|| Error::argument(WEB_IDENTITY, "needs role_arn, or AWS_ROLE_ARN"))?;
    let request = (sts.client(None).assume_role_with_web_identity())
        .set_role_session_name(text(&role, "session_name"))
        .set_duration_seconds(duration(&role, WEB_IDENTITY)?)
        .set_policy(policy(&role, "policy"))
        .set_policy_arns(policy_arns(&role, "policy_arns"));
    Ok(Some(web_identity(request, arn, token)))
}

pub fn of_web_identity_variables(sts: &Sts) -> Result<Option<Provider>> {
    let Some(path) = variable(&["AWS_WEB_IDENTITY_TOKEN_FILE"]) else { return Ok(None) };
    let arn = variable(&["AWS_ROLE_ARN"])
        .ok_or_else(|| Error::failed("AWS_WEB_IDENTITY_TOKEN_FILE is set, but AWS_ROLE_ARN is not."))?;
    Ok(Some(web_identity(sts.client(None).assume_role_with_web_identity(), arn, Token::InFile(path))))
}

#[derive(Clone)]
enum Token {
    Given(String),
    /// Read each time, since the platform renews it.
    InFile(String),
}

type WebIdentityRequest =
    aws_sdk_sts::operation::assume_role_with_web_identity::builders::AssumeRoleWithWebIdentityFluentBuilder;

fn web_identity(request: WebIdentityRequest, arn: String, token: Token) -> Provider {
    let session = request.get_role_session_name().clone().or_else(|| variable(&["AWS_ROLE_SESSION_NAME"]));
    let request = request.role_arn(&arn).role_session_name(session.unwrap_or(DEFAULT_SESSION.into()));
    Provider::new(provide_credentials_fn(move || {
        let (request, arn, token) = (request.clone(), arn.clone(), token.clone());
        async move {
            let token = match token {
                Token::Given(token) => token,
                // The path stays out of the error, since people put the token itself there by mistake.
                Token::InFile(path) => {
                    read_file(&path).map_err(|error| refused(&arn, format!("cannot read the token file: {error}")))?
                }
            };
            let answer = request.web_identity_token(token.trim()).send().await;
            granted(&arn, answer.map_err(|error| refused(&arn, failure::of_request(&error)))?.credentials)
        }
    }))
}

fn granted(arn: &str, credentials: Option<types::Credentials>) -> provider::Result {
    let given = credentials.ok_or_else(|| refused(arn, "the answer holds no credentials".into()))?;
    let expiry = SystemTime::try_from(given.expiration).ok();
    Ok(Credentials::new(given.access_key_id, given.secret_access_key, Some(given.session_token), expiry, "role"))
}

fn refused(arn: &str, cause: String) -> CredentialsError {
    CredentialsError::provider_error(format!("cannot assume the role {arn}: {cause}"))
}

fn policy(role: &Config, name: &str) -> Option<String> {
    text(role, name).map(|policy| policy.trim().to_owned())
}

fn policy_arns(role: &Config, name: &str) -> Option<Vec<PolicyDescriptorType>> {
    Some(texts(role, name)?.into_iter().map(|arn| PolicyDescriptorType::builder().arn(arn).build()).collect())
}

fn duration(role: &Config, parent: &str) -> Result<Option<i32>> {
    match role.string("duration").map(seconds) {
        None => Ok(None),
        Some(Some(seconds)) if (900.0..=43_200.0).contains(&seconds) => Ok(Some(seconds as i32)),
        Some(_) => Err(Error::argument(format!("{parent}.duration"), "must be from 15m to 12h, such as 1h30m")),
    }
}

/// A duration as Go writes it.
fn seconds(text: &str) -> Option<f64> {
    let is_number = |c: char| c.is_ascii_digit() || c == '.';
    let (mut rest, mut total) = (text, 0.0);
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c| !is_number(c))?);
        let (unit, after) = after.split_at(after.find(is_number).unwrap_or(after.len()));
        let units = [("h", 3600.0), ("m", 60.0), ("s", 1.0), ("ms", 1e-3), ("us", 1e-6), ("µs", 1e-6), ("ns", 1e-9)];
        total += number.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit)?.1;
        rest = after;
    }
    Some(total)
}
