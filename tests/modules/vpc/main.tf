data "aws_availability_zones" "available" {}

module "vpc" {
  source             = "./terraform-aws-vpc"
  name               = "shop"
  cidr               = "10.0.0.0/16"
  azs                = slice(data.aws_availability_zones.available.names, 0, 3)
  private_subnets    = ["10.0.1.0/24", "10.0.2.0/24", "10.0.3.0/24"]
  public_subnets     = ["10.0.101.0/24", "10.0.102.0/24", "10.0.103.0/24"]
  enable_nat_gateway = true
  tags               = { Environment = "dev" }
}

output "vpc_id" { value = module.vpc.vpc_id }
output "nat_addresses" { value = module.vpc.nat_public_ips }
