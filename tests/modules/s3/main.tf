module "bucket" {
  source                                = "./terraform-aws-s3-bucket"
  bucket                                = "shop-assets"
  control_object_ownership              = true
  object_ownership                      = "ObjectWriter"
  acl                                   = "private"
  versioning                            = { enabled = true }
  attach_deny_insecure_transport_policy = true
  attach_require_latest_tls_policy      = true
  server_side_encryption_configuration = {
    rule = { apply_server_side_encryption_by_default = { sse_algorithm = "AES256" } }
  }
  cors_rule = [{ allowed_methods = ["GET"], allowed_origins = ["https://example.com"], max_age_seconds = 3000 }]
  lifecycle_rule = [
    {
      id         = "logs"
      enabled    = true
      filter     = { prefix = "logs/" }
      transition = [{ days = 30, storage_class = "STANDARD_IA" }, { days = 60, storage_class = "GLACIER" }]
      expiration = { days = 90 }
    },
    { id = "old", enabled = true, noncurrent_version_expiration = { days = 30 } },
  ]
}

output "arn" { value = module.bucket.s3_bucket_arn }
