//! The arguments in `remote_state` with which Terragrunt creates a bucket or table. No backend sees them.

const S3: &[&str] = &[
    "accesslogging_bucket_name",
    "accesslogging_bucket_tags",
    "accesslogging_target_object_partition_date_source",
    "accesslogging_target_prefix",
    "bucket_sse_algorithm",
    "bucket_sse_kms_key_id",
    "disable_aws_client_checksums",
    "disable_bucket_update",
    "dynamodb_table_tags",
    "enable_lock_table_ssencryption",
    "s3_bucket_tags",
    "skip_accesslogging_bucket_acl",
    "skip_accesslogging_bucket_enforced_tls",
    "skip_accesslogging_bucket_public_access_blocking",
    "skip_accesslogging_bucket_ssencryption",
    "skip_bucket_accesslogging",
    "skip_bucket_enforced_tls",
    "skip_bucket_public_access_blocking",
    "skip_bucket_root_access",
    "skip_bucket_ssencryption",
    "skip_bucket_versioning",
];

const GCS: &[&str] = &[
    "enable_bucket_policy_only",
    "gcs_bucket_labels",
    "location",
    "project",
    "skip_bucket_creation",
    "skip_bucket_versioning",
];

pub fn is_terragrunts_own(backend: &str, argument: &str) -> bool {
    match backend {
        "s3" => S3.contains(&argument),
        "gcs" => GCS.contains(&argument),
        _ => false,
    }
}
