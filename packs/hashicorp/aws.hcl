# What probing the AWS provider cannot learn. docs/packs.md explains each key.

resource "aws_acm_certificate" {
  values = { key_algorithm = "RSA_2048", renewal_summary = [], status = "ISSUED", type = "AMAZON_ISSUED" }
}

resource "aws_api_gateway_rest_api" {
  values = { execution_arn = "arn:{partition}:execute-api:{region}:{account}:{id}", root_resource_id = "{hex:10}" }
}

resource "aws_apigatewayv2_api" {
  values = {
    api_endpoint  = "https://{id}.execute-api.{region}.amazonaws.com"
    execution_arn = "arn:{partition}:execute-api:{region}:{account}:{id}"
  }
}

resource "aws_autoscaling_group" {
  unknown_on_update = { "launch_template.id" = ["name"] }
  values = {
    default_cooldown          = 300
    health_check_type         = "EC2"
    "launch_template.id"      = "lt-0{hex:16}"
    "launch_template.name"    = "template-{hex:8}"
    "launch_template.version" = "$Default"
    service_linked_role_arn   = "arn:{partition}:iam::{account}:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"
  }
}

resource "aws_cloudfront_distribution" {
  values = { domain_name = "d{hex:13}.cloudfront.net", hosted_zone_id = "Z2FDTNDATAQYW2", status = "Deployed" }
}

resource "aws_db_instance" {
  conflicts = [["manage_master_user_password", "password", "password_wo"]]
  needs     = { password_wo = ["password_wo_version"], password_wo_version = ["password_wo"] }
  values = {
    address                = "{identifier}.c{hex:11}.{region}.rds.amazonaws.com"
    allocated_storage      = 20
    backup_target          = "region"
    backup_window          = "03:00-03:30"
    ca_cert_identifier     = "rds-ca-rsa2048-g1"
    database_insights_mode = "standard"
    db_subnet_group_name   = "default"
    endpoint               = "{address}:{port}"
    maintenance_window     = "sun:05:00-sun:05:30"
    network_type           = "IPV4"
    option_group_name      = "default:{engine}"
    parameter_group_name   = "default.{engine}"
    port                   = 3306
    resource_id            = "{id}"
    status                 = "available"
    storage_type           = "gp2"
  }
}

resource "aws_dynamodb_table" {
  samples = {
    "attribute.name" = ["a", "b"]
    billing_mode     = ["PAY_PER_REQUEST"]
    hash_key         = ["a", "b"]
  }
  replaces = { hash_key = "always", name = "always", range_key = "always", region = "always" }
  values = {
    "point_in_time_recovery.enabled" = false
    stream_arn                       = "{arn}/stream/{stream_label}"
    stream_label                     = "{now}"
    "ttl.enabled"                    = false
  }
}

resource "aws_ebs_volume" {
  values = { size = 8, type = "gp2" }
}

resource "aws_ecs_task_definition" {
  values = { arn_without_revision = "arn:{partition}:ecs:{region}:{account}:task-definition/{family}" }
}

resource "aws_eip" {
  values = {
    allocation_id = "{id}"
    carrier_ip    = ""
    domain        = "vpc"
    public_dns    = "ec2-{hex:8}.{region}.compute.amazonaws.com"
  }
}

resource "aws_eks_cluster" {
  values = {
    "access_config.authentication_mode"           = "CONFIG_MAP"
    certificate_authority                         = [{ data = "{letters:64}" }]
    endpoint                                      = "https://{letters:32}.gr7.{region}.eks.amazonaws.com"
    identity                                      = [{ oidc = [{ issuer = "https://oidc.eks.{region}.amazonaws.com/id/{letters:32}" }] }]
    "kubernetes_network_config.ip_family"         = "ipv4"
    "kubernetes_network_config.service_ipv4_cidr" = "172.20.0.0/16"
    platform_version                              = "eks.1"
    version                                       = "1.34"
  }
}

resource "aws_instance" {
  values = {
    ami                                  = "ami-0{hex:16}"
    instance_initiated_shutdown_behavior = "stop"
    instance_state                       = "running"
    "metadata_options.http_endpoint"     = "enabled"
    "metadata_options.http_tokens"       = "required"
    outpost_arn                          = ""
    private_dns                          = "{id}.{region}.compute.internal"
    public_dns                           = "ec2-{hex:8}.{region}.compute.amazonaws.com"
    "root_block_device.device_name"      = "/dev/xvda"
    "root_block_device.volume_size"      = 8
    "root_block_device.volume_type"      = "gp3"
    spot_instance_request_id             = ""
    subnet_id                            = "subnet-0{hex:16}"
    tenancy                              = "default"
  }
}

resource "aws_lambda_function" {
  samples = {
    handler = ["a.run", "b.run"]
    runtime = ["python3.12", "python3.13"]
  }
  values = {
    architectures               = ["x86_64"]
    "ephemeral_storage.size"    = 512
    invoke_arn                  = "arn:{partition}:apigateway:{region}:lambda:path/2015-03-31/functions/{arn}/invocations"
    "logging_config.log_format" = "Text"
    "logging_config.log_group"  = "/aws/lambda/{function_name}"
    qualified_arn               = "{arn}:{version}"
    qualified_invoke_arn        = "arn:{partition}:apigateway:{region}:lambda:path/2015-03-31/functions/{qualified_arn}/invocations"
    signing_job_arn             = ""
    signing_profile_version_arn = ""
    "tracing_config.mode"       = "PassThrough"
    version                     = "$LATEST"
  }
}

