# Shared by every trial. The real provider finds moto through AWS_ENDPOINT_URL; the simulation needs none of this.
provider "aws" {
  region                  = "eu-west-1"
  access_key              = "test"
  secret_key              = "test"
  skip_metadata_api_check = true
  s3_use_path_style       = true
  max_retries             = 1
  default_tags {
    tags = { Project = "shop" }
  }
}
