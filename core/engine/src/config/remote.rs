//! The remote modules that `tofu init` has installed.

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use yuba_lang::{Diagnostic, Folder, clean_path};

use super::{Version, VersionConstraints};
use crate::{Context, ProviderSource};

const INSTALL: &str = "Run `tofu init` or `tofu get`";

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Manifest {
    modules: Vec<Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Installed {
    key: String,
    source: String,
    dir: String,
    version: Option<String>,
}

impl Manifest {
    /// One that is missing or damaged lists nothing.
    pub fn read(context: &Context, folder: &Folder) -> Manifest {
        let data = context.machine.variable("TF_DATA_DIR").filter(|data| !data.is_empty());
        let data = data.filter(|data| folder.kind(data).is_some()).unwrap_or_else(|| ".terraform".into());
        serde_json::from_slice(&folder.read(&format!("{data}/modules/modules.json")).unwrap_or_default())
            .unwrap_or_default()
    }

    /// The folder of the call at `key`, such as `network.subnets`, if what is installed there is still what it asks for.
    pub fn folder(&self, key: &str, source: &str, wanted: &VersionConstraints) -> Result<String, Diagnostic> {
        let found = self.modules.iter().find(|found| found.key == key).ok_or_else(|| not_installed(source))?;
        if Address::of(&found.source) != Address::of(source) {
            return Err(Diagnostic::error("Module source has changed")
                .detail(format!("What is installed came from `{}`, not from `{source}`.", found.source))
                .help(format!("{INSTALL} again.")));
        }
        let version = found.version.as_ref().and_then(|version| version.parse::<Version>().ok());
        if !wanted.is_empty() && !version.as_ref().is_some_and(|version| wanted.allows(version)) {
            let has = version.map_or("has no version".into(), |version| format!("is version {version}"));
            return Err(Diagnostic::error("Module version has changed")
                .detail(format!("What is installed {has}, but `{wanted}` is needed."))
                .help(format!("{INSTALL} again.")));
        }
        Ok(clean_path(&found.dir))
    }
}

pub(super) fn not_installed(source: &str) -> Diagnostic {
    Diagnostic::error("Module not installed")
        .detail(format!("`{source}` is not a local path, and Yuba downloads no modules."))
        .help(format!("Copy the module in, and start its source with `./`. Or, outside the page: {INSTALL} first."))
}

/// A source with its shorthands spelt out, as the manifest records it.
#[derive(PartialEq)]
struct Address {
    package: String,
    subfolder: String,
    query: Vec<String>,
}

impl Address {
    fn of(source: &str) -> Address {
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (place, query) = source.split_once('?').unwrap_or((source, ""));
        let mut query = Vec::from_iter(query.split('&').map(|pair| decode(&pair.replace('+', " "))));
        query.sort();
        let after_scheme = place.find("://").map_or(0, |at| at + "://".len());
        let (package, subfolder) =
            place.split_at(place[after_scheme..].find("//").map_or(place.len(), |at| after_scheme + at));
        let (getter, location) = package.split_once("::").unwrap_or(("", package));
        let (implied_getter, location, below) = expand(location);
        let getter = if getter.is_empty() { implied_getter } else { getter };
        let subfolder = clean_path(&format!("./{below}/{subfolder}"));
        Address { package: decode(&format!("{getter}::{location}")), subfolder, query }
    }
}

/// What fetches a location, its URL or registry address, and a folder within it.
fn expand(location: &str) -> (&'static str, String, String) {
    let whole = |getter, url| (getter, url, String::new());
    let repository = |path: &str| format!("https://{}.git", path.strip_suffix(".git").unwrap_or(path));
    let (host, path) = location.split_once('/').unwrap_or((location, ""));
    let parts = Vec::from_iter(location.split('/'));
    if location.contains("://") {
        return whole("", location.into());
    }
    if let Some(rest) = location.strip_prefix("git@").and_then(|rest| rest.split_once(':')) {
        return whole("git", format!("ssh://git@{}/{}", rest.0, rest.1.trim_start_matches('/')));
    }
    match (&Vec::from_iter(host.split('.'))[..], &parts[..]) {
        ([""], _) => whole("", format!("file://{location}")),
        (["github", "com"], [_, owner, name, below @ ..]) => {
            ("git", repository(&format!("{host}/{owner}/{name}")), below.join("/"))
        }
        (["bitbucket", "org"], _) => whole("git", repository(location)),
        ([.., "googleapis", "com"], _) => whole("gcs", format!("https://www.googleapis.com/{path}")),
        ([_, "amazonaws", "com"], _) => whole("s3", format!("https://{location}")),
        ([bucket, region @ .., "amazonaws", "com"], _) => {
            whole("s3", format!("https://{}.amazonaws.com/{bucket}/{path}", region.join(".")))
        }
        (_, [_, _, _]) => whole("", format!("{}/{location}", ProviderSource::implied("any").host)),
        _ => whole("", format!("{}/{path}", host.to_lowercase())),
    }
}
