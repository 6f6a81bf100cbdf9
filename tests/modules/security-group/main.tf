resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
}

module "web" {
  source                   = "./terraform-aws-security-group"
  name                     = "web"
  description              = "Web servers"
  vpc_id                   = aws_vpc.main.id
  ingress_cidr_blocks      = ["10.0.0.0/16"]
  ingress_rules            = ["https-443-tcp", "http-80-tcp"]
  ingress_with_cidr_blocks = [{ from_port = 8080, to_port = 8090, protocol = "tcp", cidr_blocks = "10.10.0.0/16" }]
  ingress_with_self        = [{ rule = "all-all" }]
  egress_rules             = ["all-all"]
}

module "database" {
  source = "./terraform-aws-security-group"
  name   = "database"
  vpc_id = aws_vpc.main.id

  computed_ingress_with_source_security_group_id           = [{ rule = "mysql-tcp", source_security_group_id = module.web.security_group_id }]
  number_of_computed_ingress_with_source_security_group_id = 1
}
