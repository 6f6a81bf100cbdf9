//! The few S3 requests that the store makes.

use aws_sdk_s3::Client;
use aws_sdk_s3::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_s3::operation::put_object::builders::PutObjectFluentBuilder;
use yuba_store::{Config, Error, Result};

use crate::arguments::text;
use crate::upload::Upload;
use crate::{clients, failure};

pub struct Bucket {
    client: Client,
    name: String,
    /// The server, unless it is Amazon's.
    server: Option<String>,
    upload: Upload,
}

pub struct Object {
    pub bytes: Vec<u8>,
    pub etag: Option<String>,
}

impl Bucket {
    pub async fn open(config: &Config) -> Result<Self> {
        let name = text(config, "bucket").ok_or_else(|| Error::argument("bucket", "must not be empty"))?;
        let upload = Upload::new(config)?;
        let (client, endpoint) = clients::s3(config).await?;
        Ok(Self { client, name, server: endpoint.and_then(|endpoint| endpoint.other_server()), upload })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn place(&self, key: &str) -> String {
        match &self.server {
            Some(server) => format!("s3://{}/{key} at {server}", self.name),
            None => format!("s3://{}/{key}", self.name),
        }
    }

    pub async fn get(&self, key: &str) -> Result<Option<Object>> {
        match self.upload.unseal(self.client.get_object().bucket(&self.name).key(key)).send().await {
            Ok(object) => match object.body.collect().await {
                Ok(body) => Ok(Some(Object { bytes: body.to_vec(), etag: object.e_tag })),
                Err(error) => Err(self.failed("read", key, failure::cause(&error))),
            },
            // Any other 404 is a missing bucket or the wrong server, and must not look like an empty state.
            Err(error) if error.code() == Some("NoSuchKey") => Ok(None),
            Err(error) => Err(self.failed("read", key, failure::of_request(&error))),
        }
    }

    pub async fn put_state(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        let sent = self.put(key, bytes).set_tagging(self.upload.state_tags.clone()).send().await;
        sent.map(drop).map_err(|error| self.failed("write", key, failure::of_request(&error)))
    }

    /// False if the object exists (412), or someone else is creating it at this moment (409).
    pub async fn create_lock(&self, key: &str, bytes: Vec<u8>) -> Result<bool> {
        match self.put(key, bytes).set_tagging(self.upload.lock_tags.clone()).if_none_match("*").send().await {
            Ok(_) => Ok(true),
            Err(error) if matches!(failure::status(&error), Some(409 | 412)) => Ok(false),
            Err(error) => Err(self.failed("create", key, failure::of_request(&error))),
        }
    }

    pub async fn delete(&self, key: &str) -> Result<()> {
        let sent = self.client.delete_object().bucket(&self.name).key(key).send().await;
        sent.map(drop).map_err(|error| self.failed("delete", key, failure::of_request(&error)))
    }

    /// Deletes the object if it still has this tag. False if the server declines.
    pub async fn delete_version(&self, key: &str, etag: Option<String>) -> Result<bool> {
        match self.client.delete_object().bucket(&self.name).key(key).set_if_match(etag).send().await {
            Ok(_) => Ok(true),
            Err(SdkError::ServiceError(_)) => Ok(false),
            Err(error) => Err(self.failed("delete", key, failure::of_request(&error))),
        }
    }

    /// What `pick` makes of each key with this prefix.
    pub async fn list(&self, prefix: &str, pick: impl Fn(&str) -> Option<String>) -> Result<Vec<String>> {
        let mut pages = self.client.list_objects_v2().bucket(&self.name).prefix(prefix).into_paginator().send();
        let mut picked = Vec::new();
        while let Some(page) = pages.next().await {
            let page = page.map_err(|error| self.failed("list", prefix, failure::of_request(&error)))?;
            picked.extend(page.contents().iter().filter_map(|object| pick(object.key()?)));
        }
        Ok(picked)
    }

    fn put(&self, key: &str, bytes: Vec<u8>) -> PutObjectFluentBuilder {
        let request = self.client.put_object().bucket(&self.name).key(key);
        self.upload.seal(request.content_type("application/json").body(bytes.into()))
    }

    fn failed(&self, verb: &str, key: &str, cause: String) -> Error {
        Error::failed(format!("Cannot {verb} {}: {cause}.", self.place(key)))
    }
}
