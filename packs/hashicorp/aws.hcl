# What the AWS provider's schema does not tell. docs/simulation.md explains each key.
source  = "registry.opentofu.org/hashicorp/aws"
version = "6.46.0"

resource "aws_vpc" {
  legacy   = true
  defaults = { enable_dns_support = true, instance_tenancy = "default" }
  replaces = {
    cidr_block          = "always"
    instance_tenancy    = { unless_to = ["default"] }
    ipv4_ipam_pool_id   = "always"
    ipv4_netmask_length = "always"
    region              = "always"
  }
  choices = { instance_tenancy = ["default", "dedicated"] }
  conflicts = [
    ["cidr_block", "ipv4_netmask_length"],
    ["assign_generated_ipv6_cidr_block", "ipv6_ipam_pool_id"],
    ["ipv6_cidr_block", "ipv6_netmask_length"],
  ]
  needs = {
    ipv4_netmask_length                  = ["ipv4_ipam_pool_id"]
    ipv6_cidr_block                      = ["ipv6_ipam_pool_id"]
    ipv6_cidr_block_network_border_group = ["assign_generated_ipv6_cidr_block"]
    ipv6_netmask_length                  = ["ipv6_ipam_pool_id"]
  }
  values = {
    arn                                  = "arn:{partition}:ec2:{region}:{account}:vpc/{id}"
    cidr_block                           = "10.0.0.0/16"
    default_network_acl_id               = "acl-0{hex:16}"
    default_route_table_id               = "rtb-0{hex:16}"
    default_security_group_id            = "sg-0{hex:16}"
    dhcp_options_id                      = "dopt-0{hex:16}"
    ipv6_association_id                  = "vpc-cidr-assoc-0{hex:16}"
    ipv6_cidr_block                      = "2001:db8:1{hex:3}:a00::/56"
    ipv6_cidr_block_network_border_group = "{region}"
    main_route_table_id                  = "{default_route_table_id}"
  }
}

resource "aws_subnet" {
  legacy = true
  defaults = {
    assign_ipv6_address_on_creation                = false
    enable_dns64                                   = false
    enable_resource_name_dns_a_record_on_launch    = false
    enable_resource_name_dns_aaaa_record_on_launch = false
    ipv6_native                                    = false
    map_public_ip_on_launch                        = false
  }
  replaces = {
    availability_zone    = "always"
    availability_zone_id = "always"
    cidr_block           = "always"
    ipv4_ipam_pool_id    = "always"
    ipv4_netmask_length  = "always"
    ipv6_ipam_pool_id    = "always"
    ipv6_native          = "always"
    ipv6_netmask_length  = "always"
    outpost_arn          = "always"
    region               = "always"
    vpc_id               = "always"
  }
  conflicts = [["availability_zone", "availability_zone_id"], ["cidr_block", "ipv4_netmask_length"]]
  needs = {
    customer_owned_ipv4_pool        = ["map_customer_owned_ip_on_launch", "outpost_arn"]
    ipv4_netmask_length             = ["ipv4_ipam_pool_id"]
    ipv6_netmask_length             = ["ipv6_ipam_pool_id"]
    map_customer_owned_ip_on_launch = ["customer_owned_ipv4_pool", "outpost_arn"]
  }
  values = {
    arn                                 = "arn:{partition}:ec2:{region}:{account}:subnet/{id}"
    availability_zone                   = "{region}a"
    availability_zone_id                = "{region}-az1"
    private_dns_hostname_type_on_launch = "ip-name"
  }
}

