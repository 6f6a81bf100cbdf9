module "role" {
  source                  = "./terraform-aws-iam/modules/iam-role"
  name                    = "deploy"
  create_instance_profile = true
  trust_policy_permissions = {
    Servers = {
      actions    = ["sts:AssumeRole", "sts:TagSession"]
      principals = [{ type = "Service", identifiers = ["ec2.amazonaws.com", "lambda.amazonaws.com"] }]
      condition  = [{ test = "StringEquals", variable = "sts:ExternalId", values = ["shop"] }]
    }
  }
  policies                  = { read = "arn:aws:iam::aws:policy/ReadOnlyAccess" }
  create_inline_policy      = true
  inline_policy_permissions = { Read = { actions = ["s3:GetObject", "s3:ListBucket"], resources = ["*"] } }
}

module "group" {
  source = "./terraform-aws-iam/modules/iam-group"
  name   = "developers"
  users  = [module.user.name]
}

module "user" {
  source = "./terraform-aws-iam/modules/iam-user"
  name   = "ci"
}
