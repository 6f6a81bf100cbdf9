//! The `provider_installation` block of OpenTofu's CLI configuration, and the mirrors that are implied without one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use yuba_engine::ProviderSource;
use yuba_lang::Diagnostic;

use super::document::{self, Blocks};
use super::mirror::{Mirror, entries};
use crate::disk;
use crate::machine::setting;

const INVALID: &str = "Invalid CLI configuration";

pub struct CliConfig {
    pub mirrors: Vec<Mirror>,
    /// `dev_overrides`: folders that hold a provider's program itself.
    pub overrides: BTreeMap<ProviderSource, PathBuf>,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    provider_installation: Blocks<Installation>,
}

#[derive(Deserialize)]
struct Installation {
    #[serde(default)]
    filesystem_mirror: Blocks<Mirror>,
    #[serde(default)]
    dev_overrides: Blocks<BTreeMap<String, PathBuf>>,
}

impl CliConfig {
    /// `started_in` is the current folder as it was before `-chdir`.
    pub fn read(started_in: &Path) -> Result<CliConfig, Diagnostic> {
        let home = std::env::home_dir().unwrap_or_default();
        for path in files(started_in, &home) {
            let blocks = document::read::<File>(&path, INVALID)?.map(|file| file.provider_installation.into_vec());
            if let Some(block) = blocks.into_iter().flatten().next() {
                return block.check(&path);
            }
        }
        let mirrors = implied_folders(started_in, &home).into_iter().filter(|folder| folder.is_dir());
        Ok(CliConfig { mirrors: mirrors.map(Mirror::open).collect(), overrides: BTreeMap::new() })
    }
}

impl Installation {
    fn check(self, path: &Path) -> Result<CliConfig, Diagnostic> {
        let invalid = |text: &str, form| {
            Diagnostic::error(INVALID).detail(format!("In {}, `{text}` is not of the form {form}.", disk::shown(path)))
        };
        let mirrors = self.filesystem_mirror.into_vec();
        if let Some(pattern) = mirrors.iter().find_map(Mirror::invalid_pattern) {
            return Err(invalid(pattern, "`[HOST/]NAMESPACE/NAME`, where the last parts may be `*`"));
        }
        let overrides = self.dev_overrides.into_vec().into_iter().flatten().map(|(source, folder)| {
            Ok((source.parse().map_err(|_| invalid(&source, "`[HOST/]NAMESPACE/NAME`"))?, folder))
        });
        Ok(CliConfig { mirrors, overrides: overrides.collect::<Result<_, Diagnostic>>()? })
    }
}

fn files(started_in: &Path, home: &Path) -> Vec<PathBuf> {
    if let Some(named) = setting("TF_CLI_CONFIG_FILE").or_else(|| setting("TERRAFORM_CONFIG")) {
        return vec![started_in.join(named)];
    }
    let xdg = setting("XDG_CONFIG_HOME").map(|folder| Path::new(&folder).join("opentofu"));
    let main = [home.join(".tofurc"), home.join(".terraformrc")].into_iter().find(|path| path.exists());
    let main = main.or_else(|| Some(xdg.as_ref()?.join("tofurc")));
    let folder = Some(home.join(".terraform.d")).filter(|folder| folder.exists()).or(xdg);
    let more = folder.iter().flat_map(|folder| entries(folder));
    let more = more.filter(|(name, _)| name.ends_with(".tfrc") || name.ends_with(".tfrc.json"));
    main.into_iter().chain(more.map(|(_, path)| path)).collect()
}

pub fn implied_folders(started_in: &Path, home: &Path) -> Vec<PathBuf> {
    let data = setting("XDG_DATA_HOME").map(PathBuf::from);
    let mut folders = vec![started_in.join("terraform.d"), home.join(".terraform.d")];
    folders.extend(data.iter().map(|data| data.join("opentofu")));
    if cfg!(target_os = "macos") {
        folders.extend([home, Path::new("/")].map(|root| root.join("Library/Application Support/io.terraform")));
    } else {
        folders.push(data.unwrap_or_else(|| home.join(".local/share")).join("terraform"));
        let shared = setting("XDG_DATA_DIRS").unwrap_or_else(|| "/usr/local/share:/usr/share".into());
        folders.extend(std::env::split_paths(&shared).map(|folder| folder.join("terraform")));
    }
    folders.into_iter().map(|folder| folder.join("plugins")).collect()
}
