# AWS_ENDPOINT_URL sends every service to the test's moto server.
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  s3_use_path_style           = true
  max_retries                 = 1

  default_tags {
    tags = { Project = "yuba" }
  }
}

data "aws_availability_zones" "all" {}

resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}

resource "aws_subnet" "private" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 8, count.index)
  availability_zone = data.aws_availability_zones.all.names[count.index]
}

resource "aws_security_group" "web" {
  name   = "web"
  vpc_id = aws_vpc.main.id

  dynamic "ingress" {
    for_each = [80, 443]
    content {
      from_port   = ingress.value
      to_port     = ingress.value
      protocol    = "tcp"
      cidr_blocks = aws_subnet.private[*].cidr_block
    }
  }

  # `egress` is an argument that may be written as blocks. With none generated, it is unset rather than empty.
  dynamic "egress" {
    for_each = []
    content {
      from_port = egress.value
      to_port   = egress.value
      protocol  = "tcp"
    }
  }

  timeouts {
    delete = "2m"
  }
}

data "aws_iam_policy_document" "assume" {
  statement {
    actions = ["sts:AssumeRole"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com"]
    }
  }
}

resource "aws_iam_role" "web" {
  name               = "web"
  assume_role_policy = data.aws_iam_policy_document.assume.json
}

resource "aws_ssm_parameter" "network" {
  name  = "/web/network"
  type  = "String"
  value = aws_vpc.main.id
}

resource "aws_ssm_parameter" "password" {
  name             = "/web/password"
  type             = "SecureString"
  value_wo         = "only written"
  value_wo_version = 1
}

output "subnets" {
  value = aws_subnet.private[*].id
}

output "role" {
  value = provider::aws::arn_parse(aws_iam_role.web.arn).resource
}

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
