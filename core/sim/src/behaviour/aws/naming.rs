//! What AWS's ids and ARNs look like, as patterns for [`crate::pack::Facts::values`].
//! They hold for a resource and for the data source of the same name. A pack's own `values` come first.

use yuba_engine::BlockSchema;

/// Types of EC2, without `aws_`: the prefix of the id, and the noun in the ARN.
const EC2: &[(&str, &str, &str)] = &[
    ("ami", "ami", "image"),
    ("customer_gateway", "cgw", "customer-gateway"),
    ("ebs_snapshot", "snap", "snapshot"),
    ("ebs_volume", "vol", "volume"),
    ("ec2_managed_prefix_list", "pl", "prefix-list"),
    ("ec2_transit_gateway", "tgw", "transit-gateway"),
    ("ec2_transit_gateway_route_table", "tgw-rtb", "transit-gateway-route-table"),
    ("ec2_transit_gateway_vpc_attachment", "tgw-attach", "transit-gateway-attachment"),
    ("egress_only_internet_gateway", "eigw", "egress-only-internet-gateway"),
    ("eip", "eipalloc", "elastic-ip"),
    ("eip_association", "eipassoc", "elastic-ip"),
    ("flow_log", "fl", "vpc-flow-log"),
    ("instance", "i", "instance"),
    ("internet_gateway", "igw", "internet-gateway"),
    ("launch_template", "lt", "launch-template"),
    ("nat_gateway", "nat", "natgateway"),
    ("network_acl", "acl", "network-acl"),
    ("network_interface", "eni", "network-interface"),
    ("prefix_list", "pl", "prefix-list"),
    ("route_table", "rtb", "route-table"),
    ("route_table_association", "rtbassoc", "route-table"),
    ("security_group", "sg", "security-group"),
    ("subnet", "subnet", "subnet"),
    ("vpc", "vpc", "vpc"),
    ("vpc_dhcp_options", "dopt", "dhcp-options"),
    ("vpc_endpoint", "vpce", "vpc-endpoint"),
    ("vpc_ipv4_cidr_block_association", "vpc-cidr-assoc", "vpc"),
    ("vpc_peering_connection", "pcx", "vpc-peering-connection"),
    ("vpc_security_group_egress_rule", "sgr", "security-group-rule"),
    ("vpc_security_group_ingress_rule", "sgr", "security-group-rule"),
    ("vpn_connection", "vpn", "vpn-connection"),
    ("vpn_gateway", "vgw", "vpn-gateway"),
];