resource "aws_lambda_function_url" {
  values = { function_url = "https://{url_id}.lambda-url.{region}.on.aws/", url_id = "{hex:32}" }
}

resource "aws_launch_template" {
  values = { default_version = 1 }
}

resource "aws_lb" {
  values = { dns_name = "{name}-{digits:10}.{region}.elb.amazonaws.com", ip_address_type = "ipv4" }
}

resource "aws_lb_target_group" {
  samples = {
    port     = [80, 81]
    protocol = ["HTTP", "HTTPS"]
    vpc_id   = ["vpc-1", "vpc-2"]
  }
  values = { "health_check.path" = "/", load_balancing_algorithm_type = "round_robin", protocol_version = "HTTP1" }
}

resource "aws_rds_cluster" {
  values = {
    endpoint              = "{cluster_identifier}.cluster-c{hex:11}.{region}.rds.amazonaws.com"
    engine_version_actual = "{engine_version}"
    reader_endpoint       = "{cluster_identifier}.cluster-ro-c{hex:11}.{region}.rds.amazonaws.com"
  }
}

resource "aws_route" {
  values = { instance_id = "", instance_owner_id = "", origin = "CreateRoute", state = "active" }
}

resource "aws_route53_zone" {
  values = {
    name_servers        = ["{primary_name_server}", "ns-{digits:3}.awsdns-{digits:2}.net", "ns-{digits:4}.awsdns-{digits:2}.org", "ns-{digits:4}.awsdns-{digits:2}.co.uk"]
    primary_name_server = "ns-{digits:3}.awsdns-{digits:2}.com"
  }
}

resource "aws_s3_bucket" {
  values = {
    bucket_domain_name          = "{bucket}.s3.amazonaws.com"
    bucket_regional_domain_name = "{bucket}.s3.{region}.amazonaws.com"
    request_payer               = "BucketOwner"
    "versioning.enabled"        = false
    website_domain              = ""
    website_endpoint            = ""
  }
}

resource "aws_s3_bucket_acl" {
  computed_blocks = ["access_control_policy"]
}

resource "aws_s3_bucket_website_configuration" {
  values = { website_domain = "s3-website.{region}.amazonaws.com", website_endpoint = "{bucket}.{website_domain}" }
}

resource "aws_s3_object" {
  values = { content_type = "application/octet-stream", etag = "{hex:32}", storage_class = "STANDARD" }
}

resource "aws_secretsmanager_secret_version" {
  values = { version_stages = ["AWSCURRENT"] }
}

resource "aws_ssm_parameter" {
  values = { data_type = "text", tier = "Standard" }
}

resource "aws_subnet" {
  needs = {
    customer_owned_ipv4_pool        = ["map_customer_owned_ip_on_launch", "outpost_arn"]
    ipv4_netmask_length             = ["ipv4_ipam_pool_id"]
    ipv6_netmask_length             = ["ipv6_ipam_pool_id"]
    map_customer_owned_ip_on_launch = ["customer_owned_ipv4_pool", "outpost_arn"]
  }
  values = {
    private_dns_hostname_type_on_launch = "ip-name"
  }
}

resource "aws_vpc" {
  replaces = { cidr_block = "always" }
  needs = {
    ipv4_netmask_length                  = ["ipv4_ipam_pool_id"]
    ipv6_cidr_block                      = ["ipv6_ipam_pool_id"]
    ipv6_cidr_block_network_border_group = ["assign_generated_ipv6_cidr_block"]
    ipv6_netmask_length                  = ["ipv6_ipam_pool_id"]
  }
  values = {
    cidr_block                           = "10.0.0.0/16"
    dhcp_options_id                      = "dopt-0{hex:16}"
    ipv6_association_id                  = "vpc-cidr-assoc-0{hex:16}"
    ipv6_cidr_block                      = "2001:db8:1{hex:3}:a00::/56"
    ipv6_cidr_block_network_border_group = "{region}"
    main_route_table_id                  = "{default_route_table_id}"
  }
}

resource "aws_lb_listener" {
  samples = {
    "default_action.type"             = ["forward"]
    "default_action.target_group_arn" = ["arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/a/1", "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/b/2"]
  }
}

resource "aws_lb_listener_rule" {
  samples = {
    "action.type"             = ["forward"]
    "action.target_group_arn" = ["arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/a/1", "arn:aws:elasticloadbalancing:us-east-1:123456789012:targetgroup/b/2"]
  }
}

resource "aws_kinesis_stream" {
  samples = {
    shard_count = [1, 2]
  }
}

resource "aws_sfn_state_machine" {
  # Planning one calls AWS, so it cannot be probed.
  legacy   = true
  defaults = { publish = false, type = "STANDARD" }
  replaces = { name = "always", name_prefix = "always", region = "always", type = "always" }
}
