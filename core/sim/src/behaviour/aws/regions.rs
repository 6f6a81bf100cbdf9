//! AWS's regions and partitions.

pub(super) struct Region {
    pub name: &'static str,
    pub description: &'static str,
    /// The last letter of each availability zone's name.
    pub zones: &'static str,
}

const fn region(name: &'static str, description: &'static str, zones: &'static str) -> Region {
    Region { name, description, zones }
}

pub(super) const REGIONS: &[Region] = &[
    region("af-south-1", "Africa (Cape Town)", "abc"),
    region("ap-east-1", "Asia Pacific (Hong Kong)", "abc"),
    region("ap-northeast-1", "Asia Pacific (Tokyo)", "acd"),
    region("ap-northeast-2", "Asia Pacific (Seoul)", "abcd"),
    region("ap-northeast-3", "Asia Pacific (Osaka)", "abc"),
    region("ap-south-1", "Asia Pacific (Mumbai)", "abc"),
    region("ap-south-2", "Asia Pacific (Hyderabad)", "abc"),
    region("ap-southeast-1", "Asia Pacific (Singapore)", "abc"),
    region("ap-southeast-2", "Asia Pacific (Sydney)", "abc"),
    region("ap-southeast-3", "Asia Pacific (Jakarta)", "abc"),
    region("ap-southeast-4", "Asia Pacific (Melbourne)", "abc"),
    region("ca-central-1", "Canada (Central)", "abd"),
    region("ca-west-1", "Canada West (Calgary)", "abc"),
    region("cn-north-1", "China (Beijing)", "abd"),
    region("cn-northwest-1", "China (Ningxia)", "abc"),
    region("eu-central-1", "Europe (Frankfurt)", "abc"),
    region("eu-central-2", "Europe (Zurich)", "abc"),
    region("eu-north-1", "Europe (Stockholm)", "abc"),
    region("eu-south-1", "Europe (Milan)", "abc"),
    region("eu-south-2", "Europe (Spain)", "abc"),
    region("eu-west-1", "Europe (Ireland)", "abc"),
    region("eu-west-2", "Europe (London)", "abc"),
    region("eu-west-3", "Europe (Paris)", "abc"),
    region("il-central-1", "Israel (Tel Aviv)", "abc"),
    region("me-central-1", "Middle East (UAE)", "abc"),
    region("me-south-1", "Middle East (Bahrain)", "abc"),
    region("sa-east-1", "South America (Sao Paulo)", "abc"),
    region("us-east-1", "US East (N. Virginia)", "abcdef"),
    region("us-east-2", "US East (Ohio)", "abc"),
    region("us-gov-east-1", "AWS GovCloud (US-East)", "abc"),
    region("us-gov-west-1", "AWS GovCloud (US-West)", "abc"),
    region("us-west-1", "US West (N. California)", "ac"),
    region("us-west-2", "US West (Oregon)", "abcd"),
];

pub(super) fn find(name: &str) -> Option<&'static Region> {
    REGIONS.iter().find(|region| region.name == name)
}

pub(super) fn partition(region: &str) -> &'static str {
    match region {
        _ if region.starts_with("cn-") => "aws-cn",
        _ if region.starts_with("us-gov-") => "aws-us-gov",
        _ => "aws",
    }
}

pub(super) fn dns_suffix(partition: &str) -> &'static str {
    if partition == "aws-cn" { "amazonaws.com.cn" } else { "amazonaws.com" }
}

/// Each zone's name and id, such as `ap-southeast-2a` and `apse2-az1`.
pub(super) fn zones(region: &str) -> impl Iterator<Item = (String, String)> {
    let mut short = region.replace('-', "");
    for (word, letter) in [("north", "n"), ("south", "s"), ("east", "e"), ("west", "w"), ("central", "c"), ("gov", "g")]
    {
        short = short.replace(word, letter);
    }
    let letters = find(region).map_or("abc", |region| region.zones).chars();
    letters.zip(1..).map(move |(letter, number)| (format!("{region}{letter}"), format!("{short}-az{number}")))
}