/// Other common types: the id, and what follows the account in the ARN.
/// Where the id comes from a name, the cloud refuses a second object of that name.
const NAMED: &[(&str, &str, &str)] = &[
    ("acm_certificate", "{arn}", "certificate/{uuid}"),
    ("api_gateway_rest_api", "{hex:10}", "/restapis/{id}"),
    ("apigatewayv2_api", "{hex:10}", "/apis/{id}"),
    ("autoscaling_group", "{name}", "autoScalingGroup:{uuid}:autoScalingGroupName/{name}"),
    ("cloudfront_distribution", "E{letters:13}", "distribution/{id}"),
    ("cloudwatch_event_bus", "{name}", "event-bus/{name}"),
    ("cloudwatch_event_rule", "{name}", "rule/{name}"),
    ("cloudwatch_log_group", "{name}", "log-group:{name}"),
    ("cloudwatch_metric_alarm", "{alarm_name}", "alarm:{alarm_name}"),
    ("cognito_user_pool", "{region}_{letters:9}", "userpool/{id}"),
    ("db_instance", "db-{letters:26}", "db:{identifier}"),
    ("db_option_group", "{name}", "og:{name}"),
    ("db_parameter_group", "{name}", "pg:{name}"),
    ("db_subnet_group", "{name}", "subgrp:{name}"),
    ("dynamodb_table", "{name}", "table/{name}"),
    ("ecr_repository", "{name}", "repository/{name}"),
    ("ecs_cluster", "{arn}", "cluster/{name}"),
    ("ecs_service", "{arn}", "service/{hex:8}/{name}"),
    ("ecs_task_definition", "{family}-{hex:8}", "task-definition/{family}:{revision}"),
    ("efs_file_system", "fs-0{hex:16}", "file-system/{id}"),
    ("eks_cluster", "{name}", "cluster/{name}"),
    ("eks_node_group", "{cluster_name}:{node_group_name}", "nodegroup/{cluster_name}/{node_group_name}/{uuid}"),
    ("elasticache_cluster", "{cluster_id}", "cluster:{cluster_id}"),
    ("elasticache_subnet_group", "{name}", "subnetgroup:{name}"),
    ("elb", "{name}", "loadbalancer/{name}"),
    ("iam_access_key", "AKIA{letters:16}", "user/{user}"),
    ("iam_group", "{name}", "group{path}{name}"),
    ("iam_group_policy", "{group}:{name}", "group/{group}"),
    ("iam_group_policy_attachment", "{group}/{policy_arn}", "group/{group}"),
    ("iam_instance_profile", "{name}", "instance-profile{path}{name}"),
    ("iam_policy", "{arn}", "policy{path}{name}"),
    ("iam_role", "{name}", "role{path}{name}"),
    ("iam_role_policy", "{role}:{name}", "role/{role}"),
    ("iam_role_policy_attachment", "{role}/{policy_arn}", "role/{role}"),
    ("iam_user", "{name}", "user{path}{name}"),
    ("iam_user_policy", "{user}:{name}", "user/{user}"),
    ("iam_user_policy_attachment", "{user}/{policy_arn}", "user/{user}"),
    ("key_pair", "{key_name}", "key-pair/{key_name}"),
    ("kinesis_stream", "{arn}", "stream/{name}"),
    ("kms_alias", "{name}", "{name}"),
    ("kms_key", "{uuid}", "key/{id}"),
    ("lambda_function", "{function_name}", "function:{function_name}"),
    ("launch_configuration", "{name}", "launchConfiguration:{uuid}:launchConfigurationName/{name}"),
    ("lb", "{arn}", "loadbalancer/{arn_suffix}"),
    ("lb_listener", "{arn}", "listener/app/{hex:16}/{hex:16}"),
    ("lb_listener_rule", "{arn}", "listener-rule/app/{hex:16}/{hex:16}"),
    ("lb_target_group", "{arn}", "{arn_suffix}"),
    ("rds_cluster", "{cluster_identifier}", "cluster:{cluster_identifier}"),
    ("rds_cluster_instance", "{identifier}", "db:{identifier}"),
    ("route", "r-{route_table_id}{digits:10}", "route-table/{route_table_id}"),
    ("route53_record", "{zone_id}_{name}_{type}{set_identifier}", "hostedzone/{zone_id}"),
    ("route53_zone", "Z{letters:20}", "hostedzone/{id}"),
    ("s3_bucket", "{bucket}", "{bucket}"),
    ("s3_object", "{bucket}/{key}", "{bucket}/{key}"),
    ("secretsmanager_secret", "{arn}", "secret:{name}-{letters:6}"),
    ("security_group_rule", "sgrule-{digits:10}", "security-group/{security_group_id}"),
    ("sfn_state_machine", "{arn}", "stateMachine:{name}"),
    ("sns_topic", "{arn}", "{name}"),
    ("sqs_queue", "https://sqs.{region}.amazonaws.com/{account}/{name}", "{name}"),
    ("ssm_parameter", "{name}", "parameter{/name}"),
];

/// The start of a type's name, and its service where that is not simply the first word.
const SERVICES: &[(&str, &str)] = &[
    ("acmpca_", "acm-pca"),
    ("api_gateway_", "apigateway"),
    ("apigatewayv2_", "apigateway"),
    ("cloudwatch_event_", "events"),
    ("cloudwatch_log_", "logs"),
    ("cognito_identity_pool", "cognito-identity"),
    ("cognito_", "cognito-idp"),
    ("db_", "rds"),
    ("directory_service_", "ds"),
    ("docdb_", "rds"),
    ("dx_", "directconnect"),
    ("ebs_", "ec2"),
    ("efs_", "elasticfilesystem"),
    ("elastic_beanstalk_", "elasticbeanstalk"),
    ("elasticsearch_", "es"),
    ("elb", "elasticloadbalancing"),
    ("emr_", "elasticmapreduce"),
    ("key_pair", "ec2"),
    ("kinesis_firehose_", "firehose"),
    ("launch_configuration", "autoscaling"),
    ("lb", "elasticloadbalancing"),
    ("msk_", "kafka"),
    ("neptune_", "rds"),
    ("network_", "ec2"),
    ("networkfirewall_", "network-firewall"),
    ("opensearch_", "es"),
    ("placement_group", "ec2"),
    ("prometheus_", "aps"),
    ("service_discovery_", "servicediscovery"),
    ("sesv2_", "ses"),
    ("sfn_", "states"),
    ("ssoadmin_", "sso"),
    ("vpc_", "ec2"),
    ("vpclattice_", "vpc-lattice"),
    ("vpn_", "ec2"),
];

pub(super) fn ec2_prefix(ty: &str) -> Option<&'static str> {
    row(EC2, ty.strip_prefix("aws_")?).map(|(prefix, _)| prefix)
}

fn row(table: &[(&str, &'static str, &'static str)], kind: &str) -> Option<(&'static str, &'static str)> {
    table.iter().find(|(own, ..)| *own == kind).map(|(_, id, arn)| (*id, *arn))
}

