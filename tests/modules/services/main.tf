# No module: arguments that hold JSON, and more services.
locals {
  policy = <<-E
    { "Version": "2012-10-17", "Statement": [{ "Effect": "Allow", "Action": "s3:*", "Resource": "*", "Principal": "*" }] }
  E
}
resource "aws_ecr_repository_policy" "a" {
  policy     = local.policy
  repository = "a"
}
resource "aws_iam_group_policy" "a" {
  policy = local.policy
  group  = "a"
}
resource "aws_iam_policy" "a" {
  policy = local.policy

}
resource "aws_iam_role_policy" "a" {
  policy = local.policy
  role   = "a"
}
resource "aws_iam_user_policy" "a" {
  policy = local.policy
  user   = "a"
}
resource "aws_kms_key" "a" {
  policy = local.policy

}
resource "aws_s3_bucket_policy" "a" {
  policy = local.policy
  bucket = "a"
}
resource "aws_sns_topic" "a" {
  policy = local.policy

}
resource "aws_sns_topic_policy" "a" {
  policy = local.policy
  arn    = "arn:aws:sns:eu-west-1:123456789012:a"
}
resource "aws_sqs_queue" "a" {
  policy = local.policy

}
resource "aws_sqs_queue_policy" "a" {
  policy    = local.policy
  queue_url = "https://example.com/a"
}
resource "aws_vpc_endpoint" "a" {
  policy       = local.policy
  vpc_id       = "vpc-1"
  service_name = "com.amazonaws.eu-west-1.s3"
}
resource "aws_secretsmanager_secret" "a" {
  policy = local.policy

}
resource "aws_iam_role" "a" { assume_role_policy = local.policy }
resource "aws_ecs_cluster" "a" { name = "a" }
resource "aws_ecs_task_definition" "a" {
  family                = "a"
  container_definitions = <<-J
   [{"name": "web", "image": "nginx", "memory": 512, "essential": true, "portMappings": [{"containerPort": 80}]}]
  J
}
resource "aws_ecs_service" "a" {
  name            = "a"
  cluster         = aws_ecs_cluster.a.id
  task_definition = aws_ecs_task_definition.a.arn
  desired_count   = 2
}
resource "aws_launch_template" "a" {
  image_id      = "ami-1"
  instance_type = "t3.micro"
}
resource "aws_autoscaling_group" "a" {
  min_size           = 1
  max_size           = 2
  availability_zones = ["eu-west-1a"]
  launch_template {
    id      = aws_launch_template.a.id
    version = aws_launch_template.a.latest_version
  }
}
resource "aws_route_table" "a" {
  vpc_id = "vpc-1"
  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = "igw-1"
  }
}
resource "aws_apigatewayv2_api" "a" {
  name          = "a"
  protocol_type = "HTTP"
}
resource "aws_ecr_repository" "a" { name = "aa" }
resource "aws_cloudwatch_event_rule" "a" { event_pattern = "{ \"source\": [\"aws.ec2\"], \"a\": [1] }" }
resource "aws_rds_cluster" "a" {
  engine              = "aurora-postgresql"
  skip_final_snapshot = true
}
resource "aws_eks_cluster" "a" {
  name     = "a"
  role_arn = aws_iam_role.a.arn
  vpc_config { subnet_ids = ["subnet-1"] }
}
resource "aws_route53_record" "a" {
  zone_id = "Z1"
  name    = "WWW.example.com."
  type    = "A"
  ttl     = 1
  records = ["10.0.0.1"]
}
output "o" { value = [aws_eks_cluster.a.identity[0].oidc[0].issuer, aws_eks_cluster.a.vpc_config[0].cluster_security_group_id] }
