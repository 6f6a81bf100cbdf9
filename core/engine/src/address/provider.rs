//! Which provider, and which configuration of it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use yuba_lang::syntax::{ExprKind, StepKind, parse_expression};
use yuba_lang::{Diagnostic, Source};
use yuba_value::Str;

use super::{Key, ModuleAddr};

const DEFAULT_HOST: &str = "registry.opentofu.org";

/// `registry.opentofu.org/hashicorp/aws`
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProviderSource {
    pub host: Str,
    pub namespace: Str,
    pub name: Str,
}

/// One configured instance of a provider: `module.a.provider["…/aws"].west["eu"]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ProviderAddr {
    /// Has no keys: a repeated module cannot configure providers.
    pub module: ModuleAddr,
    pub source: ProviderSource,
    pub alias: Option<Str>,
    pub key: Key,
}

impl ProviderSource {
    /// The provider of `terraform_data` and `terraform_remote_state`.
    pub fn builtin() -> ProviderSource {
        ProviderSource { host: "terraform.io".into(), namespace: "builtin".into(), name: "terraform".into() }
    }

    /// What a local name means when `required_providers` does not list it.
    pub fn implied(name: &str) -> ProviderSource {
        if name == "terraform" {
            return ProviderSource::builtin();
        }
        ProviderSource { host: DEFAULT_HOST.into(), namespace: "hashicorp".into(), name: name.to_lowercase().into() }
    }

    pub fn is_builtin(&self) -> bool {
        self.host == "terraform.io" && self.namespace == "builtin"
    }
}

impl FromStr for ProviderSource {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<ProviderSource, Diagnostic> {
        let is_word = |part: &str| {
            !part.is_empty()
                && part.chars().all(|c| c.is_alphanumeric() || c == '-')
                && !(part.starts_with('-') || part.ends_with('-') || part.contains("--"))
        };
        let is_host = |host: &str| host.split(['.', ':']).all(|part| is_word(&part.replace("--", "")));
        let lower = text.to_lowercase();
        let parts = match lower.split('/').collect::<Vec<_>>()[..] {
            [name] => Some((DEFAULT_HOST, "hashicorp", name)),
            [namespace, name] => Some((DEFAULT_HOST, namespace, name)),
            [host, namespace, name] => Some((host, namespace, name)),
            _ => None,
        };
        match parts {
            Some((host, namespace, name))
                if is_host(host) && is_word(namespace) && is_word(name) && !name.starts_with("terraform-") =>
            {
                Ok(ProviderSource { host: host.into(), namespace: namespace.into(), name: name.into() })
            }
            _ => Err(Diagnostic::error("Invalid provider source")
                .detail(format!("`{text}` is not of the form `[HOST/]NAMESPACE/NAME`, in letters, digits and dashes."))
                .help("Write it like `hashicorp/aws`, without the prefix `terraform-provider-`.")),
        }
    }
}

impl FromStr for ProviderAddr {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<ProviderAddr, Diagnostic> {
        parse_provider(text).ok_or_else(|| {
            Diagnostic::error("Invalid provider address")
                .detail(format!("`{text}` is not of the form `provider[\"HOST/NAMESPACE/NAME\"].ALIAS`."))
        })
    }
}

fn parse_provider(text: &str) -> Option<ProviderAddr> {
    let (module, own) = text.split_at(text.find("provider[\"")?);
    let module = module.trim_end_matches('.').parse().ok()?;
    let expr = parse_expression(&Source::new("address", own)).ok()?;
    let literal = |step: &StepKind| match step {
        StepKind::Index(key) => {
            if let ExprKind::Literal(value) = &key.kind {
                Key::from_value(value)
            } else {
                None
            }
        }
        _ => None,
    };
    let (source, rest) = expr.as_reference()?.1.split_first()?;
    let Key::Name(source) = literal(&source.kind)? else { return None };
    let (alias, key) = match rest.iter().map(|step| &step.kind).collect::<Vec<_>>()[..] {
        [] => (None, Key::Single),
        [StepKind::Attribute(alias)] => (Some(alias.clone()), Key::Single),
        [StepKind::Attribute(alias), key] => (Some(alias.clone()), literal(key)?),
        _ => return None,
    };
    Some(ProviderAddr { module, source: source.parse().ok()?, alias, key })
}

impl fmt::Display for ProviderSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}

impl fmt::Display for ProviderAddr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.module.qualify(format_args!("provider[\"{}\"]", self.source)))?;
        self.alias.iter().try_for_each(|alias| write!(f, ".{alias}{}", self.key))
    }
}
