//! What is sent along with an object: encryption, access list, checksum and tags.

use aws_sdk_s3::operation::get_object::builders::GetObjectFluentBuilder;
use aws_sdk_s3::operation::put_object::builders::PutObjectFluentBuilder;
use aws_sdk_s3::types::{ChecksumAlgorithm, ObjectCannedAcl, ServerSideEncryption};
use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use yuba_store::{Config, Error, Result};

use crate::arguments::{conflict, flag, text, text_or_variable};

pub struct Upload {
    encryption: Encryption,
    acl: Option<ObjectCannedAcl>,
    checksum: Option<ChecksumAlgorithm>,
    pub state_tags: Option<String>,
    pub lock_tags: Option<String>,
}

enum Encryption {
    BucketDefault,
    Managed,
    Kms(String),
    /// Both in base64.
    Customer {
        key: String,
        digest: String,
    },
}

impl Upload {
    pub fn new(config: &Config) -> Result<Self> {
        Ok(Self {
            encryption: Encryption::new(config)?,
            acl: text(config, "acl").map(|acl| acl.as_str().into()),
            checksum: (!flag(config, "skip_s3_checksum")).then_some(ChecksumAlgorithm::Sha256),
            state_tags: tags(config, "state_tags"),
            lock_tags: tags(config, "lock_tags"),
        })
    }

    pub fn seal(&self, put: PutObjectFluentBuilder) -> PutObjectFluentBuilder {
        let put = put.set_acl(self.acl.clone()).set_checksum_algorithm(self.checksum.clone());
        match &self.encryption {
            Encryption::BucketDefault => put,
            Encryption::Managed => put.server_side_encryption(ServerSideEncryption::Aes256),
            Encryption::Kms(id) => put.server_side_encryption(ServerSideEncryption::AwsKms).ssekms_key_id(id),
            Encryption::Customer { key, digest } => {
                put.sse_customer_algorithm("AES256").sse_customer_key(key).sse_customer_key_md5(digest)
            }
        }
    }

    pub fn unseal(&self, get: GetObjectFluentBuilder) -> GetObjectFluentBuilder {
        match &self.encryption {
            Encryption::Customer { key, digest } => {
                get.sse_customer_algorithm("AES256").sse_customer_key(key).sse_customer_key_md5(digest)
            }
            _ => get,
        }
    }
}

impl Encryption {
    fn new(config: &Config) -> Result<Self> {
        if !flag(config, "encrypt") {
            // OpenTofu drops such a key without a word, and the state is not encrypted as its owner believes.
            return match ["kms_key_id", "sse_customer_key"].into_iter().find(|name| text(config, name).is_some()) {
                Some(name) => Err(Error::argument(name, "has no effect without encrypt = true")),
                None => Ok(Self::BucketDefault),
            };
        }
        match (text(config, "kms_key_id"), text_or_variable(config, "sse_customer_key", &["AWS_SSE_CUSTOMER_KEY"])) {
            (None, None) => Ok(Self::Managed),
            (Some(id), None) => Ok(Self::Kms(id)),
            (Some(_), Some(_)) => Err(conflict("kms_key_id", "sse_customer_key (or AWS_SSE_CUSTOMER_KEY)")),
            (None, Some(key)) => match BASE64_STANDARD.decode(&key) {
                Ok(bytes) if bytes.len() == 32 => {
                    Ok(Self::Customer { key, digest: BASE64_STANDARD.encode(Md5::digest(bytes)) })
                }
                _ => Err(Error::argument("sse_customer_key", "(or AWS_SSE_CUSTOMER_KEY) must be 32 bytes in base64")),
            },
        }
    }
}

/// Tags travel as a query string.
fn tags(config: &Config, name: &str) -> Option<String> {
    let encode = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
    let pairs: Vec<_> = config.map(name)?.into_iter().map(|(k, v)| format!("{}={}", encode(k), encode(v))).collect();
    (!pairs.is_empty()).then(|| pairs.join("&"))
}
