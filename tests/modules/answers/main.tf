# No module: data sources and functions whose answers are exact.
data "aws_iam_policy_document" "empty" {}
data "aws_iam_policy_document" "full" {
  policy_id = "shop"
  statement {
    sid       = "Read"
    actions   = ["s3:GetObject", "s3:ListBucket", "ec2:Describe*"]
    resources = ["arn:aws:s3:::b/&{aws:username}/*", "arn:aws:s3:::b", "a<b>&é"]
    principals {
      type        = "Service"
      identifiers = ["ec2.amazonaws.com", "lambda.amazonaws.com", "a.amazonaws.com"]
    }
    principals {
      type        = "AWS"
      identifiers = ["2"]
    }
    principals {
      type        = "AWS"
      identifiers = ["1", "3"]
    }
    condition {
      test     = "StringLike"
      variable = "s3:prefix"
      values   = ["", "home/", "a/&{aws:username}/"]
    }
    condition {
      test     = "StringLike"
      variable = "s3:prefix"
      values   = ["b"]
    }
    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = ["false"]
    }
    condition {
      test     = "Null"
      variable = "none"
      values   = []
    }
  }
  statement {
    effect        = "Deny"
    not_actions   = ["s3:*"]
    not_resources = ["*"]
    actions       = []
    principals {
      type        = "*"
      identifiers = ["*"]
    }
    not_principals {
      type        = "AWS"
      identifiers = ["*"]
    }
  }
  statement {}
}
data "aws_iam_policy_document" "merged" {
  source_policy_documents = [
    data.aws_iam_policy_document.full.json,
    "",
    jsonencode({
      Id = "other", Version = "2008-10-17"
      Statement = [{
        Sid       = "Old", Effect = "Allow", Action = ["a:a", "b:b"], Resource = ["one"]
        Principal = { AWS = ["1", "3", "2"], Service = ["x"] }
        Condition = { Bool = { a = true }, Numeric = { b = 1, d = ["one"], e = 1.5, c = ["1", "2"] } }
      }, { Sid = "Gone", Effect = "Allow", Principal = "*" }]
    }),
  ]
  override_policy_documents = [
    jsonencode({ Statement = [{ Sid = "Own", Effect = "Deny", Action = "*" }, { Action = "x:y" }] }),
  ]
  statement {
    sid     = "Own"
    actions = ["a:b"]
  }
  statement {
    sid     = "Gone"
    actions = ["c:d"]
  }
}
data "aws_iam_policy_document" "repeated" {
  statement {
    condition {
      test     = "StringEquals"
      variable = "aws:SourceVpc"
      values   = ["a"]
    }
    principals {
      type        = "AWS"
      identifiers = ["a"]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:SourceVpc"
      values   = ["c", "b"]
    }
    principals {
      type        = "AWS"
      identifiers = ["c", "b"]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:SourceVpc"
      values   = ["d"]
    }
    principals {
      type        = "AWS"
      identifiers = ["d"]
    }
    condition {
      test     = "StringEquals"
      variable = "aws:SourceVpc"
      values   = ["e", "f", "g"]
    }
    principals {
      type        = "AWS"
      identifiers = ["e", "f", "g"]
    }
  }
}
data "aws_region" "a" {}
data "aws_region" "other" { region = "ap-southeast-2" }
data "aws_partition" "a" {}
data "aws_service_principal" "a" { service_name = "ec2" }
data "aws_arn" "a" { arn = "arn:aws:rds:eu-west-1:123456789012:db:mysql-db" }
data "aws_default_tags" "a" {}
data "aws_iam_session_context" "a" { arn = "arn:aws:iam::123456789012:user/me" }

resource "terraform_data" "answers" {
  input = {
    empty    = [for name in ["id", "json", "minified_json"] : data.aws_iam_policy_document.empty[name]]
    full     = [for name in ["id", "json", "minified_json"] : data.aws_iam_policy_document.full[name]]
    merged   = [for name in ["id", "json", "minified_json"] : data.aws_iam_policy_document.merged[name]]
    repeated = [for name in ["id", "json", "minified_json"] : data.aws_iam_policy_document.repeated[name]]

    regions   = [data.aws_region.a, data.aws_region.other]
    partition = data.aws_partition.a
    principal = data.aws_service_principal.a
    arn       = data.aws_arn.a
    tags      = data.aws_default_tags.a
    session   = data.aws_iam_session_context.a
    parsed    = provider::aws::arn_parse("arn:aws:iam::444455556666:role/example")
    built     = provider::aws::arn_build("aws", "iam", "", "444455556666", "role/example")
    trimmed   = provider::aws::trim_iam_role_path("arn:aws:iam::444455556666:role/a/b/example")
    agents    = [provider::aws::user_agent("a", "1", "c"), provider::aws::user_agent("a", "", "")]
  }
}

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
