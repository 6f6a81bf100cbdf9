module "db" {
  source                      = "./terraform-aws-rds"
  identifier                  = "shop"
  engine                      = "mysql"
  engine_version              = "8.0"
  family                      = "mysql8.0"
  major_engine_version        = "8.0"
  instance_class              = "db.t3.micro"
  allocated_storage           = 20
  db_name                     = "shop"
  username                    = "admin"
  skip_final_snapshot         = true
  create_db_subnet_group      = true
  subnet_ids                  = ["subnet-12345678", "subnet-87654321"]
  create_monitoring_role      = true
  monitoring_interval         = 30
  create_cloudwatch_log_group = true
  parameters                  = [{ name = "character_set_client", value = "utf8mb4" }]

  enabled_cloudwatch_logs_exports = ["general"]
}

output "endpoint" { value = module.db.db_instance_endpoint }
output "secret" { value = module.db.db_instance_master_user_secret_arn }
