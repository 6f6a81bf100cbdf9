//! Says in a few words why a request failed.
//!
//! Of a server's answer only the status and the error code are shown. The rest can quote the request, with its
//! signed headers and session token.

use std::error::Error;

use aws_sdk_s3::error::{ErrorMetadata, ProvideErrorMetadata, SdkError};

pub fn status<E>(error: &SdkError<E>) -> Option<u16> {
    error.raw_response().map(|response| response.status().as_u16())
}

pub fn of_request<E: Error + ProvideErrorMetadata + 'static>(error: &SdkError<E>) -> String {
    let SdkError::ServiceError(answer) = error else { return cause(error) };
    let status = answer.raw().status().as_u16();
    let region = answer.raw().headers().get("x-amz-bucket-region").filter(|region| is_word(region));
    match (answer.err().code().filter(|code| is_word(code)), region) {
        (_, Some(region)) if matches!(status, 301 | 307 | 400) => format!("the bucket is in the region {region}"),
        (Some(code), _) => format!("{} ({code}, HTTP {status})", meaning(code)),
        (None, _) => format!("the server's answer is not one of this service (HTTP {status})"),
    }
}

/// The innermost error, on one line. The outer ones only name layers of the SDK.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    let mut innermost = error;
    while let Some(source) = innermost.source() {
        innermost = source;
    }
    if let Some(answer) = innermost.downcast_ref::<ErrorMetadata>() {
        let code = answer.code().filter(|code| is_word(code)).unwrap_or("no error code");
        return format!("{} ({code})", meaning(code));
    }
    let text = innermost.to_string();
    // What a credential_process prints may be a secret.
    let shown = [". Stderr:", ", could not parse response"].iter().find_map(|mark| text.split_once(mark));
    let line = shown.map_or(text.as_str(), |(before, _)| before).split_whitespace().collect::<Vec<_>>().join(" ");
    let advice = if line.contains("SSO token") { "; run `aws sso login`" } else { "" };
    format!("{}{advice}", line.trim_end_matches('.'))
}

fn meaning(code: &str) -> &'static str {
    match code {
        "NoSuchBucket" => "the bucket does not exist",
        "AccessDenied" | "AllAccessDisabled" => "these credentials are not allowed to",
        "InvalidAccessKeyId" | "InvalidClientTokenId" => "the server does not know the access key",
        "SignatureDoesNotMatch" => "the secret key is wrong",
        "ExpiredToken" | "ExpiredTokenException" | "TokenRefreshRequired" => "the token has expired",
        "InvalidToken" | "InvalidIdentityToken" => "the token is not valid",
        "PermanentRedirect" | "AuthorizationHeaderMalformed" => "the region is not the bucket's",
        "RequestTimeTooSkewed" => "this machine's clock is wrong",
        "AccessControlListNotSupported" => "the bucket takes no acl",
        "NotImplemented" => "the server lacks a feature, perhaps checksums (skip_s3_checksum) or use_lockfile",
        "InvalidArgument" | "InvalidRequest" => "the server rejects a setting, perhaps of encryption, acl or checksums",
        "SlowDown" | "ServiceUnavailable" | "InternalError" => "the server is busy or failing",
        _ => "the server refused",
    }
}

fn is_word(text: &str) -> bool {
    text.len() <= 64 && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'))
}
