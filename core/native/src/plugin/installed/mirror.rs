//! A folder of provider packages, laid out as `HOST/NAMESPACE/NAME/VERSION/OS_ARCH/`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use yuba_engine::{ProviderSource, Version};
use yuba_lang::Diagnostic;

use crate::disk;

#[derive(Clone, Deserialize)]
pub struct Mirror {
    pub path: PathBuf,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
}

/// One version of a provider, for this machine.
#[derive(Clone)]
pub struct Package {
    pub version: Version,
    /// A folder, or a zip archive.
    pub path: PathBuf,
}

impl Mirror {
    /// One that serves every provider.
    pub fn open(path: PathBuf) -> Mirror {
        Mirror { path, include: Vec::new(), exclude: Vec::new() }
    }

    pub fn invalid_pattern(&self) -> Option<&String> {
        let is_valid = |pattern: &str| {
            let parts = Vec::from_iter(pattern.split('/'));
            let ends_in_stars = parts.iter().skip_while(|part| **part != "*").all(|part| *part == "*");
            let named = Vec::from_iter(parts.iter().map(|part| if *part == "*" { "any" } else { part }));
            parts.len() > 1 && ends_in_stars && named.join("/").parse::<ProviderSource>().is_ok()
        };
        self.include.iter().chain(&self.exclude).find(|pattern| !is_valid(pattern))
    }

    pub fn serves(&self, source: &ProviderSource) -> bool {
        let default_host = ProviderSource::implied("any").host;
        let matches = |pattern: &String| {
            let parts = pattern.rsplit('/').chain([default_host.as_str()]);
            let mut pairs = parts.zip([&source.name, &source.namespace, &source.host]);
            pairs.all(|(part, name)| part == "*" || part.to_lowercase() == name.as_str())
        };
        !self.exclude.iter().any(matches) && (self.include.is_empty() || self.include.iter().any(matches))
    }

    /// Unpacked ones come first.
    pub fn packages(&self, source: &ProviderSource) -> Vec<Package> {
        // Addresses ignore case, but folders are named as their publisher writes it.
        let folders =
            [&source.host, &source.namespace, &source.name].iter().fold(vec![self.path.clone()], |at, part| {
                let below = at.iter().flat_map(|folder| entries(folder));
                below.filter(|(name, _)| name.to_lowercase() == part.as_str()).map(|(_, path)| path).collect()
            });
        let (platform, prefix) = (platform(), format!("terraform-provider-{}_", source.name));
        let package = |(name, path): (String, PathBuf)| match name.strip_suffix(&format!("_{platform}.zip")) {
            Some(stem) => Some(Package { version: stem.strip_prefix(&prefix)?.parse().ok()?, path }),
            None => Some(Package { version: name.parse().ok()?, path: path.join(&platform) }),
        };
        let all = folders.iter().flat_map(|folder| entries(folder)).filter_map(package);
        let mut packages = Vec::from_iter(all.filter(|package| package.path.exists()));
        packages.sort_by_key(|package| !package.path.is_dir());
        packages
    }
}

/// The provider's program among the files of its package.
pub fn program_in(package: &Path, source: &ProviderSource) -> Result<PathBuf, Diagnostic> {
    let shown = disk::shown(package);
    if package.is_file() {
        return Err(Diagnostic::error("Unsupported packed provider")
            .detail(format!("{shown} is a zip archive, and Yuba unpacks none."))
            .help(format!("Run `tofu init`, or unpack it into a folder VERSION/{} beside it.", platform())));
    }
    let wanted = format!("terraform-provider-{}", source.name);
    let is_named =
        |name: &str| name.strip_prefix(&wanted).is_some_and(|end| end.is_empty() || end.starts_with(['_', '.']));
    let unusable = |detail: String| Diagnostic::error("Unusable provider package").detail(detail);
    let (_, program) =
        entries(package).into_iter().find(|(name, path)| is_named(name) && path.is_file()).ok_or_else(|| {
            unusable(format!("{shown} has no program named `{wanted}`.")).help(format!("Install {source} there again."))
        })?;
    if fs::metadata(&program).is_ok_and(|file| file.permissions().mode() & 0o111 == 0) {
        return Err(unusable(format!("{} is not executable.", disk::shown(&program))).help("Use `chmod +x` on it."));
    }
    std::path::absolute(&program).map_err(|error| disk::cannot_read(&program, &error))
}

/// This machine's, under Go's names: `linux_amd64`.
pub fn platform() -> String {
    let architecture = match std::env::consts::ARCH {
        "x86_64" => "amd64",
        "x86" => "386",
        "aarch64" => "arm64",
        other => other,
    };
    format!("{}_{architecture}", std::env::consts::OS.replace("macos", "darwin"))
}

/// Each name and path, sorted. What cannot be listed counts as empty.
pub fn entries(folder: &Path) -> Vec<(String, PathBuf)> {
    let listed = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut entries = Vec::from_iter(listed.map(|entry| (entry.file_name().to_string_lossy().into(), entry.path())));
    entries.sort();
    entries
}