resource "aws_db_instance" {
  legacy = true
  defaults = {
    apply_immediately            = false
    auto_minor_version_upgrade   = true
    copy_tags_to_snapshot        = false
    dedicated_log_volume         = false
    delete_automated_backups     = true
    monitoring_interval          = 0
    performance_insights_enabled = false
    publicly_accessible          = false
    skip_final_snapshot          = false
  }
  replaces = {
    availability_zone           = "always"
    backup_target               = "always"
    character_set_name          = "always"
    custom_iam_instance_profile = "always"
    db_name                     = "always"
    engine                      = "always"
    kms_key_id                  = "always"
    nchar_character_set_name    = "always"
    region                      = "always"
    restore_to_point_in_time    = "always"
    snapshot_identifier         = "always"
    storage_encrypted           = "always"
    timezone                    = "always"
    username                    = "always"
  }
  pairs     = { engine_version = "engine_version_actual" }
  conflicts = [["identifier", "identifier_prefix"], ["manage_master_user_password", "password", "password_wo"]]
  needs     = { password_wo = ["password_wo_version"], password_wo_version = ["password_wo"] }
  values = {
    address                = "{identifier}.c{hex:11}.{region}.rds.amazonaws.com"
    allocated_storage      = 20
    arn                    = "arn:{partition}:rds:{region}:{account}:db:{identifier}"
    availability_zone      = "{region}a"
    backup_target          = "region"
    backup_window          = "03:00-03:30"
    ca_cert_identifier     = "rds-ca-rsa2048-g1"
    database_insights_mode = "standard"
    db_subnet_group_name   = "default"
    endpoint               = "{address}:{port}"
    hosted_zone_id         = "Z{letters:13}"
    id                     = "db-{letters:26}"
    identifier             = "{identifier_prefix}{digits:26}"
    identifier_prefix      = "terraform-"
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

resource "aws_autoscaling_group" {
  legacy = true
  defaults = {
    force_delete                     = false
    force_delete_warm_pool           = false
    health_check_grace_period        = 300
    ignore_failed_scaling_activities = false
    metrics_granularity              = "1Minute"
    protect_from_scale_in            = false
    wait_for_capacity_timeout        = "10m"

    "availability_zone_distribution.capacity_distribution_strategy" = "balanced-best-effort"
    "instance_refresh.preferences.max_healthy_percentage"           = 100
    "instance_refresh.preferences.min_healthy_percentage"           = 90
    "instance_refresh.preferences.scale_in_protected_instances"     = "Ignore"
    "instance_refresh.preferences.skip_matching"                    = false
    "instance_refresh.preferences.standby_instances"                = "Ignore"
    "warm_pool.instance_reuse_policy.reuse_on_scale_in"             = false
    "warm_pool.max_group_prepared_capacity"                         = -1
    "warm_pool.min_size"                                            = 0
    "warm_pool.pool_state"                                          = "Stopped"
  }
  replaces = {
    "initial_lifecycle_hook.name" = "always"
    name                          = "always"
    name_prefix                   = "always"
    region                        = "always"
  }
  computed_blocks = [
    "availability_zone_distribution",
    "capacity_reservation_specification",
    "launch_template",
    "mixed_instances_policy",
    "traffic_source",
  ]
  unknown_on_update = { "launch_template.id" = ["name"] }
  needs_one_of      = [["launch_configuration", "launch_template", "mixed_instances_policy"]]
  conflicts = [
    ["availability_zones", "vpc_zone_identifier"],
    ["launch_configuration", "launch_template", "mixed_instances_policy"],
    ["name", "name_prefix"],
  ]
  values = {
    arn                       = "arn:{partition}:autoscaling:{region}:{account}:autoScalingGroup:{uuid}:autoScalingGroupName/{name}"
    default_cooldown          = 300
    health_check_type         = "EC2"
    id                        = "{name}"
    "launch_template.id"      = "lt-0{hex:16}"
    "launch_template.name"    = "template-{hex:8}"
    "launch_template.version" = "$Default"
    name_prefix               = "terraform-"
    service_linked_role_arn   = "arn:{partition}:iam::{account}:role/aws-service-role/autoscaling.amazonaws.com/AWSServiceRoleForAutoScaling"
  }
}