/// For the string attribute `name`, which is at the top of the type unless `is_nested`.
pub(crate) fn usual_pattern(ty: &str, block: &BlockSchema, name: &str, is_nested: bool) -> Option<String> {
    let kind = ty.strip_prefix("aws_")?;
    let kind = kind.strip_prefix("default_").unwrap_or(kind);
    let kind = if kind.starts_with("alb") { kind.strip_prefix('a')? } else { kind };
    let has = |name: &str| block.attributes.contains_key(name);
    let pattern = match name {
        "id" if !is_nested => return id(ty, kind, block),
        "arn" if !is_nested => return Some(arn(kind, block)),
        "arn_suffix" if kind == "lb" => "app/{name}/{hex:16}",
        "arn_suffix" => "targetgroup/{name}/{hex:16}",
        "availability_zone" => "{region}a",
        "cidr_block" if kind == "vpc" => "172.31.0.0/16",
        "cidr_block" => "172.31.0.0/20",
        "hosted_zone_id" => "Z{letters:13}",
        "zone_id" if kind == "route53_zone" => "{id}",
        "zone_id" => "Z{letters:13}",
        "key_id" if kind == "kms_key" => "{id}",
        "owner" | "owner_id" | "account_id" | "aws_account_id" | "owner_account_id" | "registry_id" => "{account}",
        "path" if kind.starts_with("iam_") => "/",
        "unique_id" => "AROA{letters:17}",
        "url" if kind == "sqs_queue" => "{id}",
        "repository_url" => "{account}.dkr.ecr.{region}.amazonaws.com/{name}",
        "dns_name" | "domain_name" | "endpoint" | "address" => {
            return Some(format!("{{hex:10}}.{}.{{region}}.amazonaws.com", service(kind)));
        }
        "kms_key_arn" | "target_key_arn" => "arn:{partition}:kms:{region}:{account}:key/{uuid}",
        "secret_arn" => "arn:{partition}:secretsmanager:{region}:{account}:secret:{uuid}",
        _ if name.ends_with("role_arn") => "arn:{partition}:iam::{account}:role/role-{hex:8}",
        _ => {
            if let Some(noun) = name.strip_suffix("_arn").or((name == "arn").then_some("resource")) {
                let is_own = !is_nested && kind.ends_with(noun);
                let other = format!("{}{}/{{hex:16}}", start_of_arn(service(kind)), noun.replace('_', "-"));
                return Some(if is_own && has("arn") { "{arn}".into() } else { other });
            }
            let noun = name.strip_suffix("_id")?;
            if !is_nested && has("id") && kind.ends_with(noun) && row(NAMED, kind).is_none() {
                return Some("{id}".into());
            }
            let known = EC2.iter().find(|(own, ..)| noun.ends_with(own) || own.strip_prefix("ebs_") == Some(noun));
            return known.map(|(_, prefix, _)| format!("{prefix}-0{{hex:16}}"));
        }
    };
    Some(pattern.into())
}

fn id(ty: &str, kind: &str, block: &BlockSchema) -> Option<String> {
    let is_required = |name: &str| block.attributes.get(name).is_some_and(|attribute| attribute.required);
    // `aws_default_route_table` and its like adopt an object, and take its id.
    let adopted = format!("{}_id", ty.trim_start_matches("aws_"));
    match (row(EC2, kind), row(NAMED, kind)) {
        _ if is_required(&adopted) && ty.starts_with("aws_default_") => Some(format!("{{{adopted}}}")),
        (Some((prefix, _)), _) => Some(format!("{prefix}-0{{hex:16}}")),
        (_, Some((id, _))) => Some(id.into()),
        _ if kind.starts_with("s3_bucket_") && is_required("bucket") => {
            let part = ["name", "key"].into_iter().find(|name| is_required(name));
            Some(part.map_or("{bucket}".into(), |part| format!("{{bucket}}:{{{part}}}")))
        }
        _ => None,
    }
}

fn arn(kind: &str, block: &BlockSchema) -> String {
    let resource = match (row(EC2, kind), row(NAMED, kind)) {
        (Some((_, noun)), _) => format!("{noun}/{{id}}"),
        (_, Some((_, resource))) => resource.into(),
        _ => {
            let noun = kind.split_once('_').map_or(kind, |(_, noun)| noun).replace('_', "-");
            let is_named = block.attributes.get("name").is_some_and(|name| name.required);
            format!("{noun}/{}", if is_named { "{name}" } else { "{id}" })
        }
    };
    start_of_arn(service(kind)) + &resource
}

fn service(kind: &str) -> &str {
    let listed = SERVICES.iter().find(|(start, _)| kind.starts_with(start)).map(|(_, service)| *service);
    row(EC2, kind).map(|_| "ec2").or(listed).or(kind.split('_').next()).unwrap_or(kind)
}

fn start_of_arn(service: &str) -> String {
    let place = match service {
        "s3" | "route53" => ":",
        "iam" | "cloudfront" | "organizations" | "globalaccelerator" | "networkmanager" | "waf" => ":{account}",
        "apigateway" => "{region}:",
        _ => "{region}:{account}",
    };
    format!("arn:{{partition}}:{service}:{place}:")
}
